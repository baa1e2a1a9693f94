"""Turn the chosen changes into edits of the files that hold their rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from corpus_audit.contract.parts import Part
from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.repair.composite_rows import joined_jobs, token_table_job
from corpus_audit.repair.edits import Change, Edit, FileKey, Job

Files = Mapping[FileKey, Sequence[Request]]
"""The requests for each file of each split, with those that are aligned with it or joined to it."""


def jobs_by_file(files: Files, changes: Iterable[Change], spans: Spans | None) -> dict[str, list[Job]]:
    """What to do to each file, by its name, to make the changes that have not been refused."""
    by_row: dict[FileKey, dict[int, list[Change]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        change.refused = change.refused or _obstacle(change, files[change.file][0].part, spans)
        if not change.refused:
            by_row[change.file][change.record].append(change)
    edits = {key: list(map(_edit_of, rows.values())) for key, rows in by_row.items()}
    _keep_lines_aligned(files, edits)
    jobs = joined_jobs(files, edits, spans)
    for key, some in edits.items():
        if files[key][0].part.sentence_id and not files[key][0].part.join:
            jobs.append(token_table_job(Job(files[key][0], some, spans)))
        elif not files[key][0].part.join:
            jobs += [Job(request, some, spans) for request in files[key]]
    return _by_name(jobs)


def _by_name(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """The jobs of each file. Splits that read a file in the same way, and pick their rows with `where`, share one."""
    merged: dict[tuple[str, str], Job] = {}
    for job in jobs:
        if allowed := [edit for edit in job.edits if not edit.refused]:
            settings = job.request.part.model_dump_json(exclude={"files", "where", "set", "blind", "private"})
            merged.setdefault((job.request.name, settings), job._replace(edits=[])).edits.extend(allowed)
    by_name = defaultdict(list)
    for (name, _), job in merged.items():
        by_name[name].append(job)
    return by_name


def _obstacle(change: Change, part: Part, spans: Spans | None) -> str | None:
    """Why a change cannot be made, where the contract alone shows that."""
    if part.source:
        return "it is in a split with its own source, which is not copied"
    if spans and spans.is_inline:
        return "its row is merged from several lines"
    if part.unnest and change.kind != "mask":
        return "it is one element of a list that `unnest` takes apart"
    return None


def _edit_of(changes: list[Change]) -> Edit:
    """The one edit that makes the changes of a record. If it is dropped, the others are not needed."""
    record, line = changes[0].record, changes[0].line
    if drops := [change for change in changes if change.kind == "drop"]:
        return Edit(record, line, drop=True, is_repeat=drops[0].is_repeat, changes=drops)
    all_masks = [change.masks for change in changes if change.masks]
    for masks in all_masks[1:]:
        all_masks[0].absorb(masks)
    moves = [change for change in changes if change.anchor]
    anchors = [change.anchor for change in changes if change.anchor]
    return Edit(record, line, anchors=anchors, masks=next(iter(all_masks), None), changes=moves or changes)


def _keep_lines_aligned(files: Files, edits: Mapping[FileKey, list[Edit]]) -> None:
    """Refuse to drop a line of a source file that several translations share, unless it goes from them all."""
    names = {
        key: {request.name for request in requests}
        for key, requests in files.items()
        if requests[0].part.lines and not requests[0].part.source
    }
    dropped = {key: {edit.line for edit in edits.get(key, []) if edit.drop} for key in names}
    sharing = [(one, other) for one, other in combinations(names, 2) if names[one] & names[other]]
    while unequal := [(one, other) for one, other in sharing if dropped[one] != dropped[other]]:
        for one, other in unequal:
            dropped[one] = dropped[other] = dropped[one] & dropped[other]
    for key in names:
        for edit in edits.get(key, []):
            if edit.drop and edit.line not in dropped[key]:
                edit.refuse("its line is in a file that rows which stay are aligned with")
