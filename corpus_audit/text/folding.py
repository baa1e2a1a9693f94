"""A text without what differs between two spellings of it: case, punctuation, Arabic vowel marks, forms of alef."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.store.database import Connection, add_function
from corpus_audit.text.code_points import Array, Texts, code_points, kernel

_UNSEEN, _DELETED, _SPACE = -1, -2, 32
_VOWEL_MARKS = {*map(chr, range(0x64B, 0x653)), "\u0670"}
TATWEEL = "\u0640"
LETTER_VARIANTS = dict(zip("أإآٱىة", "اااايه", strict=True))
# Filled as characters are met: what each folds to, and whether NFKC or lower case may change it with its neighbours.
_FOLDS, _NEEDS_CONTEXT = np.full(0x110000, _UNSEEN, np.int32), np.zeros(0x110000, bool)


def add_folding(database: Connection) -> None:
    """Adds the SQL function `folded`."""
    add_function(
        database, "folded", lambda texts: folded(pa.chunked_array(texts).combine_chunks()), ["varchar"], "varchar"
    )


def folded(texts: pa.Array) -> pa.Array:
    """Where nothing is left of a text, its normalized form. A null is an empty text."""
    keys, is_unsure = _by_character(texts)
    if is_unsure.any():
        prepared = [unicodedata.normalize("NFKC", text).lower() for text in texts.filter(is_unsure).to_pylist()]
        keys = pc.replace_with_mask(keys, is_unsure, _by_character(pa.array(prepared, pa.string()))[0])
    if (is_empty := pc.equal(keys, "")).true_count:
        kept = [
            " ".join(unicodedata.normalize("NFC", text or "").split()) for text in texts.filter(is_empty).to_pylist()
        ]
        keys = pc.replace_with_mask(keys, is_empty, pa.array(kept, keys.type))
    return keys


def _by_character(texts: pa.Array) -> tuple[pa.Array, Array]:
    points = code_points(texts)
    while not (made := _mapped(points, _FOLDS, _NEEDS_CONTEXT))[0]:
        for point in np.unique(points.units[_FOLDS[points.units] == _UNSEEN]):
            _learn(chr(point))
    _, content, starts, is_unsure = made
    return pa.Array.from_buffers(
        pa.large_string(), len(texts), [None, *map(pa.py_buffer, (starts, content))]
    ), is_unsure


def _learn(character: str) -> None:
    kind, lower = unicodedata.category(character), character.lower()[0]
    # Marks and Hangul vowels may join the letter before them, and a capital sigma is written otherwise at a word's end.
    may_join = (kind[0] == "M" and character not in {*_VOWEL_MARKS, "\ufe0f"}) or "\u1160" <= character <= "\u11ff"
    _NEEDS_CONTEXT[ord(character)] = may_join or character in "Σİ" or not unicodedata.is_normalized("NFKC", character)
    if kind == "Cf" or character in {*_VOWEL_MARKS, TATWEEL}:
        _FOLDS[ord(character)] = _DELETED
    else:
        _FOLDS[ord(character)] = (
            _SPACE if kind[0] == "P" or character.isspace() else ord(LETTER_VARIANTS.get(lower, lower))
        )


@kernel
def _mapped(texts: Texts, folds: Array, needs_context: Array) -> tuple[bool, Array, Array, Array]:
    """As UTF-8, with one space between words. It gives up at a character that has not been learnt."""
    content, starts = np.empty(4 * len(texts.units), np.uint8), np.zeros(len(texts.starts), np.int64)
    is_unsure, size = np.zeros(len(texts.starts) - 1, np.bool_), 0
    for text in range(len(is_unsure)):
        after_space, unsure = True, False
        for at in range(texts.starts[text], texts.starts[text + 1]):
            point = folds[texts.units[at]]
            unsure |= needs_context[texts.units[at]]
            if point == _UNSEEN:
                return False, content, starts, is_unsure
            if point == _DELETED or (point == _SPACE and after_space):
                continue
            after_space = point == _SPACE
            if point < 0x80:
                content[size] = point
                size += 1
                continue
            width = 2 if point < 0x800 else 3 if point < 0x10000 else 4
            content[size] = 0xFF00 >> width & 0xFF | point >> 6 * (width - 1)
            for following in range(1, width):
                content[size + following] = 0x80 | point >> 6 * (width - 1 - following) & 0x3F
            size += width
        size -= after_space and size > starts[text]
        starts[text + 1], is_unsure[text] = size, unsure
    return True, content[:size], starts, is_unsure
