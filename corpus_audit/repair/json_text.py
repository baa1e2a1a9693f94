"""Change a few values of a JSON text, and no other character."""

import json
import re
from collections.abc import Sequence
from typing import Any

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import fold_header
from corpus_audit.readers.exports import Steps
from corpus_audit.readers.shaping import prefixes
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.repair.edits import Anchor, CannotEditError, Extent, spliced

_BETWEEN = re.compile(r"[\s\ufeff,:]*")
_DECODE = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


def members(text: str, start: int) -> dict[str | int, Extent]:
    """Where each value of the list or object that starts here is."""
    found: dict[str | int, Extent] = {}
    position = _skip(text, start + 1)
    while text[start] in "[{" and text[position] not in "]}":
        key: str | int = len(found)
        if text[start] == "{":
            key, position = _DECODE(text, position)
            position = _skip(text, position)
        found[key] = (position, _DECODE(text, position)[1])
        position = _skip(text, found[key][1])
    return found


def extent(text: str, steps: Steps) -> Extent:
    found = (_skip(text, 0), len(text))
    for step in steps:
        found = members(text, found[0])[step]
    return found


def column_steps(names: Sequence[str], column: str) -> Steps:
    """The name that stands for a column of the contract, then its fields if it is dotted."""
    for outer in [column, *prefixes(column)]:
        for name in [name for name in names if name == outer] or [
            n for n in names if fold_header(n) == fold_header(outer)
        ]:
            return (name, *filter(None, column[len(outer) + 1 :].split(".")))
    raise CannotEditError("its spans are not in the file itself")


def anchored_at(text: str, steps: Steps, anchors: Sequence[Anchor], fields: Spans) -> str:
    """A JSON text with the spans at a path re-anchored. They may be JSON inside a string."""
    start, end = extent(text, steps)
    cell = text[start:end]
    if cell.startswith('"'):
        cell = json.dumps(anchored(json.loads(cell), anchors, fields), ensure_ascii=cell.isascii())
    else:
        cell = anchored(cell, anchors, fields)
    return text[:start] + cell + text[end:]


def anchored(cell: str, anchors: Sequence[Anchor], fields: Spans) -> str:
    """A cell of spans, as JSON or as Python prints them, with new offsets."""
    try:
        spans = json.loads(cell)
    except ValueError:
        return repr(anchored_value(parse_cell(cell), anchors, fields))
    top = members(cell, _skip(cell, 0))
    changes = []
    for (first, *rest), offset in _new_offsets(spans, anchors, fields):
        start, end = top[first]
        start, end = members(cell, start)[rest[0]] if rest else (start, end)
        changes.append((start, end, f'"{offset}"' if cell[start] == '"' else str(offset)))
    return spliced(cell, changes)


def anchored_value(spans: Any, anchors: Sequence[Anchor], fields: Spans) -> Any:
    """The same for spans that are Python objects already."""
    if isinstance(spans, str):
        return anchored(spans, anchors, fields)
    for (*path, last), offset in _new_offsets(spans, anchors, fields):
        holder = spans[path[0]] if path else spans
        holder[last] = str(offset) if isinstance(holder[last], str) else offset
    return spans


def _new_offsets(spans: Any, anchors: Sequence[Anchor], fields: Spans) -> list[tuple[Steps, int]]:
    """A span that has no end gets none."""
    changes: list[tuple[Steps, int]] = []
    for number, start, end in anchors:
        span = spans if isinstance(spans, dict) else spans[number]
        if fields.start not in span:
            raise CannotEditError(f"the span has no field '{fields.start}'")
        for name, offset in ((fields.start, start), (fields.end, end)):
            if name == fields.start or span.get(name) is not None:
                is_columns = isinstance(span[name], list)
                changes.append(((name, number) if is_columns else (name,) if span is spans else (number, name), offset))
    return changes


def _skip(text: str, position: int) -> int:
    return next(_BETWEEN.finditer(text, position)).end()
