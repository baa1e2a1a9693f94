"""CSV and TSV.

Arrow parses the cells, but it runs a stray quote on through the following rows and knows no line numbers. So a regular
expression first marks off the well-formed records, and each of the others is rejected with its line.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, refuse_width, without_empty_rows
from corpus_audit.readers.delimited_syntax import LINE_END, Syntax
from corpus_audit.readers.headers import ABOVE_HEADER, ROWS_SEARCHED, find_header, rows_of_data_above
from corpus_audit.readers.parallel import in_order
from corpus_audit.readers.streams import LONGEST_LINE, NOT_UTF8, Block, blocks, chunks, is_utf8
from corpus_audit.sources.hashing import stamp
from corpus_audit.store.keys import digest

_QUOTED_TSV_CELL = re.compile(rb'"(?<![^\t\r\n]")((?:[^"\t\r\n]++|"")*+)"(?=[\t\r\n])')
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_IS_QUOTED: dict[str, bool] = {}
"""By TSV file. Deciding it may take a pass over the whole file, which an audit opens several times."""


@dataclass(frozen=True)
class Layout:
    syntax: Syntax
    names: list[str]
    start: int
    """The offset of the first row of data."""
    first_line: int
    above_header: list[Reject]
    """The rows of data that stand above the header."""


@dataclass(frozen=True)
class Records:
    """Well-formed records, with empty lines in place of the rejected ones."""

    data: bytes
    first_line: int
    lines: int
    rejects: list[Reject]


def read_delimited(request: Request, usual_delimiter: str) -> Iterator[Batch]:
    if layout := find_layout(request, usual_delimiter):
        yield from in_order(partial(_parsed, layout=layout), _records(request, layout))


def find_layout(request: Request, usual_delimiter: str) -> Layout | None:
    """Return the delimiter, quoting and header; None for a file with nothing in it."""
    head = next(blocks(request), Block(b"", False)).data
    delimiters = request.part.delimiter or usual_delimiter + _DELIMITERS
    readings = [
        reading
        for delimiter in dict.fromkeys(delimiters)
        for quoted in ((False, True) if delimiter == "\t" else (True,))
        for padded in ((False,) if delimiter in "\t " or f"{delimiter} ".encode() not in head[:4096] else (True, False))
        if (reading := _reading(request, head, Syntax(delimiter, quoted, padded)))
    ]
    if not readings:
        return None
    layout = max(readings, key=lambda reading: reading[0])[1]
    refuse_width(request.name, len(layout.names))
    if layout.syntax.delimiter == "\t" and (not layout.syntax.quoted or b'"' not in head[: layout.start]):
        layout = _with_tsv_quoting(request, layout)
    if len(layout.names) == 1 and not request.part.delimiter and usual_delimiter != "\t":
        # Nothing separates the cells of a single column, so a comma in it is text.
        layout = replace(layout, syntax=Syntax(_NO_DELIMITER, quoted=True))
    return layout


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def _reading(request: Request, head: bytes, syntax: Syntax) -> tuple[tuple[int, bool, float, int], Layout] | None:
    """Return the layout under one syntax, and how well it fits."""
    ends, rows = [0], list[list[str]]()
    while ends[-1] < len(head) and len(rows) < ROWS_SEARCHED:
        end, cells = syntax.next_record(head, ends[-1])
        cells = cells or ["?"]
        if any(cells) or rows:
            ends.append(end)
            rows.append(cells)
        else:
            ends[-1] = end
    if request.part.header:
        names, known, first = request.part.header, 0, 0
    elif header := find_header(rows, request.header_names):
        names, known, first = rows[header.row], header.known, header.row + 1
    else:
        return None
    body = [row for row in rows[first:] if any(map(str.strip, row))]
    if syntax.padded:
        spaced = [syntax.is_spaced(head[start:end]) for start, end in pairwise(ends[max(first - 1, 0) :])]
        if not (spaced and spaced[0] and sum(spaced) * 2 > len(body)):
            return None
    widths = Counter(map(len, body))
    if body and names[(usual := widths.most_common(1)[0][0]) :] and names[usual].startswith("#"):
        # WMT's rating files end their header with a comment.
        names = names[:usual]
    if len(widths) == 1:
        # Some exports end the header, or else every row, with one more delimiter.
        width = next(iter(widths))
        if not any(cell.strip() for row in [names, *body] for cell in row[min(width, len(names)) :]):
            names = (names + [""] * width)[:width]
    fitting = widths[len(names)] / len(body) if body else 1.0
    above = [
        Reject.of(1 + count_lines(head[: ends[row]]), ABOVE_HEADER, head[ends[row] : ends[row + 1]])
        for row in rows_of_data_above(rows, first - 1)
    ]
    layout = Layout(syntax, names, ends[first], 1 + count_lines(head[: ends[first]]), above)
    if syntax.quoted and len(names) > 1 and head[ends[max(first - 1, 0)] :].startswith(b'"') and first:
        fitting += 0.001  # A writer that quotes the header quotes the cells too.
    return (known, len(names) > 1 and fitting > 0, fitting, len(names)), layout


def _with_tsv_quoting(request: Request, layout: Layout) -> Layout:
    """Return the layout with or without quoting. Corpora have bare quotes, and spreadsheets real ones.

    Quotes count if fewer lines are broken with them, or if every one of them is as a spreadsheet writes it.
    """
    bare, quoted = (replace(layout, syntax=Syntax("\t", quoted)) for quoted in (False, True))
    file = digest(ascii(request.path), stamp(request.path), request.name, request.part, layout.start, layout.names)
    if file not in _IS_QUOTED:
        _IS_QUOTED[file] = _quotes_count(request, bare, quoted)
    return quoted if _IS_QUOTED[file] else bare


def _quotes_count(request: Request, bare: Layout, quoted: Layout) -> bool:
    if not any(b'"' in chunk for chunk in chunks(request)):
        return False
    if _has_only_escaped_quotes(request):
        return True
    broken = sum(len(records.rejects) for records in _records(request, bare))
    broken_when_quoted = (reject for records in _records(request, quoted) for reject in records.rejects)
    return broken > 0 and len(list(islice(broken_when_quoted, broken))) < broken


def _has_only_escaped_quotes(request: Request) -> bool:
    """Return whether each quote of a TSV file encloses a cell or is doubled inside one, and some are doubled."""
    has_doubled = False
    for block in blocks(request):
        cells = _QUOTED_TSV_CELL.findall(block.data)
        if sum(cell.count(b'"') + 2 for cell in cells) != block.data.count(b'"'):
            return False
        has_doubled = has_doubled or any(b'""' in cell for cell in cells)
    return has_doubled


def _records(request: Request, layout: Layout) -> Iterator[Records]:
    syntax, width = layout.syntax, len(layout.names)
    sound = b"(?:%s|%s)" % (syntax.record(width), LINE_END)
    one, many = re.compile(sound + b"?+"), re.compile(sound + b"*+")
    rest, damaged, line, skip = b"", False, layout.first_line, layout.start
    above_header = layout.above_header
    for block in chain(blocks(request), [None]):
        damaged = (damaged and bool(rest)) or bool(block and block.damaged)
        data = rest + block.data[skip:] if block else rest
        first_line, position, skip = line, 0, 0
        kept: list[bytes] = []
        rejects, above_header = list(above_header), []
        if not damaged and (lines := syntax.sound_lines(data, width)):
            kept, position, line = [data], len(data), line + lines
        while position < len(data):
            end = next((one if damaged else many).finditer(data, position)).end()
            is_sound, cells = end > position, None
            if not is_sound:
                if block and len(data) - position < LONGEST_LINE and syntax.is_unfinished(data, position):
                    break
                end, cells = syntax.next_record(data, position)
            piece = data[position:end]
            lines = count_lines(piece)
            if not is_sound and cells is None and (mended := syntax.mended(piece, width)):
                is_sound, piece = True, mended
            reason = NOT_UTF8 if damaged and not is_utf8(piece) else None if is_sound else _fault(cells, width, lines)
            if reason:
                rejects.append(Reject.of(line, reason, piece))
            kept.append(piece if is_sound and not reason else b"\r\n" * lines)
            position, line = end, line + lines
        rest = data[position:]
        if kept or first_line == layout.first_line:
            yield Records(syntax.unpadded(b"".join([b"\r\n", *kept])), first_line - 1, line - first_line + 1, rejects)


def _fault(cells: list[str] | None, width: int, lines: int) -> str | None:
    if cells is None:
        return "a cell opens a quote that is not closed, or is closed in the wrong place"
    if not any(map(str.strip, cells)):
        return None
    extent = f" over {lines} lines" if lines > 1 else ""
    return f"it has {len(cells)} {'cell' if len(cells) == 1 else 'cells'}{extent} where the header has {width}"


def _parsed(records: Records, layout: Layout) -> Batch:
    # The data starts with an empty line, so that Arrow never takes U+FEFF in a cell for a byte-order mark.
    columns = [str(index) for index in range(len(layout.names))]
    cells = csv.read_csv(
        pa.BufferReader(records.data),
        csv.ReadOptions(column_names=columns, block_size=len(records.data) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=layout.syntax.delimiter,
            quote_char=layout.syntax.quoted and '"',
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string()), check_utf8=False),
    )
    heights = np.ones(len(cells), np.int64)
    if len(cells) != records.lines:
        heights += _line_ends(cells, b"\r" in records.data[2:])
    lines = records.first_line + np.cumsum(heights) - heights
    return without_empty_rows(Batch(cells.rename_columns(layout.names)[1:], lines[1:], records.rejects))


def _line_ends(cells: pa.Table, has_returns: bool) -> Numbers:
    signs = {"\n": 1, "\r": 1, "\r\n": -1} if has_returns else {"\n": 1}
    counts = [sign * pc.count_substring(column, end).to_numpy() for column in cells for end, sign in signs.items()]
    total: Numbers = np.sum(counts, axis=0)
    return total
