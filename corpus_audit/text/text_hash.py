"""A hash of a text's bare letters. Texts that are the same at any level, up to folded, have the same hash.

It only screens: texts that share a hash are then compared in full. So it can drop far more than folding does, and
needs no look at a character's neighbours.
"""

import unicodedata
import zlib

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, code_points, kernel, utf8
from corpus_audit.text.folding import LETTER_VARIANTS, TATWEEL

_BASE, _WORD = 0x9E3779B97F4A7C15, 1 << 64
# Filled as characters are met. Each multiplies the hash so far by its first number, and adds its second.
_STEPS = np.zeros((0x110000, 2), np.uint64)
_PAYLOAD = np.repeat(np.array([0x7F, 0x3F, 0x1F, 0x0F, 0x07], np.uint8), [128, 64, 32, 16, 16])
"""By a byte of UTF-8, its bits that belong to the code point."""


def text_hashes(columns: list[pa.Array]) -> Array:
    """One hash for each row of these columns together. A null is an empty text."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        content, starts = utf8(column)
        while not (made := _hashed(content, starts, _STEPS))[0]:
            points = np.flatnonzero(np.bincount(code_points(column).units))
            for point in points[_STEPS[points, 0] == 0]:
                _learn(int(point))
        hashes = hashes * np.uint64(_BASE + 2) + made[1]
    return hashes


def _bare_letters(character: str) -> str:
    letters = ""
    for part in unicodedata.normalize("NFKD", character):
        if _is_kept(part):
            letters += "".join(filter(_is_kept, unicodedata.normalize("NFKD", part.lower().casefold())))
    return "".join(LETTER_VARIANTS.get(letter, letter) for letter in letters)


def _is_kept(character: str) -> bool:
    kind = unicodedata.category(character)
    return not (kind[0] in "MP" or kind == "Cf" or character.isspace() or character == TATWEEL)


def _learn(point: int) -> None:
    factor, term = 1, 0
    for letter in _bare_letters(chr(point)):
        factor = factor * _BASE % _WORD
        term = (term * _BASE + zlib.crc32(letter.encode())) % _WORD
    # Another thread takes a character as learnt once it has a factor.
    _STEPS[point, 1] = term
    _STEPS[point, 0] = factor


@kernel
def _hashed(content: Array, starts: Array, steps: Array) -> tuple[bool, Array]:
    """Whether every character has been learnt, and the hashes, which are of no use otherwise.

    Each byte is one step with no branch, since a processor cannot foresee where a space follows an Arabic letter.
    """
    hashes, is_learnt = np.zeros(len(starts) - 1, np.uint64), True
    points = np.zeros(np.max(np.diff(starts)) + 1 if len(hashes) else 0, np.uint32)
    for text in range(len(hashes)):
        count, point = np.uint64(0), np.uint32(0)
        for byte in content[starts[text] : starts[text + 1]]:
            continues = byte & 0xC0 == 0x80
            point = np.uint32((point << 6) * continues | byte & _PAYLOAD[byte])
            count += np.uint64(not continues)
            points[count] = point
        code = np.uint64(0)
        for point in points[1 : np.int64(count) + 1]:
            is_learnt &= steps[point, 0] != 0
            code = code * steps[point, 0] + steps[point, 1]
        hashes[text] = code
    return is_learnt, hashes
