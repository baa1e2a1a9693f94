"""Edit JSON Lines and JSON documents, SQuAD's and Label Studio's among them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from corpus_audit.readers.batches import Numbers, Request
from corpus_audit.readers.exports import Export, export_of
from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.json_document import is_json_lines, list_items, read_json
from corpus_audit.readers.json_lines import parse_objects
from corpus_audit.readers.nested import Nested, Steps
from corpus_audit.repair.anchoring import anchored_at, spans_path
from corpus_audit.repair.edits import CannotEditError, Edit, Job
from corpus_audit.repair.json_text import members
from corpus_audit.repair.splicing import Replacement, removals, spliced
from corpus_audit.repair.text_files import line_starts

_PLAIN_ROW = Nested({}, ())


class _Object(NamedTuple):
    """A line or an element of the list, with the edits of the rows that are in it."""

    number: int
    edits: Sequence[tuple[Nested, Edit]]
    rows: int = 1


def edit_json(job: Job, content: Any) -> Iterator[Replacement]:
    request, kind = job.request, declared_format(job.request)
    batches, as_lines = read_json(request, kind), is_json_lines(request, kind)
    first = next(batches)
    export = export_of(request, first)
    if as_lines:
        starts = line_starts(request)
        extents = np.column_stack([starts[:-1], starts[1:]])
        # A row of a plain file knows its line, so the file need not be parsed again.
        sound = np.concatenate([batch.lines - 1 for batch in chain([first], batches if export else [])])
    else:
        extents, sound = _list_extents(request, width=first.cells.num_columns)
    if export:
        objects = _nested_objects(export, job.edits, ((int(n), content[slice(*extents[n])].decode()) for n in sound))
    else:
        objects = (_Object(e.line - 1 if as_lines else int(sound[e.record]), [(_PLAIN_ROW, e)]) for e in job.edits)
    dropped = set[int]()
    for number, edits, rows in objects:
        if sum(edit.drop for _, edit in edits) == rows:
            dropped.add(number)
            continue
        start, end = map(int, extents[number])
        # The line end stays out of the change, since the last line may have none.
        before = content[start:end].rstrip()
        yield start, start + len(before), _edited_object(before.decode(), edits, job).encode()
    cuts = [extents[number] for number in dropped] if as_lines else removals(extents, dropped)
    yield from ((int(start), int(end), b"") for start, end in cuts)


def _list_extents(request: Request, width: int) -> tuple[Numbers, Numbers]:
    """Where each element of a document's list is, and which of them are rows: objects, or lists of `width` cells."""
    items = list_items(request)
    if isinstance(items, dict):
        raise CannotEditError("only a JSON list of rows can be edited")
    extents, sound, count, has_lists = [], [], 0, False
    for records, offsets, _ in items:
        lengths = pc.binary_length(pc.ascii_rtrim_whitespace(records.cast("string"))).to_numpy()
        extents.append(np.column_stack([offsets, offsets + lengths]))
        numbers = np.arange(count, count + len(records))
        if count == 0:
            has_lists = records[0].as_py().startswith(b"[")
        if has_lists:
            rows = map(json.loads, records.to_pylist())
            sound.append(numbers[[isinstance(row, list) and len(row) == width for row in rows]])
        else:
            sound.append(parse_objects(request, records, numbers, False).lines)
        count += len(records)
    return np.concatenate(extents), np.concatenate(sound)


def _nested_objects(export: Export, edits: list[Edit], texts: Iterator[tuple[int, str]]) -> Iterator[_Object]:
    """Each object of an export that has a row to edit."""
    by_record, first = {edit.record: edit for edit in edits}, 0
    for number, text in texts:
        rows = list(export.rows(json.loads(text)))
        if found := [(row, by_record[record]) for record, row in enumerate(rows, first) if record in by_record]:
            yield _Object(number, found, len(rows))
        first += len(rows)


def _edited_object(text: str, edits: Sequence[tuple[Nested, Edit]], job: Job) -> str:
    drops: dict[Steps, set[int]] = defaultdict(set)
    for row, edit in edits:
        with edit.attempt():
            if edit.drop:
                drops[row.path[:-1]].add(int(row.path[-1]))
            elif row.spans:
                for anchor in edit.anchors:
                    text = anchored_at(text, row.path + row.spans[anchor.span_no], [anchor], job)
            elif edit.anchors:
                names = list(map(str, members(text, row.path)))
                text = anchored_at(text, row.path + spans_path(names, job), edit.anchors, job)
    text = _without_elements(text, drops)
    # Rows may share a text, such as a context. Each row's masks start from the text as it was, to meet what they hold.
    all_masks = [edit.masks for _, edit in edits if edit.masks]
    for masks in all_masks[1:]:
        masks.in_document(text)
    for masks in all_masks:
        text = masks.in_document(text)
    return text


def _without_elements(text: str, drops: dict[Steps, set[int]]) -> str:
    """A JSON text without these elements of these lists. A SQuAD paragraph goes with its last question."""
    emptied = [path for path in drops if len(path) > 2 and len(drops[path]) == len(members(text, path))]
    for path in emptied:
        del drops[path]
        drops[path[:-2]].add(int(path[-2]))
    cuts = [cut for path, dropped in drops.items() for cut in removals(list(members(text, path).values()), dropped)]
    return spliced(text, ((start, end, "") for start, end in cuts))
