"""What can be compared between a text and its translation without knowing either language."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, Texts, code_points, kernel
from corpus_audit.text.scripts import DIGIT, JOINER, SCRIPTS, SPACE, CharacterTable, character_table

ASKS, HAS_CODE, HAS_LARGE_NUMBER = 1, 2, 4
"""Flags: the text has a question mark; what may start a URL, tag or placeholder; a run of digits worth over 12."""
# About how many Latin letters one character is worth, in tenths.
_WIDTHS = {"Han": 30, "Hiragana": 15, "Katakana": 15, "Hangul": 20, "Ethiopic": 16}
_LENGTH_SLACK = 6
"""Added to each length, since the ratio of two short texts says little."""
_PERCENT, _BRACKET, _SLASH, _STOP, _W = map(ord, "%(/.w")
_STEM_LETTERS, _SMALL_NUMBER = 4, 12

OUTLINE = np.dtype(
    [("length", "f4"), ("numbers", "i4"), ("words", "u8"), ("text", "i4"), ("script", "u1"), ("flags", "u1")]
)
"""A text's log length, a hash of its runs of digits in any order, a bit for each word, a hash of its letters and
digits, its commonest script, and flags. A blank text has a length of 0.
"""


class Pairs(NamedTuple):
    """The OUTLINE of each row's text and of its reference."""

    sources: Array
    targets: Array

    def take(self, rows: Array | slice) -> Pairs:
        return Pairs(self.sources[rows], self.targets[rows])

    def are_filled(self) -> Array:
        filled: Array = (self.sources["length"] > 0) & (self.targets["length"] > 0)
        return filled

    def log_ratios(self) -> Array:
        ratios: Array = self.targets["length"] - self.sources["length"]
        return ratios


def outline(texts: pa.Array) -> Array:
    """The OUTLINE of each text."""
    outlines = np.zeros(len(texts), OUTLINE)
    _outline(code_points(texts), character_table(), *_widths_and_flags(), outlines)
    return outlines


def word_overlap(one: Array, other: Array) -> Array:
    """An estimate of the Jaccard similarity of two texts' words, from the `words` of their outlines."""
    overlap: Array = np.bitwise_count(one & other) / np.maximum(np.bitwise_count(one | other), 1)
    return overlap


@cache
def _widths_and_flags() -> tuple[Array, Array]:
    widths, flags = np.full(len(SCRIPTS) + 4, 10), np.zeros(len(character_table().kinds), np.uint8)
    widths[[SCRIPTS.index(name) for name in _WIDTHS]] = list(_WIDTHS.values())
    widths[[SPACE, JOINER]] = 0
    flags[[ord(mark) for mark in "?؟？"]] = ASKS
    flags[[ord(mark) for mark in "<{@"]] = HAS_CODE
    return widths, flags


@kernel
def _outline(texts: Texts, table: CharacterTable, widths: Array, flags: Array, outlines: Array) -> None:
    units, kinds, lower = texts.units, table.kinds, table.lower
    letters, last = np.zeros(SPACE, np.int64), len(kinds) - 1
    for row in range(len(outlines)):
        width = numbers = number = whole = stem = stem_letters = own_flags = words = previous = 0
        letters[:] = 0
        end = texts.starts[row + 1]
        # One step past the end, as if at a space, closes the last word or number.
        for at in range(texts.starts[row], end + 1):
            point = min(units[at], last) if at < end else 32
            kind = kinds[point]
            if kind == JOINER:
                continue
            width += widths[kind]
            own_flags |= flags[point]
            if previous == _PERCENT:
                starts_code = kind != SPACE and point < 128 and (kind <= DIGIT or point in (_BRACKET, _STOP))
            else:
                starts_code = (previous == _SLASH and point == _SLASH) or (
                    previous == _W and point == _STOP and stem_letters == 3
                )
            if starts_code:
                own_flags |= HAS_CODE
            previous = point
            if kind == DIGIT:
                # The leading 1 keeps zeros apart, and 0 for "no number".
                number = max(number, 1) * 10 + lower[point] if number < 1 << 56 else number % 1_000_003 + lower[point]
            elif number:
                numbers += (number * 0x9E3779B1) ^ (number * number)
                if number > 100 + _SMALL_NUMBER:
                    own_flags |= HAS_LARGE_NUMBER
                number = 0
            if kind < SPACE or kind == DIGIT:
                whole = whole * 1_000_003 + lower[point] + 1
                if kind < SPACE:
                    letters[kind] += 1
                if stem_letters < _STEM_LETTERS:
                    stem = stem * 8191 + lower[point] + 1
                    stem_letters += 1
            elif stem_letters:
                words |= 1 << (stem * 0x2545F4914F6CDD1D >> 58 & 63)
                stem = stem_letters = 0
        found = outlines[row]
        found.length = np.log(width / 10 + _LENGTH_SLACK) if width else 0
        found.numbers, found.words, found.text = numbers, words, whole ^ whole >> 32
        found.script, found.flags = letters.argmax(), own_flags
