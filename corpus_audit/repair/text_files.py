"""Edit CSV, TSV, JSON Lines, JSON and line files. Each editor gives the ranges of bytes to replace."""

import codecs
import json
import mmap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Numbers, Request
from corpus_audit.readers.delimited import find_layout
from corpus_audit.readers.exports import Export, Nested, Steps, export_of
from corpus_audit.readers.formats import DELIMITERS, declared_format
from corpus_audit.readers.json_document import is_json_lines, list_items, read_json
from corpus_audit.readers.json_lines import parse_objects
from corpus_audit.readers.streams import BLOCK_BYTES, BOM, blocks, chunks, lines_of, raw_chunks
from corpus_audit.repair.cells import edited_cells
from corpus_audit.repair.edits import CannotEditError, Edit, Job, removals, spliced
from corpus_audit.repair.json_text import anchored_at, column_steps, extent, members

Change = tuple[int, int, bytes]
RowEdits = Sequence[tuple[Nested | None, Edit]]


def edit_text(jobs: Sequence[Job], fields: Spans | None, target: Path) -> None:
    """The jobs are those of one file. The copy keeps its encoding, byte-order mark and line ends."""
    request = jobs[0].request
    with request.scratch.folder() as folder, (folder / "utf8").open("w+b") as file:
        # The last line is given an end, as the readers give it one; it is not written out.
        file.writelines(chain(chunks(request), [b"\n"]))
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content, target.open("wb") as out:
            changes = sorted({change for job in jobs for change in _changes(*job, content, fields)})
            mark, encode = _encoder(request)
            out.write(mark)
            position, size = 0, len(content) - 1
            for start, end, replacement in [*changes, (size, size, b"")]:
                for offset in range(position, start, BLOCK_BYTES):
                    out.write(encode(content[offset : min(offset + BLOCK_BYTES, start)]))
                out.write(encode(replacement))
                position = max(position, end)


