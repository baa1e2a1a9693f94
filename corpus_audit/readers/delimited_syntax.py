"""Regular expressions for the cells and records of a CSV or TSV file."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from corpus_audit.readers.batches import Numbers

LINE_END = rb"(?:\r\n?+|\n)"
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+'
_CACHED_BYTES = 1 << 17
_LINE = re.compile(rb"[^\r\n]*+" + LINE_END)


@dataclass(frozen=True)
class Syntax:
    delimiter: str
    quoted: bool
    padded: bool = False
    """A space follows each delimiter, and is no part of the next cell."""

    def record(self, width: int | None = None) -> bytes:
        """Return a pattern for a well-formed record, of this many cells if a width is given."""
        more = b"*+" if width is None else b"{%d}+" % (width - 1)
        return b"%s(?:%s%s)%s%s" % (self._cell, self._between, self._cell, more, LINE_END)

    def next_record(self, data: bytes, start: int) -> tuple[int, list[str] | None]:
        """Return where the record that starts here ends, and its cells. One with broken quotes is a line of none."""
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
            b"(%s)(?:(?=(%s))%s|(%s))" % (self._cell, self._delimiter, self._between, LINE_END), rb"\1\2\3", records
        )

    def is_unfinished(self, data: bytes, start: int) -> bool:
        """Return whether the data ends inside a quoted cell of the record that starts here."""
        return self.quoted and bool(self._open_record.match(data, start))

    def sound_lines(self, data: bytes, width: int) -> int:
        """Return the number of lines if all are plainly well-formed records of this many cells, else 0.

        It looks only at the delimiters, quotes and line ends, which is far quicker than matching the records.
        """
        if width == 1 or not data.endswith(b"\n"):
            return 0
        content, delimiter = np.frombuffer(data, np.uint8), self.delimiter.encode()
        signs = delimiter + (b'\r\n"' if self.quoted else b"\r\n")
        places = _places_of(bytes(sign for sign in signs if sign in data), content)
        marks = content[places]
        if (content[places[marks == ord("\r")] + 1] != ord("\n")).any():
            return 0
        lines = int(np.count_nonzero(marks == ord("\n")))
        if (is_quote := marks == ord('"')).any():
            # A quote opens at the start of a cell and closes at its end, and a doubled one closes and opens again.
            opening, closing = places[is_quote][0::2], places[is_quote][1::2]
            neighbours = np.concatenate([content[opening - 1], content[closing + 1]])
            if len(opening) != len(closing) or neighbours.tobytes().translate(None, signs):
                return 0
            marks = marks[~(is_quote | np.logical_xor.accumulate(is_quote))]
        skeleton, record = marks.tobytes().replace(b"\r", b""), delimiter * (width - 1) + b"\n"
        return lines if skeleton == record * (len(skeleton) // width) else 0

    def mended(self, line: bytes, width: int) -> bytes | None:
        """Return a line with its inner quotes doubled, if its writer left that out and it has only one reading.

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
        return re.compile(b"(%s)(?:%s|%s)" % (self._cell, self._between, LINE_END))

    @cached_property
    def _any_record(self) -> re.Pattern[bytes]:
        return re.compile(self.record())

    @cached_property
    def _open_record(self) -> re.Pattern[bytes]:
        return re.compile(rb"(?:%s%s)*+%s\Z" % (self._cell, self._between, _QUOTED))


def _places_of(signs: bytes, content: NDArray[np.uint8]) -> Numbers:
    """Return the offset of each byte that is one of the signs. Pieces that fit the processor's cache are quicker."""
    places = []
    for start in range(0, len(content), _CACHED_BYTES):
        piece = content[start : start + _CACHED_BYTES]
        is_sign = piece == signs[0]
        for sign in signs[1:]:
            is_sign |= piece == sign
        places.append(np.flatnonzero(is_sign) + start)
    return np.concatenate(places)
