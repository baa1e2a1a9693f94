"""A JSON document: a list of rows, an object that wraps one, or a data frame's columns."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.errors import UnreadableError, listed
from corpus_audit.readers.batches import Batch, Numbers, Request, fold_header, table_of
from corpus_audit.readers.json_arrays import batch_of_arrays, column_names, is_row_of_cells
from corpus_audit.readers.json_lines import NOT_JSON, parse_objects, read_json_lines
from corpus_audit.readers.json_structure import Scanner
from corpus_audit.readers.streams import BLOCK_BYTES, LONGEST_LINE, chunks, is_utf8, pieces_of, too_long, wrong_encoding

LARGEST_OBJECT = 2 * 10**9
_ONE_OBJECT_A_LINE = re.compile(rb"\s*+\{[^\r\n]*[^\s\[{,:][ \t]*+[\r\n]\s*+\{")
_KEY = rb'[{,]\s*+("(?:[^"\\]++|\\.)*+")\s*+:\s*+'
_LIST_OF_OBJECTS = re.compile(_KEY + rb"(?=\[\s*+\{)")
_LIST_OF_ROWS = re.compile(_KEY + rb"\[\s*+[\[{]")
_ROW_OF_CELLS = re.compile(rb"\[\s*+[^\s{\]]")
_TEXT_MEMBER = re.compile(rb'[{,]\s*+"([^"]*+)"\s*+:\s*+"')


class Items(NamedTuple):
    """Consecutive elements of a list."""

    records: pa.Array
    offsets: Numbers
    lines: Numbers


def is_json_lines(request: Request, declared: str) -> bool:
    """Return whether a file has an object on each line. Both extensions are used for both formats."""
    head = next(chunks(request))
    return not re.match(rb"\s*+\[\s*+\{", head) if declared == "jsonl" else bool(_ONE_OBJECT_A_LINE.match(head))


def read_json(request: Request, declared: str) -> Iterator[Batch]:
    if is_json_lines(request, declared):
        yield from read_json_lines(request)
        return
    items = list_items(request)
    if isinstance(items, dict):
        yield _batch_of_an_object(request, items)
        return
    count, unit, names = 0, None, None
    for records, _, lines in items:
        # A line number says nothing in a file that is all on one line.
        unit = unit or ("record" if len(lines) > 1 and lines[0] == lines[1] else "line")
        places = lines if unit == "line" else np.arange(count + 1, count + len(records) + 1)
        if count == 0 and _ROW_OF_CELLS.match(records[0].as_py()):
            names = column_names(request, _parsed(request, records[0].as_py(), int(lines[0])))
        if names:
            rows = [_parsed(request, row, line) for row, line in zip(records.to_pylist(), lines.tolist(), strict=True)]
            batch = batch_of_arrays(request, names, rows, places, unit)
        else:
            batch = parse_objects(request, records, places, damaged=False, unit=unit)
        # After a syntax error there is no telling where the next row starts.
        if broken := next((reject for reject in batch.rejects if reject.reason.startswith(NOT_JSON)), None):
            raise UnreadableError(f"{request.name}, {unit} {broken.line}: {broken.reason}. Mend the file.")
        count += len(records)
        yield batch


def list_items(request: Request) -> Iterator[Items] | dict[str, Any]:
    """Return the elements of the document's list of rows; or the whole document, if it has no such list."""
    pieces = chunks(request)
    head = next(pieces)
    if not head.lstrip().startswith(b"{"):
        return _items(request, chain([head], pieces), 0, 1)
    document, starts, is_whole = _outer_object(request)
    lists = _lists_of_objects(document, starts)
    is_a_row = any(
        fold_header(found[1].decode(errors="replace")) in request.header_names
        for start in starts[:100]
        if (found := _TEXT_MEMBER.match(document, start))
    )
    is_a_row = is_a_row and not request.part.field and "data" not in lists
    if is_a_row or not (is_whole and lists and (field := _field(request, lists))):
        whole: dict[str, Any] = _parsed(request, document)
        return whole
    start, end = lists[field]
    return _items(request, _slices(document, start, end), start, 1 + document.count(b"\n", 0, start))


def unread_fields(request: Request, declared: str) -> list[str]:
    """Return the keys under which a JSON document has further lists of rows, beside the one that is read."""
    if is_json_lines(request, declared) or not next(chunks(request)).lstrip().startswith(b"{"):
        return []
    document, starts, _ = _outer_object(request)
    fields = [_key(found) for start in starts if (found := _LIST_OF_ROWS.match(document, start))]
    read = request.part.field or "data"
    return [field for field in fields if field != read] if read in fields else []