def _encoder(request: Request) -> tuple[bytes, Callable[[bytes], bytes]]:
    head, encoding = next(raw_chunks(request), b""), request.part.encoding
    marks = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be", BOM: "utf-8"}
    marks |= {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    mark = next((mark for mark in marks if head.startswith(mark) and encoding.startswith("utf")), b"")
    encoding = marks.get(mark, encoding.removesuffix("-sig"))
    if encoding == "utf-8":
        return mark, bytes
    decoder = codecs.getincrementaldecoder("utf-8")()
    return mark, lambda data: decoder.decode(data).encode(encoding)


def _changes(request: Request, edits: list[Edit], content: Any, fields: Spans | None) -> Iterator[Change]:
    if request.part.lines:
        starts = _line_starts(request, _fed_lines)
        for edit in edits:
            if edit.drop:
                yield starts[edit.line - 1], starts[edit.line], b""
            else:
                edit.refused = "spans in line files are not edited"
    elif (kind := declared_format(request)) in DELIMITERS:
        yield from _delimited(request, edits, content, fields)
    else:
        yield from _json(request, kind, edits, content, fields)


def _fed_lines(data: bytes) -> Any:
    return pc.binary_length(lines_of(data)).to_numpy()


def _line_starts(request: Request, lengths: Callable[[bytes], Any]) -> Numbers:
    starts: Numbers = np.cumsum(np.concatenate([[0], *(lengths(block.data) for block in blocks(request))]))
    return starts


def _delimited(request: Request, edits: list[Edit], content: Any, fields: Spans | None) -> Iterator[Change]:
    layout = find_layout(request, DELIMITERS[declared_format(request)])
    assert layout
    syntax = layout.syntax
    starts = _line_starts(request, lambda data: np.fromiter(map(len, data.splitlines(keepends=True)), np.int64))
    for edit in edits:
        start = int(starts[edit.line - 1])
        end, cells = syntax.next_record(content, start)
        if edit.drop:
            yield start, end, b""
        elif not cells:
            edit.refused = "its quotes are not well formed"
        else:
            extents = syntax.cell_extents(content[start:end])
            for index, cell in edited_cells(layout.names, cells, edit, fields).items():
                first, last = extents[index]
                if syntax.quoted and (content[start + first] == ord('"') or syntax.delimiter in cell):
                    cell = '"' + cell.replace('"', '""') + '"'
                yield start + first, start + last, cell.encode()


def _json(request: Request, kind: str, edits: list[Edit], content: Any, fields: Spans | None) -> Iterator[Change]:
    batches, as_lines = read_json(request, kind), is_json_lines(request, kind)
    export = export_of(request, first := next(batches))
    if as_lines:
        starts = _line_starts(request, _fed_lines)
        extents = np.column_stack([starts[:-1], starts[1:]])
        # A row of a plain file knows its line, so the file need not be parsed again.
        sound = np.concatenate([batch.lines - 1 for batch in chain([first], batches if export else [])])
    else:
        extents, sound = _list_extents(request)
    dropped = set[int]()
    if export:
        by_object = _nested_edits(export, edits, ((int(i), content[slice(*extents[i])].decode()) for i in sound))
    else:
        by_object = ((edit.line - 1 if as_lines else int(sound[edit.record]), [(None, edit)], 1) for edit in edits)
    for index, row_edits, rows in by_object:
        start, end = map(int, extents[index])
        if sum(edit.drop for _, edit in row_edits) == rows:
            dropped.add(index)
            continue
        before = content[start:end].decode()
        after = _edited_object(before, row_edits, fields)
        # The line end stays out of the change, since the last line may have none.
        yield start, start + len(before.rstrip().encode()), after.rstrip().encode()
    cuts = [extents[index] for index in dropped] if as_lines else removals(extents, dropped)
    yield from ((int(start), int(end), b"") for start, end in cuts)


def _list_extents(request: Request) -> tuple[Numbers, Numbers]:
    """Where each element of a document's list is, and which of them are rows."""
    items = list_items(request)
    if isinstance(items, dict):
        raise CannotEditError("only a JSON list of rows can be edited")
    extents, sound, count = [], [], 0
    for records, offsets, _ in items:
        lengths = pc.binary_length(pc.ascii_rtrim_whitespace(records.cast("string"))).to_numpy()
        extents.append(np.column_stack([offsets, offsets + lengths]))
        sound.append(parse_objects(request, records, np.arange(count, count + len(records)), False).lines)
        count += len(records)
    return np.concatenate(extents), np.concatenate(sound)


def _nested_edits(
    export: Export, edits: list[Edit], objects: Iterator[tuple[int, str]]
) -> Iterator[tuple[int, RowEdits, int]]:
    """Each object that has a row to edit, with those rows and the number of all its rows."""
    by_record, record = {edit.record: edit for edit in edits}, 0
    for index, text in objects:
        rows = list(export.rows(json.loads(text)))
        if found := [(row, by_record[n]) for n, row in enumerate(rows, record) if n in by_record]:
            yield index, found, len(rows)
        record += len(rows)


def _edited_object(text: str, row_edits: RowEdits, fields: Spans | None) -> str:
    drops: dict[Steps, set[int]] = defaultdict(set)
    for row, edit in row_edits:
        path = row.path if row else ()
        try:
            if edit.drop:
                drops[path[:-1]].add(int(path[-1]))
            elif fields and row and row.spans:
                for anchor in edit.anchors:
                    text = anchored_at(text, path + row.spans[anchor.span_no], [anchor], fields)
            elif fields:
                names = list(map(str, members(text, extent(text, path)[0])))
                text = anchored_at(text, path + column_steps(names, str(fields.column)), edit.anchors, fields)
        except CannotEditError as reason:
            edit.refused = str(reason)
    return _without_elements(text, drops)


def _without_elements(text: str, drops: dict[Steps, set[int]]) -> str:
    """A JSON text without these elements of these lists. A SQuAD paragraph goes with its last question."""
    elements = {path: list(members(text, extent(text, path)[0]).values()) for path in drops}
    for path in [path for path in drops if len(path) > 2 and len(drops[path]) == len(elements[path])]:
        del drops[path]
        outer_path, index = path[:-2], int(path[-2])
        drops[outer_path].add(index)
        elements[outer_path] = list(members(text, extent(text, outer_path)[0]).values())
    cuts = [cut for path, dropped in drops.items() for cut in removals(elements[path], dropped)]
    return spliced(text, ((start, end, "") for start, end in cuts))
