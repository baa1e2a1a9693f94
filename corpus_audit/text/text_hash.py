"""A hash of a text's bare letters. Texts that are the same at any level, up to folded, have the same hash.

It only screens: texts that share a hash are then compared in full. So it can drop far more than folding does, and
needs no look at a character's neighbours.
"""

import unicodedata
import zlib
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_audit.text.letters import LETTER_VARIANTS, TATWEEL

_BASE, _WORD = 0x9E3779B97F4A7C15, 1 << 64


def text_hashes(columns: list[pa.Array], compiled: bool = True) -> NDArray[np.uint64]:
    """One hash for each row of these columns together. A null is an empty text.

    A few texts are hashed sooner without the compiled loop, which takes a third of a second to load.
    """
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        if compiled:
            from corpus_audit.text.text_hash_kernel import stepped_hashes

            own = stepped_hashes(column, _step)
        else:
            own = np.array([_hash(text or "") for text in column.to_pylist()], np.uint64)
        hashes = hashes * np.uint64(_BASE + 2) + own
    return hashes


def _hash(text: str) -> int:
    code = 0
    for factor, term in map(_step, text):
        code = (code * factor + term) % _WORD
    return code


@cache
def _step(character: str) -> tuple[int, int]:
    """A character multiplies the hash so far by the first number, and adds the second."""
    factor, term = 1, 0
    for letter in _bare_letters(character):
        factor = factor * _BASE % _WORD
        term = (term * _BASE + zlib.crc32(letter.encode())) % _WORD
    return factor, term


def _bare_letters(character: str) -> str:
    letters = ""
    for part in unicodedata.normalize("NFKD", character):
        if _is_kept(part):
            letters += "".join(filter(_is_kept, unicodedata.normalize("NFKD", part.lower().casefold())))
    return "".join(LETTER_VARIANTS.get(letter, letter) for letter in letters)


def _is_kept(character: str) -> bool:
    kind = unicodedata.category(character)
    return not (kind[0] in "MP" or kind == "Cf" or character.isspace() or character == TATWEEL)