def _outer_object(request: Request) -> tuple[bytearray, list[int], bool]:
    """Return a document that is one object, where each of its members starts, and whether it ends as it should."""
    document = bytearray()
    for piece in chunks(request):
        document += piece
        if len(document) > LARGEST_OBJECT:
            raise UnreadableError(f"{request.name} is one object of more than 2 GB. Deliver it as JSON Lines.")
    scanner, starts, ends = Scanner(request.name), list[int](), list[int]()
    for start, piece in zip(range(0, len(document), BLOCK_BYTES), _slices(document, 0, len(document)), strict=True):
        marks = scanner.feed(piece)
        starts += (marks.offsets + start).tolist()
        ends += (marks.offsets[marks.closing] + start).tolist()
    return document, starts, len(ends) == 1 and not document[ends[0] + 1 :].strip()


def _lists_of_objects(document: bytearray, starts: list[int]) -> dict[str, tuple[int, int]]:
    """Return where each member that is a list of objects starts and ends, by its key."""
    members = ((_LIST_OF_OBJECTS.match(document, start), end) for start, end in pairwise(starts))
    return {_key(found): (found.end(), end) for found, end in members if found}


def _key(member: re.Match[bytes]) -> str:
    return member[1][1:-1].decode(errors="replace")


def _field(request: Request, lists: Collection[str]) -> str | None:
    if request.part.field in lists:
        return request.part.field
    if request.part.field or (len(lists) > 1 and "data" not in lists):
        raise SeveralListsError(request.name, list(lists))
    return "data" if "data" in lists else next(iter(lists), None)


class SeveralListsError(UnreadableError):
    def __init__(self, name: str, fields: list[str]) -> None:
        super().__init__(
            f"{name} has lists of rows under {listed(fields)}. Deliver one list in each file.",
            advice="Or name one as `field` in the contract.",
        )
        self.fields = fields


def _slices(document: bytearray, start: int, end: int) -> Iterator[bytes]:
    for offset in range(start, end, BLOCK_BYTES):
        yield bytes(memoryview(document)[offset : min(offset + BLOCK_BYTES, end)])


def _items(request: Request, pieces: Iterable[bytes], offset: int, line: int) -> Iterator[Items]:
    scanner, rest, is_open, is_closed = Scanner(request.name), b"", False, False
    for piece in pieces:
        marks, data = scanner.feed(piece), rest + piece
        if not is_open and data.lstrip()[:1] not in (b"[", b""):
            raise UnreadableError(
                f"{request.name} is neither a JSON list nor an object. Export it again.",
                advice="Or name its real `format` in the contract.",
            )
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


def _parsed(request: Request, document: bytes | bytearray, first_line: int = 1) -> Any:
    try:
        return json.loads(document.decode(), parse_float=str, parse_constant=lambda _: None)
    except UnicodeError:
        raise wrong_encoding(request, None) from None
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UnreadableError(f"{request.name}, line {line}: not valid JSON: {error.msg}. Mend it.") from None


def _batch_of_an_object(request: Request, document: dict[str, Any]) -> Batch:
    """Return the rows of a document that has no list of objects."""
    lists = {key: rows for key, rows in document.items() if isinstance(rows, list) and rows}
    tables = {key: rows for key, rows in lists.items() if is_row_of_cells(rows[0])}
    # Lists of one length are a table's columns, and pandas names its own under "columns".
    are_columns = len(lists) > 1 and len(set(map(len, lists.values()))) == 1
    has_tables = tables and len(tables) == len(lists) and not are_columns and not _names_a_column(request, document)
    if "columns" not in document and (request.part.field or has_tables) and (field := _field(request, tables)):
        arrays = tables[field]
        return batch_of_arrays(request, column_names(request, arrays[0]), arrays, np.arange(len(arrays)) + 1, "record")
    rows = _rows_of_an_object(request, document)
    return Batch(table_of(rows, request.name), np.arange(len(rows)) + 1, unit="record")


def _names_a_column(request: Request, document: dict[str, Any]) -> bool:
    return any(fold_header(key) in request.header_names for key in document)


def _rows_of_an_object(request: Request, document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows in the layouts of pandas' `to_json`, a dict of columns, a dict by id, or a single row."""
    values, header = list(document.values()), request.part.header or []
    is_flat = not any(isinstance(value, dict | list) for value in values)
    if len(header) == 2 and is_flat and not document.keys() & header:
        return [dict(zip(header, pair, strict=True)) for pair in document.items()]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    if values and all(isinstance(value, list) for value in values):
        if len({len(value) for value in values}) > 1:
            raise UnreadableError(f"{request.name}: its columns {listed(document)} differ in length. Mend the file.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if _names_a_column(request, document) or all(map(str.isdigit, values[0])):
            keys = dict.fromkeys(key for column in values for key in column)
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        return [{"id": key} | row for key, row in document.items()]
    return [document]
