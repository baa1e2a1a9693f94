"""A text without what differs between two spellings of it: case, punctuation, Arabic vowel marks, forms of alef."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.store.database import Connection, add_function
from corpus_audit.text.code_points import Array, Texts, code_points, kernel
from corpus_audit.text.letters import LETTER_VARIANTS, TATWEEL

_VOWEL_MARKS = {*map(chr, range(0x64B, 0x653)), "\u0670"}
# Filled as characters are met. An entry's lowest four bytes are the UTF-8 of what the character folds to, the fifth
# their number, and the others these flags. It needs context if NFKC or lower case may change it with its neighbours.
_FOLDS = np.zeros(0x110000, np.int64)
_SIZE_SHIFT, _IS_LEARNT, _IS_SPACE, _NEEDS_CONTEXT = 32, 1 << 40, 1 << 41, 1 << 42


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
    while not (made := _mapped(points, _FOLDS))[0]:
        for point in np.unique(points.units[_FOLDS[points.units] == 0]):
            _learn(chr(point))
    _, content, starts, is_unsure = made
    return pa.Array.from_buffers(
        pa.large_string(), len(texts), [None, *map(pa.py_buffer, (starts, content))]
    ), is_unsure


def _learn(character: str) -> None:
    kind, lower = unicodedata.category(character), character.lower()[0]
    # Marks and Hangul vowels may join the letter before them, and a capital sigma is written otherwise at a word's end.
    may_join = (kind[0] == "M" and character not in {*_VOWEL_MARKS, "\ufe0f"}) or "\u1160" <= character <= "\u11ff"
    needs_context = may_join or character in "Σİ" or not unicodedata.is_normalized("NFKC", character)
    if kind == "Cf" or character in {*_VOWEL_MARKS, TATWEEL}:
        fold = b""
    else:
        fold = b" " if kind[0] == "P" or character.isspace() else LETTER_VARIANTS.get(lower, lower).encode()
    flags = _IS_LEARNT | (_IS_SPACE if fold == b" " else 0) | (_NEEDS_CONTEXT if needs_context else 0)
    _FOLDS[ord(character)] = int.from_bytes(fold, "little") | len(fold) << _SIZE_SHIFT | flags


@kernel
def _mapped(texts: Texts, folds: Array) -> tuple[bool, Array, Array, Array]:
    """Whether every character has been learnt; the texts as UTF-8, with one space between words; and which are unsure.

    Each character is one step with no branch: it writes four bytes, and moves on by as many as count.
    """
    content, starts = np.empty(4 * len(texts.units) + 4, np.uint8), np.zeros(len(texts.starts), np.int64)
    is_unsure, size, in_all = np.zeros(len(texts.starts) - 1, np.bool_), 0, _IS_LEARNT
    for text in range(len(is_unsure)):
        after_space, in_any = True, 0
        for point in texts.units[texts.starts[text] : texts.starts[text + 1]]:
            fold = folds[np.uint32(point)]
            for place in range(4):
                content[np.uint64(size + place)] = fold >> 8 * place & 0xFF
            is_space, own_size = fold & _IS_SPACE != 0, fold >> _SIZE_SHIFT & 7
            size += own_size - (is_space & after_space)
            after_space = is_space | (after_space & (own_size == 0))
            in_all, in_any = in_all & fold, in_any | fold
        size -= after_space and size > starts[text]
        starts[text + 1], is_unsure[text] = size, in_any & _NEEDS_CONTEXT != 0
    return in_all != 0, content[:size], starts, is_unsure
