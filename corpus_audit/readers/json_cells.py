"""The compiled pass of `json_blocks`: lines of JSON objects with known keys, to the texts of their values.

Arrow's and DuckDB's parsers take several times as long, and do not keep a number as it was written. This pass knows
only plain lines and reports no faults: at anything else it gives up, and DuckDB reads the block.

The data ends with a line feed. A step that meets something unexpected returns that line feed's offset, where every
later step fails too. So no step reads past the end, and a line has to be tested only once, for its closing brace.
"""

from typing import NamedTuple

import numpy as np

from corpus_audit.text.code_points import Array, Texts, inlined_kernel

ABSENT, NULL = -1, -2
"""In `Cells.numbers`, for a key that the line lacks, and for its value `null`."""
_QUOTE, _BACKSLASH, _SPACE, _LINE_FEED = b'"\\ \n'
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST, _COLON, _COMMA = b"{}[]:,"
_MINUS, _PLUS, _POINT, _ZERO, _NINE, _E, _CAPITAL_E, _U = b"-+.09eEu"
_TRUE, _FALSE, _NULL = (np.frombuffer(word, np.uint8) for word in (b"true", b"false", b"null"))
_ESCAPED = np.zeros(256, np.uint8)
"""By the letter after a backslash, the byte that it stands for."""
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_IS_SPACE = np.isin(np.arange(256), list(b" \t\r"))
_HEX = np.full(256, -1, np.int64)
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]


class Keys(NamedTuple):
    """What the lines may hold."""

    columns: Texts
    list_column: int
    """The column that holds a list of flat objects, or -1."""
    members: Texts
    """The keys that each of those objects has, in this order."""
    is_text: Array
    """For each member, whether its value is a string. Else it is a number."""


class Cells(NamedTuple):
    """The values of a block. Value `n` is `content[starts[n] : starts[n + 1]]`."""

    content: Array
    starts: Array
    numbers: Array
    """For each line and column, the number of its value. For the list column, how many objects the list has."""
    objects: Array
    """For each object of the list column, the number of its first member's value. The others follow it."""


