"""Write new offsets into a row's spans, in the layout that they have."""

import json
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import fold_header, renamed
from corpus_audit.readers.nested import Steps
from corpus_audit.readers.shaping import prefixes
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.repair.edits import Anchor, CannotEditError, Job
from corpus_audit.repair.json_text import extent
from corpus_audit.repair.splicing import spliced

_UNKNOWN_LAYOUT = "its spans are written in a way that cannot be edited"


def spans_path(names: Sequence[str], job: Job) -> Steps:
    """Which of a file's column names holds the spans, then the fields that lead to them if their name is dotted."""
    column = str(job.spans and job.spans.column)
    new_names = {name: renamed(name, job.request.part.rename) for name in names}
    for outer in [column, *prefixes(column)]:
        same = [name for name in names if new_names[name] == outer]
        alike = [name for name in names if fold_header(new_names[name]) == fold_header(outer)]
        if same or alike:
            return ((same or alike)[0], *filter(None, column[len(outer) + 1 :].split(".")))
    raise CannotEditError("its spans are not in the file itself")


def anchored_at(text: str, path: Steps, anchors: Sequence[Anchor], job: Job) -> str:
    """A JSON text with the spans at a path re-anchored. They may be JSON inside a string."""
    try:
        start, end = extent(text, path)
    except KeyError, ValueError:
        raise CannotEditError(_UNKNOWN_LAYOUT) from None
    cell = text[start:end]
    if cell.startswith('"'):
        cell = json.dumps(anchored_cell(json.loads(cell), anchors, job), ensure_ascii=cell.isascii())
    else:
        cell = anchored_cell(cell, anchors, job)
    return text[:start] + cell + text[end:]


def anchored_cell(cell: str, anchors: Sequence[Anchor], job: Job) -> str:
    """A cell of spans, as JSON or as Python prints them, with new offsets."""
    assert job.spans
    try:
        spans = json.loads(cell)
    except ValueError:
        return repr(anchored_value(parse_cell(cell), anchors, job))
    if job.spans.layout == "indices":
        return json.dumps(_moved_indices(spans, anchors))
    values = _new_values(spans, anchors, job.spans)
    return spliced(cell, [(*extent(cell, path), json.dumps(new, ensure_ascii=False)) for path, new in values])


def anchored_value(spans: Any, anchors: Sequence[Anchor], job: Job) -> Any:
    """Return spans that are Python objects with their new offsets. Lists and dicts are changed in place."""
    assert job.spans
    if isinstance(spans, str):
        return anchored_cell(spans, anchors, job)
    if job.spans.layout == "indices":
        return _moved_indices(spans, anchors)
    for path, new in list(_new_values(spans, anchors, job.spans)):
        value_at(spans, path[:-1])[path[-1]] = new
    return spans


def value_at(value: Any, path: Steps) -> Any:
    """What a path leads to within lists and dicts, or None."""
    try:
        return reduce(getitem, path, value)
    except LookupError, TypeError:
        return None


def _moved_indices(indices: list[int], anchors: Sequence[Anchor]) -> list[int]:
    """Each run of consecutive indices is a span."""
    runs: list[list[int]] = []
    for index in sorted(set(map(int, indices))):
        if not runs or runs[-1][-1] != index - 1:
            runs.append([])
        runs[-1].append(index)
    for anchor in anchors:
        runs[anchor.span_no] = list(range(anchor.start, anchor.end))
    return sorted({index for run in runs for index in run})


def _new_values(spans: Any, anchors: Sequence[Anchor], fields: Spans) -> Iterator[tuple[Steps, object]]:
    """The path and new value of each field that changes. A field that a span lacks is not added."""
    for anchor in anchors:
        start, end, text = _field_paths(spans, anchor, fields)
        # The offsets that were read may not be the file's own, if they were counted in other units.
        if not start or (anchor.old_start is not None and float(value_at(spans, start)) != anchor.old_start):
            raise CannotEditError(_UNKNOWN_LAYOUT)
        for path, new in ((start, anchor.start), (end, anchor.end), (text, anchor.text)):
            if path and new is not None:
                yield path, str(new) if isinstance(value_at(spans, path), str) else new


def _field_paths(spans: Any, anchor: Anchor, fields: Spans) -> list[Steps | None]:
    """Where a span has its start, its end and its text; None for a field that it lacks."""
    names = (fields.start, fields.end, fields.text)
    candidates: list[list[Steps]]
    if isinstance(value_at(spans, (fields.start,)), list):
        # `datasets` keeps a list of objects as an object of lists.
        candidates = [[(name, anchor.span_no)] for name in names]
    else:
        paths = _span_paths(spans, fields)
        # Label Studio's spans are handed in one by one.
        span = () if paths == [()] else paths[anchor.span_no]
        candidates = [[(*span, name), (*span, *_dotted(name))] for name in names]
        if isinstance(value_at(spans, span), list):
            candidates = [[(*span, 0)], [(*span, 1)], []]
    return [next((path for path in each if value_at(spans, path) is not None), None) for each in candidates]


def _dotted(name: str) -> Steps:
    return tuple(int(step) if step.isdigit() else step for step in name.split("."))


def _span_paths(spans: Any, fields: Spans) -> list[Steps]:
    """Where each span is, in the order in which they are read: alone, in a list, or under the names of an object."""
    if isinstance(spans, list) and all(isinstance(span, dict | list | None) for span in spans):
        return [(index,) for index in range(len(spans))]
    if isinstance(spans, dict) and fields.start not in spans and value_at(spans, _dotted(fields.start)) is None:
        paths: list[Steps] = [(key, *path) for key in spans if spans[key] for path in _span_paths(spans[key], fields)]
        return paths or [()]
    return [()]
