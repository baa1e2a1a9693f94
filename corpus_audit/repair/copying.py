"""Write the repaired copy and the log of its changes."""

import gzip
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.spans import Spans
from corpus_audit.engine.plan import Plan
from corpus_audit.errors import AuditError
from corpus_audit.progress import progress
from corpus_audit.readers.formats import declared_format
from corpus_audit.repair.choosing import LeakSide, choose_changes
from corpus_audit.repair.columnar import edit_columnar
from corpus_audit.repair.edits import Anchor, CannotEditError, Edit
from corpus_audit.repair.realigning import propose_realigned
from corpus_audit.repair.text_files import Job, edit_text
from corpus_audit.repair.workbooks import edit_workbook
from corpus_audit.sources.listing import is_data
from corpus_audit.sources.pinning import open_source
from corpus_audit.store.database import Connection
from corpus_audit.store.spreadsheets import write_csv

LOG_FILE = "corpus-audit-changes.csv"


@dataclass(frozen=True)
class Repairs:
    made: dict[str, int]
    """How many changes of each kind: re-anchor and drop."""
    refused: dict[str, int]
    """How many could not be made, by the reason."""
    proposals: list[str]
    """The files that propose a realignment."""


def refuse_folder(out: Path, source: str) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise AuditError(f"{out} is not an empty folder, and nothing is written over. Choose a new one with --out.")
    if not hub_repo(source) and out.is_relative_to(source):
        raise AuditError(
            f"{out} is inside the delivery, which is never changed. Choose a folder outside it with --out."
        )


def write_repaired(plan: Plan, out: Path, drop_duplicates: bool, drop_leaked: LeakSide | None) -> Repairs:
    """The folder appears whole or not at all."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with plan.context() as context, tempfile.TemporaryDirectory(dir=out.parent, prefix=".corpus-audit-") as scratch:
        changes = choose_changes(context, drop_duplicates, drop_leaked)
        edits, by_file = _edits(plan, changes)
        folder, jobs = Path(scratch, "copy"), defaultdict[str, list[Job]](list)
        for split, inputs in plan.inputs.items():
            for number, requests in enumerate(inputs.requests(plan.store, context.database)):
                for request in requests if (split, number) in by_file else []:
                    jobs[request.name].append((request, by_file[split, number]))
        _copy_files(plan, folder, jobs)
        # Asking for the files once more proves that none changed while it was copied.
        for inputs in plan.inputs.values():
            list(inputs.requests(plan.store, context.database))
        proposals = propose_realigned(context, folder)
        refusals = pa.array([edit.refused for edit in edits], pa.string())
        _write_log(context.database, changes.append_column("refused", refusals), folder / LOG_FILE)
        if out.exists():
            out.rmdir()
        folder.rename(out)
    kinds = changes["change"].to_pylist()
    made = Counter(kind for kind, edit in zip(kinds, edits, strict=True) if not edit.refused)
    refused = Counter(edit.refused for edit in edits if edit.refused)
    return Repairs({kind: made[kind] for kind in ("re-anchor", "drop")}, refused, proposals)


def _edits(plan: Plan, changes: pa.Table) -> tuple[list[Edit], dict[tuple[str, int], list[Edit]]]:
    """The edit that makes each change, and the edits of each split's each file."""
    names = ("split", "part", "record", "line", "change", "span_no", "true_start", "true_end")
    edits, of_row, by_file = [], {}, defaultdict(list)
    for split, number, record, line, change, *anchor in zip(
        *(changes[name].to_pylist() for name in names), strict=True
    ):
        if (split, number, record) not in of_row:
            edit = of_row[split, number, record] = Edit(record, line, drop=change == "drop")
            part = plan.inputs[split].files[number][0]
            if part.source:
                edit.refused = "it is in a split with its own source, which is not copied"
            elif plan.inputs[split].inline:
                edit.refused = "its row is merged from several lines"
            elif part.unnest:
                edit.refused = "it is one element of a list that `unnest` takes apart"
            else:
                by_file[split, number].append(edit)
        edits.append(of_row[split, number, record])
        if change != "drop":
            edits[-1].anchors.append(Anchor(*anchor))
    return edits, by_file


def _copy_files(plan: Plan, folder: Path, jobs: dict[str, list[Job]]) -> None:
    contract, snapshot = plan.contract, plan.pin.snapshots[plan.contract.source]
    repo = hub_repo(contract.source)
    listing = open_source(contract.source, plan.store, snapshot.revision)
    patterns = [pattern for part in contract.parts() if not part.source for pattern in part.patterns]
    top = snapshot.top if all(pattern.startswith(snapshot.top) for pattern in patterns) else ""
    for name in snapshot.names:
        # A repo may hold far more than was audited. Its card and licence go with the copy.
        if name == LOG_FILE or (repo and name not in snapshot.files and ("/" in name or is_data(name))):
            continue
        progress.info("Writing %s", name)
        target = folder / top / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if name in jobs:
                _edit(jobs[name], contract.spans, target)
                continue
        except CannotEditError as reason:
            for edit in (edit for _, edits in jobs[name] for edit in edits):
                edit.refused = str(reason)
        shutil.copyfile(listing.fetch(name), target)


def _edit(jobs: Sequence[Job], fields: Spans | None, target: Path) -> None:
    request = jobs[0][0]
    with request.scratch.folder() as scratch:
        is_packed = request.name.lower().endswith(".gz")
        edited = scratch / "file" if is_packed else target
        match "lines" if request.part.lines else declared_format(request):
            case "parquet" | "arrow":
                edit_columnar(request, [edit for _, edits in jobs for edit in edits], fields, edited)
            case "xlsx":
                edit_workbook(jobs, fields, edited)
            case _:
                edit_text(jobs, fields, edited)
        if is_packed:
            with edited.open("rb") as content, gzip.GzipFile(target, "wb", compresslevel=4, mtime=0) as packed:
                shutil.copyfileobj(content, packed)


def _write_log(database: Connection, changes: pa.Table, path: Path) -> None:
    """It lies in the copy, which may be passed on, so it has no text of a partner."""
    database.register("logged", changes)
    write_csv(
        database,
        """
        select change, coalesce('no: ' || refused, 'yes') as made, split, file, sheet, line, id, reason,
               span_start || ':' || span_end as old_offsets, true_start || ':' || true_end as new_offsets,
               text, label, partner as kept_instead
        from logged
        """,
        path,
    )
