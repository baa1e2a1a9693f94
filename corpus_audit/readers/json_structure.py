"""Find the brackets and commas of JSON without parsing its values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Numbers

DEEPEST = 200
_QUOTE, _OPEN, _CLOSE, _COMMA = 1, 2, 3, 4
_KINDS = bytes({34: _QUOTE, 91: _OPEN, 123: _OPEN, 93: _CLOSE, 125: _CLOSE, 44: _COMMA}.get(b, 0) for b in range(256))


class Marks(NamedTuple):
    offsets: Numbers
    closing: NDArray[np.bool_]


class Scanner:
    """Fed a document piece by piece, it gives the brackets and commas of the outermost container."""

    def __init__(self, place: str) -> None:
        self._place, self._depth, self._in_string, self._escaping = place, 0, 0, False

    def feed(self, piece: bytes) -> Marks:
        if self._escaping and piece:
            piece = b"_" + piece[1:]
        if b"\\" in piece:
            piece = piece.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._escaping = piece.endswith(b"\\")
        kinds = np.frombuffer(piece.translate(_KINDS), np.uint8)
        offsets = np.flatnonzero(kinds.view(bool))
        kinds = kinds[offsets]
        quotes = kinds == _QUOTE
        in_string = np.logical_xor.accumulate(quotes) ^ bool(self._in_string)
        outside = ~(in_string | quotes)
        offsets, kinds = offsets[outside], kinds[outside]
        closing = kinds == _CLOSE
        depths = self._depth + np.cumsum((kinds == _OPEN).view(np.int8) - closing.view(np.int8), dtype=np.int32)
        if len(in_string):
            self._in_string = int(in_string[-1])
        if len(depths):
            self._depth = int(depths[-1])
            if depths.max() > DEEPEST:
                raise UnreadableError(f"{self._place} is nested deeper than the limit of {DEEPEST} levels. Flatten it.")
        outermost = depths + closing == 1
        return Marks(offsets[outermost], closing[outermost])
