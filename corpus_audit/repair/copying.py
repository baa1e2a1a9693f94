"""Write the repaired copy of a delivery."""

import gzip
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.spans import Spans
from corpus_audit.engine.plan import Plan
from corpus_audit.progress import progress
from corpus_audit.readers.formats import declared_format
from corpus_audit.repair.choosing import RepairOptions, choose_changes
from corpus_audit.repair.columnar import edit_columnar
from corpus_audit.repair.destination import building
from corpus_audit.repair.edits import CannotEditError, Job
from corpus_audit.repair.log import LOG_FILE, write_log
from corpus_audit.repair.placing import place_changes
from corpus_audit.repair.realigning import propose_realigned
from corpus_audit.repair.text_files import edit_text
from corpus_audit.repair.workbooks import edit_workbook
from corpus_audit.sources.listing import is_data
from corpus_audit.sources.pinning import open_source


@dataclass(frozen=True)
class Repairs:
    """What was done to the copy, and what was not."""

    made: Counter[str]
    """How many changes of each kind: re-anchor and drop."""
    refused: Counter[str]
    """How many could not be made, by the reason."""
    proposals: list[str]
    """The files that propose a realignment."""
    left_out: list[str]
    """The delivery's files and folders that are not in the copy."""
    unread: list[str]
    """Data files that no split takes. They are copied as they are, and may hold the rows that were dropped."""


def write_repaired(plan: Plan, out: Path, options: RepairOptions) -> Repairs:
    with plan.context() as context, building(out, plan.store.scratch) as folder:
        changes = choose_changes(context, options)
        edits, by_file = place_changes(plan, changes)
        jobs: dict[str, list[Job]] = defaultdict(list)
        for split, inputs in plan.inputs.items():
            for number, requests in enumerate(inputs.requests(plan.store, context.database)):
                if (split, number) in by_file:
                    for request in requests:
                        jobs[request.name].append(Job(request, by_file[split, number]))
        left_out = _copy_files(plan, folder, jobs)
        # Asking for the files once more proves that none changed while it was copied.
        for inputs in plan.inputs.values():
            list(inputs.requests(plan.store, context.database))
        proposals = propose_realigned(context, folder)
        refusals = pa.array([edit.refused for edit in edits], pa.string())
        write_log(context, changes.append_column("refused", refusals), folder / LOG_FILE)
        snapshot = context.source
    kinds = changes["change"].to_pylist()
    return Repairs(
        made=Counter(kind for kind, edit in zip(kinds, edits, strict=True) if not edit.refused),
        refused=Counter(edit.refused for edit in edits if edit.refused),
        proposals=proposals,
        left_out=left_out,
        unread=sorted(set(filter(is_data, snapshot.names)).difference(snapshot.files, left_out)),
    )


def _copy_files(plan: Plan, folder: Path, jobs: dict[str, list[Job]]) -> list[str]:
    """Write each file into the folder, edited if it has jobs. Returns the names of those that are left out."""
    contract, snapshot = plan.contract, plan.pin.snapshots[plan.contract.source]
    listing = open_source(contract.source, plan.store, snapshot.revision)
    patterns = [pattern for part in contract.parts() if not part.source for pattern in part.patterns]
    top = snapshot.top if all(pattern.startswith(snapshot.top) for pattern in patterns) else ""
    left_out = []
    for name in snapshot.names:
        # A repo may hold far more than was audited. Its card and licence go with the copy.
        is_rest_of_repo = hub_repo(contract.source) and name not in snapshot.files and ("/" in name or is_data(name))
        if name == LOG_FILE or is_rest_of_repo:
            left_out.append(name)
            continue
        progress.info("Writing %s", name)
        target = folder / top / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if name not in jobs or not _try_to_edit(jobs[name], contract.spans, target):
            shutil.copyfile(listing.fetch(name), target)
    return left_out


def _try_to_edit(jobs: Sequence[Job], fields: Spans | None, target: Path) -> bool:
    """Whether the edited file was written. If not, each edit says why."""
    request = jobs[0].request
    is_packed = request.name.lower().endswith(".gz")
    with request.scratch.folder() as scratch:
        edited = scratch / "file" if is_packed else target
        try:
            _edit(jobs, fields, edited)
        except CannotEditError as reason:
            for job in jobs:
                for edit in job.edits:
                    edit.refused = str(reason)
            return False
        if is_packed:
            with edited.open("rb") as content, gzip.GzipFile(target, "wb", compresslevel=4, mtime=0) as packed:
                shutil.copyfileobj(content, packed)
    return True


def _edit(jobs: Sequence[Job], fields: Spans | None, target: Path) -> None:
    request = jobs[0].request
    match "lines" if request.part.lines else declared_format(request):
        case "parquet" | "arrow":
            edit_columnar(request, [edit for job in jobs for edit in job.edits], fields, target)
        case "xlsx":
            edit_workbook(jobs, fields, target)
        case _:
            edit_text(jobs, fields, target)
