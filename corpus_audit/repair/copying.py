"""Write the repaired copy of a delivery."""

import re
import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from corpus_audit.contract.locations import hub_repo
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.plan import Plan
from corpus_audit.progress import progress
from corpus_audit.repair.card_counts import update_card
from corpus_audit.repair.choosing import RepairOptions, choose_changes
from corpus_audit.repair.destination import building
from corpus_audit.repair.edits import Change, Kind
from corpus_audit.repair.files import write_edited
from corpus_audit.repair.log import LOG_FILE, write_log
from corpus_audit.repair.placing import Files, jobs_by_file
from corpus_audit.repair.realigning import propose_realigned
from corpus_audit.sources.listing import is_data
from corpus_audit.sources.pinning import open_source

# Any other hidden file may hold a secret, as .env does, or the rows that were dropped, as .git does.
_HIDDEN_TO_COPY = re.compile(r"(.*/)?\.(git(attributes|ignore|keep)|editorconfig|lfsconfig|zenodo\.json)")


@dataclass(frozen=True)
class Repairs:
    """What was done to the copy, and what was not."""

    made: Counter[Kind]
    refused: Counter[str]
    """How many changes could not be made, by the reason."""
    unmasked: int
    """How many rows of the copy hold personal data that was to be masked."""
    proposals: list[str]
    """The files that propose a realignment."""
    left_out: list[str]
    """The delivery's files and folders that are not in the copy."""
    unread: list[str]
    """Data files that no split takes. They are copied as they are, and may hold the rows that were dropped."""
    is_card_updated: bool
    """Whether row counts in the copy's data set card were lowered."""


def write_repaired(plan: Plan, out: Path, options: RepairOptions) -> Repairs:
    """Write the copy and its log into the folder `out`, and return what was done."""
    contract, snapshot = plan.contract, plan.pin.snapshots[plan.contract.source]
    patterns = [pattern for part in contract.parts() if not part.source for pattern in part.patterns]
    top = snapshot.top if all(pattern.startswith(snapshot.top) for pattern in patterns) else ""
    with plan.context() as context, building(out, plan.store.scratch) as folder:
        changes, described = choose_changes(plan, context, options)
        edited = _write_edited_files(context, changes, folder / top)
        left_out = _copy_other_files(context, edited, folder / top)
        # Asking for the files once more proves that none changed while it was copied.
        _files(context)
        needed = _settle(changes)
        changes, described = [changes[index] for index in needed], described.take(pa.array(needed, pa.int64()))
        write_log(context, described, [change.refused for change in changes], folder / LOG_FILE)
        rows = zip(described["seq"].to_pylist(), changes, strict=True)
        dropped = [seq for seq, change in rows if change.kind == "drop" and not change.refused]
        is_card_updated = update_card(context, dropped, folder / top)
        # A proposal is written from the stored rows, which are not masked.
        proposals = [] if options.mask_personal else propose_realigned(context, folder, dropped)
    return Repairs(
        made=Counter(change.kind for change in changes if not change.refused),
        refused=Counter(change.refused for change in changes if change.refused),
        unmasked=sum(change.kind == "mask" and bool(change.refused) for change in changes),
        proposals=proposals,
        left_out=left_out,
        unread=sorted(set(filter(is_data, snapshot.names)).difference(snapshot.files, left_out)),
        is_card_updated=is_card_updated,
    )


def _files(context: CheckContext) -> Files:
    return {
        (name, number): requests
        for name, split in context.splits.items()
        for number, requests in enumerate(context.requests(split))
    }


def _write_edited_files(context: CheckContext, changes: Sequence[Change], folder: Path) -> Collection[str]:
    """Write the files that change, and return their names.

    A change may touch several files, and some refusals show only in the writing. So after a refusal the files are
    written again without that change, which keeps them in step with each other.
    """
    files = _files(context)
    while True:
        refusals = sum(bool(change.refused) for change in changes)
        jobs = jobs_by_file(files, changes, context.contract.spans)
        if refusals != sum(bool(change.refused) for change in changes):
            continue
        for name, file_jobs in jobs.items():
            progress.info("Writing %s", name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_edited(file_jobs, folder / name)
        if refusals == sum(bool(change.refused) for change in changes):
            return jobs.keys()


def _copy_other_files(context: CheckContext, edited: Collection[str], folder: Path) -> list[str]:
    """Copy the files that were not edited. Returns the names of those that are left out."""
    source, snapshot = context.contract.source, context.source
    listing = open_source(source, context.store, snapshot.revision)
    left_out = [name for name in listing.hidden if not _HIDDEN_TO_COPY.fullmatch(name)]
    for name in [*snapshot.names, *filter(_HIDDEN_TO_COPY.fullmatch, listing.hidden)]:
        # A repo may hold far more than was audited. Its card and licence go with the copy.
        is_rest_of_repo = hub_repo(source) and name not in snapshot.files and ("/" in name or is_data(name))
        if name == LOG_FILE or is_rest_of_repo:
            left_out.append(name)
        elif name not in edited:
            progress.info("Copying %s", name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(listing.fetch(name), folder / name)
    return left_out


def _settle(changes: Sequence[Change]) -> list[int]:
    """Refuse each mask that did not meet all that it was for. Returns the index of each change that was needed."""
    dropped = {(change.file, change.record) for change in changes if change.kind == "drop" and not change.refused}
    needed = []
    for index, change in enumerate(changes):
        if change.kind == "drop" or (change.file, change.record) not in dropped:
            needed.append(index)
            if change.masks and not change.refused and not change.masks.is_complete():
                change.refused = "its personal data is stored as a number, or is broken up in the file"
    return needed