def cells_of(data: bytes, keys: Keys) -> Cells | None:
    """The values of whole lines of UTF-8, or None unless each line is one object that gives only these keys, once."""
    if not data.endswith(b"\n"):
        return None
    # A value takes four bytes with its key. Lines that leave out most of the columns may not fit, and are given up.
    room, width = len(data) // 4 + 2, len(keys.columns.starts) - 1
    content, starts = np.empty(len(data), np.uint8), np.empty(room, np.int32)
    numbers, objects = np.empty((room // width + 1, width), np.int32), np.empty(room, np.int32)
    lines, values, object_count = _scan(
        np.frombuffer(data, np.uint8),
        *keys.columns,
        keys.list_column,
        *keys.members,
        keys.is_text,
        content,
        starts,
        numbers,
        objects,
    )
    return Cells(content, starts[: values + 1], numbers[:lines], objects[:object_count]) if lines else None


@inlined_kernel
def _scan(
    data: Array,
    names: Array,
    name_starts: Array,
    list_column: int,
    members: Array,
    member_starts: Array,
    is_text: Array,
    content: Array,
    starts: Array,
    numbers: Array,
    objects: Array,
) -> tuple[int, int, int]:
    """Fill the last four arrays. Return how many lines, values and objects there are, or zeros."""
    at = line = values = object_count = starts[0] = 0
    while at < len(data):
        if line == len(numbers):
            return 0, 0, 0
        for column in range(numbers.shape[1]):
            numbers[line, column] = ABSENT
        column, separator = -1, _OPEN
        while separator == _OPEN or data[at] == _COMMA:
            # A key is written where the next value will go.
            at, key_end = _string(data, _past(data, at, separator), content, starts[values])
            column = _key_number(content, starts[values], key_end, names, name_starts, column + 1)
            if column < 0 or numbers[line, column] != ABSENT:
                return 0, 0, 0
            at, separator = _past(data, at, _COLON), _COMMA
            if data[at] == _NULL[0]:
                at, numbers[line, column] = _past_word(data, at, _NULL), NULL
            elif column == list_column:
                at, count = _objects(data, at, members, member_starts, is_text, content, starts, values)
                numbers[line, column] = count
                for _ in range(count):
                    objects[object_count] = values
                    values, object_count = values + len(is_text), object_count + 1
            else:
                at, starts[values + 1] = _scalar(data, at, content, starts[values])
                numbers[line, column], values = values, values + 1
            at = _past_spaces(data, at)
        if data[at] != _CLOSE:
            return 0, 0, 0
        at = _past_spaces(data, at + 1)
        if data[at] != _LINE_FEED:
            return 0, 0, 0
        at, line = at + 1, line + 1
    return line, values, object_count


@inlined_kernel
def _objects(
    data: Array,
    at: int,
    members: Array,
    member_starts: Array,
    is_text: Array,
    content: Array,
    starts: Array,
    value: int,
) -> tuple[int, int]:
    """Write the members of a list's objects as the values from this one on. Return the list's end and its length."""
    at, count = _past(data, at, _OPEN_LIST), 0
    while data[at] != _CLOSE_LIST:
        if count:
            at = _past(data, at, _COMMA)
        for member in range(len(is_text)):
            at, key_end = _string(data, _past(data, at, _COMMA if member else _OPEN), content, starts[value])
            at = _past(data, at, _COLON)
            is_expected = _key_number(content, starts[value], key_end, members, member_starts, member) == member
            if at == len(data) - 1 or not is_expected or (data[at] == _QUOTE) != is_text[member]:
                return len(data) - 1, 0
            at, starts[value + 1] = _scalar(data, at, content, starts[value])
            value += 1
        at, count = _past(data, at, _CLOSE), count + 1
    return at + 1, count


@inlined_kernel
def _key_number(content: Array, start: int, end: int, names: Array, name_starts: Array, likely: int) -> int:
    """Which of the names stands between these offsets of the content, or -1. The search starts at the likely one."""
    count = len(name_starts) - 1
    for step in range(likely, likely + count):
        number = step if step < count else step - count
        first = name_starts[np.uint64(number)]
        if name_starts[np.uint64(number + 1)] - first == end - start:
            for offset in range(end - start):
                if content[np.uint64(start + offset)] != names[np.uint64(first + offset)]:
                    break
            else:
                return number
    return -1


@inlined_kernel
def _scalar(data: Array, at: int, content: Array, size: int) -> tuple[int, int]:
    """Add a string's text to the content, or a number or boolean as it is written. Return its end, and the new size."""
    if data[at] == _QUOTE:
        return _string(data, at, content, size)
    if data[at] == _TRUE[0]:
        end = _past_word(data, at, _TRUE)
    elif data[at] == _FALSE[0]:
        end = _past_word(data, at, _FALSE)
    else:
        end = _past_number(data, at)
        if end == at + 2 and data[at] == _MINUS and data[at + 1] == _ZERO:
            at += 1  # DuckDB reads the whole number -0 as 0, as Python does.
    for offset in range(end - at):
        content[np.uint64(size + offset)] = data[np.uint64(at + offset)]
    return end, size + end - at


@inlined_kernel
def _string(data: Array, at: int, content: Array, size: int) -> tuple[int, int]:
    """Add the text of the string that opens here to the content. Return the string's end, and the new size."""
    if data[at] != _QUOTE:
        return len(data) - 1, size
    while True:
        at += 1
        byte = data[np.uint64(at)]
        if byte == _QUOTE:
            return at + 1, size
        if byte < _SPACE:
            return len(data) - 1, size
        if byte == _BACKSLASH:
            at += 1
            if data[at] == _U:
                at, point = _escaped_point(data, at)
                if point < 0:
                    return len(data) - 1, size
                size = _add_point(content, size, point)
                continue
            byte = _ESCAPED[data[at]]
            if not byte:
                return len(data) - 1, size
        content[np.uint64(size)] = byte
        size += 1


@inlined_kernel
def _escaped_point(data: Array, at: int) -> tuple[int, int]:
    """The last offset of the escape whose `u` is here, and its code point. That is -1 for half of a surrogate pair."""
    unit = _hex_number(data, at + 1)
    if not 0xD800 <= unit < 0xE000:
        return at + 4, unit
    if unit >= 0xDC00 or data[at + 5] != _BACKSLASH or data[at + 6] != _U:
        return at, -1
    low = _hex_number(data, at + 7)
    if not 0xDC00 <= low < 0xE000:
        return at, -1
    return at + 10, 0x10000 + ((unit - 0xD800) << 10) + low - 0xDC00


@inlined_kernel
def _hex_number(data: Array, at: int) -> int:
    """The value of the four hexadecimal digits here, or -1."""
    number = 0
    for offset in range(4):
        digit = _HEX[data[np.uint64(at + offset)]]
        if digit < 0:
            return -1
        number = number * 16 + digit
    return number


@inlined_kernel
def _add_point(content: Array, size: int, point: int) -> int:
    """Add a code point to the content as UTF-8. Return the new size."""
    if point < 0x80:
        content[size] = point
        return size + 1
    length, lead = (2, 0xC0) if point < 0x800 else (3, 0xE0) if point < 0x10000 else (4, 0xF0)
    for offset in range(length - 1, 0, -1):
        content[np.uint64(size + offset)], point = 0x80 | point & 0x3F, point >> 6
    content[np.uint64(size)] = lead | point
    return size + length


@inlined_kernel
def _past_number(data: Array, at: int) -> int:
    if data[at] == _MINUS:
        at += 1
    at = at + 1 if data[at] == _ZERO else _past_digits(data, at)
    if data[at] == _POINT:
        at = _past_digits(data, at + 1)
    if data[at] == _E or data[at] == _CAPITAL_E:
        is_signed = data[at + 1] == _MINUS or data[at + 1] == _PLUS
        at = _past_digits(data, at + 2 if is_signed else at + 1)
    return at


@inlined_kernel
def _past_digits(data: Array, at: int) -> int:
    end = at
    while _ZERO <= data[np.uint64(end)] <= _NINE:
        end += 1
    return end if end > at else len(data) - 1


@inlined_kernel
def _past_word(data: Array, at: int, word: Array) -> int:
    for offset in range(len(word)):
        if data[at + offset] != word[offset]:
            return len(data) - 1
    return at + len(word)


@inlined_kernel
def _past(data: Array, at: int, sign: int) -> int:
    """The offset after a sign that must come next, and after the spaces around it."""
    at = _past_spaces(data, at)
    return _past_spaces(data, at + 1) if data[np.uint64(at)] == sign else len(data) - 1


@inlined_kernel
def _past_spaces(data: Array, at: int) -> int:
    while _IS_SPACE[data[np.uint64(at)]]:
        at += 1
    return at
