"""A JSON document: a list of rows, an object that wraps one, or a data frame's columns."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.errors import UnreadableError, listed
from corpus_audit.readers.batches import Batch, Numbers, Request, fold_header, table_of
from corpus_audit.readers.json_lines import NOT_JSON, parse_objects, read_json_lines
from corpus_audit.readers.json_structure import Scanner
from corpus_audit.readers.streams import BLOCK_BYTES, LONGEST_LINE, chunks, is_utf8, pieces_of, too_long, wrong_encoding

LARGEST_OBJECT = 2 * 10**9
_ONE_OBJECT_A_LINE = re.compile(rb"\s*+\{[^\r\n]*[^\s\[{,:][ \t]*+[\r\n]\s*+\{")
_LIST_OF_OBJECTS = re.compile(rb'[{,]\s*+("(?:[^"\\]++|\\.)*+")\s*+:\s*+(?=\[\s*+\{)')
_TEXT_MEMBER = re.compile(rb'[{,]\s*+"([^"]*+)"\s*+:\s*+"')


class Items(NamedTuple):
    """Consecutive elements of a list."""

    records: pa.Array
    offsets: Numbers
    lines: Numbers


def is_json_lines(request: Request, declared: str) -> bool:
    """Both extensions are used for both formats, so the first lines decide."""
    head = next(chunks(request))
    return not re.match(rb"\s*+\[\s*+\{", head) if declared == "jsonl" else bool(_ONE_OBJECT_A_LINE.match(head))


def read_json(request: Request, declared: str) -> Iterator[Batch]:
    if is_json_lines(request, declared):
        yield from read_json_lines(request)
        return
    items = list_items(request)
    if isinstance(items, dict):
        rows = _rows_of_an_object(request, items)
        yield Batch(table_of(rows, request.name), np.arange(1, len(rows) + 1), unit="record")
        return
    count, unit = 0, None
    for records, _, lines in items:
        # A line number says nothing in a file that is all on one line.
        unit = unit or ("record" if len(lines) > 1 and lines[0] == lines[1] else "line")
        places = lines if unit == "line" else np.arange(count + 1, count + len(records) + 1)
        batch = parse_objects(request, records, places, damaged=False, unit=unit)
        # After a syntax error there is no telling where the next row starts.
        if broken := next((reject for reject in batch.rejects if reject.reason.startswith(NOT_JSON)), None):
            raise UnreadableError(f"{request.name}, {unit} {broken.line}: {broken.reason}. Mend the file.")
        count += len(records)
        yield batch


def list_items(request: Request) -> Iterator[Items] | dict[str, Any]:
    """The elements of the document's list of rows; or the whole document, if it has no such list."""
    pieces = chunks(request)
    head = next(pieces)
    if not head.lstrip().startswith(b"{"):
        return _items(request, chain([head], pieces), 0, 1)
    document = bytearray(head)
    for piece in pieces:
        document += piece
        if len(document) > LARGEST_OBJECT:
            raise UnreadableError(f"{request.name} is one object of more than 2 GB. Deliver it as JSON Lines.")
    scanner, starts, ends = Scanner(request.name), list[int](), list[int]()
    for start, piece in zip(range(0, len(document), BLOCK_BYTES), _slices(document, 0, len(document)), strict=True):
        marks = scanner.feed(piece)
        starts += (marks.offsets + start).tolist()
        ends += (marks.offsets[marks.closing] + start).tolist()
    lists = {
        found[1][1:-1].decode(errors="replace"): (found.end(), end)
        for start, end in pairwise(starts)
        if (found := _LIST_OF_OBJECTS.match(document, start))
    }
    is_whole = len(ends) == 1 and not document[ends[0] + 1 :].strip()
    is_a_row = any(
        fold_header(found[1].decode(errors="replace")) in request.header_names
        for start in starts[:100]
        if (found := _TEXT_MEMBER.match(document, start))
    )
    if (is_a_row and not request.part.field and "data" not in lists) or not (
        is_whole and (field := _field(request, lists))
    ):
        return _parsed(request, document)
    start, end = lists[field]
    return _items(request, _slices(document, start, end), start, 1 + document.count(b"\n", 0, start))


