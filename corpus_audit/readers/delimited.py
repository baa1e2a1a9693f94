"""CSV and TSV.

Arrow parses the cells, but it runs a stray quote on through the following rows and knows no line numbers. So a regular
expression first marks off the well-formed records, and each of the others is rejected with its line.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise, permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, refuse_width, without_empty_rows
from corpus_audit.readers.headers import ABOVE_HEADER, ROWS_SEARCHED, find_header, rows_of_data_above
from corpus_audit.readers.streams import LONGEST_LINE, NOT_UTF8, Block, blocks, chunks, is_utf8, read_ahead

_END = rb"(?:\r\n?+|\n)"
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+'
_LINE = re.compile(rb"[^\r\n]*+" + _END)
_QUOTED_TSV_CELL = re.compile(rb'"(?<![^\t\r\n]")((?:[^"\t\r\n]++|"")*+)"(?=[\t\r\n])')
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Syntax:
    delimiter: str
    quoted: bool
    padded: bool = False
    """A space follows each delimiter, and is no part of the next cell."""

    def record(self, width: int | None = None) -> bytes:
        """A pattern for a well-formed record, of this many cells if a width is given."""
        more = b"*+" if width is None else b"{%d}+" % (width - 1)
        return b"%s(?:%s%s)%s%s" % (self._cell, self._between, self._cell, more, _END)

    def next_record(self, data: bytes, start: int) -> tuple[int, list[str] | None]:
        """Where the record that starts here ends, and its cells. With broken quotes it is one line, and has none."""
        if not (found := self._any_record.match(data, start)):
            return next(_LINE.finditer(data, start)).end(), None
        cells = [cell.decode(errors="replace") for cell in self._cells.findall(data, start, found.end())]
        return found.end(), [c[1:-1].replace('""', '"') if self.quoted and c[:1] == '"' else c for c in cells]

    def cell_extents(self, record: bytes) -> list[tuple[int, int]]:
        return [found.span(1) for found in self._cells.finditer(record)]

    def is_spaced(self, record: bytes) -> bool:
        """Return whether a record has several cells, and a space before each later one that holds something."""
        later = [start for start, end in self.cell_extents(record)[1:] if end > start]
        return bool(later) and all(record[start - 1] == ord(" ") for start in later)

    def unpadded(self, records: bytes) -> bytes:
        """Return well-formed records without the space after each delimiter."""
        if not self.padded:
            return records
        return re.sub(
            b"(%s)(?:(?=(%s))%s|(%s))" % (self._cell, self._delimiter, self._between, _END), rb"\1\2\3", records
        )

    def is_unfinished(self, data: bytes, start: int) -> bool:
        """Whether the data ends inside a quoted cell of the record that starts here."""
        return self.quoted and bool(self._open_record.match(data, start))

    def plain_lines(self, data: bytes, width: int) -> int:
        """The number of lines, if each has this many cells and no quoting; else 0. Far quicker than the pattern."""
        if width == 1 or (self.quoted and b'"' in data):
            return 0
        between = self.delimiter.encode()
        skeleton = data.translate(None, bytes(set(range(256)) - set(between + b"\r\n")))
        end = b"\r\n" if skeleton.endswith(b"\r\n") else b"\n"
        lines = len(skeleton) // (width - 1 + len(end))
        is_even = skeleton == (between * (width - 1) + end) * lines and (end == b"\n" or data.count(end) == lines)
        return lines if is_even else 0

    def mended(self, line: bytes, width: int) -> bytes | None:
        """A line whose writer did not double its inner quotes, well formed, if it has just one reading of this width.

        The quotes stay in the text: "he said "no" twice" is a quoted cell, and "no" he said a bare one.
        """
        body, readings = line.rstrip(b"\r\n") + self.delimiter.encode(), set()
        for pattern in self._loose_cells:
            cells, position = list[bytes](), 0
            while len(cells) < width and (found := pattern.match(body, position)):
                inner = found["inner"] or found["bare"] or b""
                cells.append(found["sound"] or b'"%s"' % inner.replace(b'"', b'""'))
                position = found.end()
            if len(cells) == width and position == len(body):
                readings.add(self.delimiter.encode().join(cells) + b"\n")
        return readings.pop() if len(readings) == 1 else None

    @cached_property
    def _loose_cells(self) -> list[re.Pattern[bytes]]:
        sound, inner = b"(?P<sound>%s)" % self._cell, b'"(?P<inner>.*?)"'
        bare = b'(?P<bare>"[^"]*+"[^%s]++(?<!"))' % self._delimiter
        return [re.compile(b"(?:%s|%s|%s)%s" % (sound, *rest, self._between)) for rest in permutations([inner, bare])]

    @cached_property
    def _delimiter(self) -> bytes:
        return re.escape(self.delimiter.encode())

    @cached_property
    def _between(self) -> bytes:
        return self._delimiter + rb'(?: ++(?=")| ?+)' if self.padded else self._delimiter

    @cached_property
    def _cell(self) -> bytes:
        bare = rb"[^%s\r\n]*+" % self._delimiter
        return rb'(?>%s"|(?!")%s)' % (_QUOTED, bare) if self.quoted else bare

    @cached_property
    def _cells(self) -> re.Pattern[bytes]:
        return re.compile(b"(%s)(?:%s|%s)" % (self._cell, self._between, _END))

    @cached_property
    def _any_record(self) -> re.Pattern[bytes]:
        return re.compile(self.record())

    @cached_property
    def _open_record(self) -> re.Pattern[bytes]:
        return re.compile(rb"(?:%s%s)*+%s\Z" % (self._cell, self._between, _QUOTED))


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
        for records in read_ahead(_records(request, layout)):
            yield _parsed(records, layout)


def find_layout(request: Request, usual_delimiter: str) -> Layout | None:
    """The delimiter, quoting and header. None for a file with nothing in it."""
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
    """The layout under one syntax, and how well it fits."""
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
    if not any(b'"' in chunk for chunk in chunks(request)):
        return bare
    if _has_only_escaped_quotes(request):
        return quoted
    broken = sum(len(records.rejects) for records in _records(request, bare))
    broken_when_quoted = (reject for records in _records(request, quoted) for reject in records.rejects)
    return quoted if broken and len(list(islice(broken_when_quoted, broken))) < broken else bare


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
    sound = b"(?:%s|%s)" % (syntax.record(width), _END)
    one, many = re.compile(sound + b"?+"), re.compile(sound + b"*+")
    rest, damaged, line, skip = b"", False, layout.first_line, layout.start
    for block in chain(blocks(request), [None]):
        damaged = (damaged and bool(rest)) or bool(block and block.damaged)
        data = rest + block.data[skip:] if block else rest
        first_line, position, skip = line, 0, 0
        kept: list[bytes] = []
        rejects = list(layout.above_header) if first_line == layout.first_line and not rest else []
        if not damaged and (lines := syntax.plain_lines(data, width)):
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
