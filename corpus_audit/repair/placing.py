"""Turn the chosen changes into edits of the files that hold their rows."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import pyarrow as pa

from corpus_audit.engine.plan import Plan
from corpus_audit.repair.choosing import REPEAT
from corpus_audit.repair.edits import Anchor, Edit

FileKey = tuple[str, int]
"""A split, and the number of one of its files. Line-aligned files share a number."""

_NEEDED = ["split", "part", "record", "line", "change", "reason", "span_no", "true_start", "true_end"]


def place_changes(plan: Plan, changes: pa.Table) -> tuple[list[Edit], dict[FileKey, list[Edit]]]:
    """The edit that makes each change, and by file the edits that can be tried. A row's changes share one edit."""
    edits: list[Edit] = []
    by_row: dict[FileKey, dict[int, Edit]] = defaultdict(dict)
    for change in changes.select(_NEEDED).to_pylist():
        rows, record = by_row[change["split"], change["part"]], change["record"]
        if record not in rows:
            rows[record] = Edit(record, change["line"], change["change"] == "drop", change["reason"] == REPEAT)
            rows[record].refused = _obstacle(plan, change["split"], change["part"])
        if change["span_no"] is not None:
            rows[record].anchors.append(Anchor(change["span_no"], change["true_start"], change["true_end"]))
        edits.append(rows[record])
    _keep_lines_aligned(plan, {key: rows.values() for key, rows in by_row.items()})
    allowed = {key: [edit for edit in rows.values() if not edit.refused] for key, rows in by_row.items()}
    return edits, {key: some for key, some in allowed.items() if some}


def _obstacle(plan: Plan, split: str, number: int) -> str | None:
    """Why no row of this file can be edited, if so."""
    part = plan.inputs[split].files[number][0]
    if part.source:
        return "it is in a split with its own source, which is not copied"
    if plan.inputs[split].inline:
        return "its row is merged from several lines"
    if part.unnest:
        return "it is one element of a list that `unnest` takes apart"
    return None


def _keep_lines_aligned(plan: Plan, edits: dict[FileKey, Iterable[Edit]]) -> None:
    """Several translations may share the file of their source. A line of it goes only if it goes from them all."""
    names = {
        (split, number): {name for name, _ in files}
        for split, inputs in plan.inputs.items()
        for number, (part, files) in enumerate(inputs.files)
        if part.lines and not part.source
    }
    dropped = {key: {edit.line for edit in edits.get(key, []) if edit.drop} for key in names}
    sharing = [(one, other) for one, other in combinations(names, 2) if names[one] & names[other]]
    while unequal := [(one, other) for one, other in sharing if dropped[one] != dropped[other]]:
        for one, other in unequal:
            dropped[one] = dropped[other] = dropped[one] & dropped[other]
    for key in names:
        for edit in edits.get(key, []):
            if edit.drop and edit.line not in dropped[key]:
                edit.refused = "its line is in a file that rows which stay are aligned with"