def _field(request: Request, lists: dict[str, tuple[int, int]]) -> str | None:
    if request.part.field in lists:
        return request.part.field
    if request.part.field or (len(lists) > 1 and "data" not in lists):
        raise SeveralListsError(request.name, list(lists))
    return "data" if "data" in lists else next(iter(lists), None)


class SeveralListsError(UnreadableError):
    def __init__(self, name: str, fields: list[str]) -> None:
        super().__init__(f"{name} has lists of rows under {listed(fields)}. Name one as `field` in the contract.")
        self.fields = fields


def _slices(document: bytearray, start: int, end: int) -> Iterator[bytes]:
    for offset in range(start, end, BLOCK_BYTES):
        yield bytes(memoryview(document)[offset : min(offset + BLOCK_BYTES, end)])


def _items(request: Request, pieces: Iterable[bytes], offset: int, line: int) -> Iterator[Items]:
    scanner, rest, is_open, is_closed = Scanner(request.name), b"", False, False
    for piece in pieces:
        marks, data = scanner.feed(piece), rest + piece
        if not is_open and data.lstrip()[:1] not in (b"[", b""):
            raise UnreadableError(f"{request.name} is neither a JSON list nor an object. Check its `format`.")
        # The rest starts at the last mark.
        cuts = np.concatenate([np.zeros(int(is_open), np.int64), marks.offsets + len(rest)])
        if (is_closed and piece.strip()) or marks.closing[:-1].any():
            raise _not_one_document(request)
        is_open, is_closed = len(cuts) > 0, is_closed or bool(marks.closing.any())
        end = int(cuts[-1]) if is_open else 0
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8)[:end] == ord("\n"))
        if not is_utf8(data[:end]):
            raise wrong_encoding(request, None)
        if len(cuts) > 1:
            padded = pc.binary_slice(pieces_of(data, cuts), 1, len(data)).view(pa.string())
            unpadded = pc.ascii_ltrim_whitespace(padded)
            starts = cuts[1:] - pc.binary_length(unpadded).to_numpy()
            yield Items(unpadded.view(pa.binary()), offset + starts, line + np.searchsorted(line_ends, starts))
        rest, offset, line = data[end:], offset + end, line + len(line_ends)
        if len(rest) > LONGEST_LINE:
            raise too_long(request, line)
    if is_open and not is_closed:
        raise UnreadableError(
            f"{request.name}: the JSON list is cut off, or a quote or bracket is left open, from line {line} on. "
            "Mend the file, or send it again."
        )
    if rest[1:].strip():
        raise _not_one_document(request)


def _not_one_document(request: Request) -> UnreadableError:
    return UnreadableError(f"{request.name} goes on after its JSON list has ended. Deliver one list, or JSON Lines.")


def _parsed(request: Request, document: bytearray) -> dict[str, Any]:
    try:
        parsed: dict[str, Any] = json.loads(document.decode(), parse_float=str, parse_constant=lambda _: None)
    except UnicodeError:
        raise wrong_encoding(request, None) from None
    except json.JSONDecodeError as error:
        raise UnreadableError(f"{request.name}, line {error.lineno}: not valid JSON: {error.msg}. Mend it.") from None
    return parsed


def _rows_of_an_object(request: Request, document: dict[str, Any]) -> list[dict[str, Any]]:
    """The layouts of pandas' `to_json`, a dict of columns, or a single row."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    if values and all(isinstance(value, list) for value in values):
        if len({len(value) for value in values}) > 1:
            raise UnreadableError(f"{request.name}: its columns {listed(document)} differ in length. Mend the file.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if any(fold_header(key) in request.header_names for key in document) or all(map(str.isdigit, values[0])):
            keys = dict.fromkeys(key for column in values for key in column)
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        return [{"id": key} | row for key, row in document.items()]
    return [document]
