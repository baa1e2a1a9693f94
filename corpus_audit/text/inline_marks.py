"""The <v>…</v> marks in texts: where they are, and the texts without them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.code_points import Array, kernel, utf8

_LESS, _SLASH, _V, _GREATER, _SPACE = b"</v> "


class MarkedTexts(NamedTuple):
    plain: pa.Array
    """Each text without its marks."""
    is_balanced: Array
    """Whether each <v> of a text is closed before the next opens, and nothing else is closed."""
    end_spaces: Array
    """How many spaces each plain text ends with."""
    marks: pa.Table
    """Each mark of a balanced text: the `index` of that text, its `first` and `last` offsets, and its own `text`."""


def marked_texts(texts: pa.Array) -> MarkedTexts:
    """Return the texts taken apart. Offsets count the characters of the plain text, end exclusive."""
    plain, starts, is_balanced, end_spaces, places, marked, marked_starts = _taken_apart(*utf8(texts))
    index, first, last = places.T
    marks = pa.table({"index": index, "first": first, "last": last, "text": _strings(marked, marked_starts)})
    without_marks = _strings(plain, starts)
    if texts.null_count:
        without_marks = pc.if_else(texts.is_valid(), without_marks, None)
    return MarkedTexts(without_marks, is_balanced, end_spaces, marks.filter(is_balanced[index]))


def _strings(content: Array, starts: Array) -> pa.Array:
    return pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts.astype(np.int32)), pa.py_buffer(content))


@kernel
def _taken_apart(content: Array, starts: Array) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
    count, most_marks = len(starts) - 1, len(content) // len("<v></v>") + 1
    plain, plain_starts = np.empty(len(content), np.uint8), np.zeros(count + 1, np.int64)
    marked, marked_starts = np.empty(len(content), np.uint8), np.zeros(most_marks + 1, np.int32)
    is_balanced, end_spaces = np.ones(count, np.bool_), np.zeros(count, np.int32)
    places = np.empty((most_marks, 3), np.int32)
    size = marks = 0
    for text in range(count):
        at, end = starts[text], starts[text + 1]
        characters, opened_at = 0, -1
        while at < end:
            byte = content[at]
            if byte == _LESS and at + 2 < end:
                is_closing = content[at + 1] == _SLASH
                letter = at + 2 if is_closing else at + 1
                if letter + 1 < end and content[letter] == _V and content[letter + 1] == _GREATER:
                    if is_closing != (opened_at >= 0):
                        is_balanced[text] = False
                    elif is_closing:
                        marked_starts[marks + 1] = marked_starts[marks] + size - opened_at
                        marked[marked_starts[marks] : marked_starts[marks + 1]] = plain[opened_at:size]
                        places[marks, 2] = characters
                        marks, opened_at = marks + 1, -1
                    else:
                        places[marks, 0], places[marks, 1], opened_at = text, characters, size
                    at = letter + 2
                    continue
            plain[size] = byte
            # In UTF-8, each byte starts a character unless its first bits are 10.
            characters += byte & 0xC0 != 0x80
            size, at = size + 1, at + 1
        is_balanced[text] &= opened_at < 0
        plain_starts[text + 1] = size
        while size - end_spaces[text] > plain_starts[text] and plain[size - end_spaces[text] - 1] == _SPACE:
            end_spaces[text] += 1
    marked = marked[: marked_starts[marks]].copy()
    return plain[:size], plain_starts, is_balanced, end_spaces, places[:marks], marked, marked_starts[: marks + 1]
