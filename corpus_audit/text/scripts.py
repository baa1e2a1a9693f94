"""Count the letters of each script in texts, and their words."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex

from corpus_audit.text.code_points import Array, Texts, code_points, kernel

SCRIPT_CODES = {
    "Arabic": "Arab", "Latin": "Latn", "Cyrillic": "Cyrl", "Greek": "Grek", "Hebrew": "Hebr", "Armenian": "Armn",
    "Georgian": "Geor", "Syriac": "Syrc", "Thaana": "Thaa", "Tifinagh": "Tfng", "Nko": "Nkoo", "Ethiopic": "Ethi",
    "Devanagari": "Deva", "Bengali": "Beng", "Gurmukhi": "Guru", "Gujarati": "Gujr", "Oriya": "Orya", "Tamil": "Taml",
    "Telugu": "Telu", "Kannada": "Knda", "Malayalam": "Mlym", "Sinhala": "Sinh", "Mongolian": "Mong", "Hangul": "Hang",
    "Unknown": "Zzzz", "Han": "Hani", "Hiragana": "Hira", "Katakana": "Kana", "Thai": "Thai", "Lao": "Laoo",
    "Khmer": "Khmr", "Myanmar": "Mymr", "Tibetan": "Tibt",
}  # fmt: skip
"""The ISO 15924 code of each script, by its Unicode name. Letters of any other script count as Unknown."""
SCRIPTS = list(SCRIPT_CODES)
ARABIC_SCRIPT, LATIN_SCRIPT = SCRIPTS.index("Arabic"), SCRIPTS.index("Latin")
FIRST_UNSPACED = SCRIPTS.index("Han")
"""The scripts from this one on put no spaces between words."""
SPACE, DIGIT, JOINER, OTHER = range(len(SCRIPTS), len(SCRIPTS) + 4)
"""The kinds of character that are no letter. A joiner is a vowel mark, a tatweel or an invisible format character."""
VOCABULARY_SIZE = 1 << 22
_LAST_TABLED, _MAX_CHARACTERS, _MAX_TAG = 0xFFFF, 4000, 200
_AT, _HASH, _SLASH, _COLON, _LESS, _GREATER = map(ord, "@#/:<>")


class CharacterTable(NamedTuple):
    """By code point, up to U+FFFF, which stands for all later ones."""

    kinds: Array
    """A letter's place in SCRIPTS, or SPACE, DIGIT, JOINER or OTHER."""
    lower: Array
    """The letter in lower case, or a digit's value."""


class Letters(NamedTuple):
    """What each text is written in. Mentions, hashtags, URLs, tags and the rest of a very long text do not count."""

    by_script: Array
    """The letters of each script: a row for each text, and a column for each of SCRIPTS."""
    words: Array
    plain_words: Array
    """The words that do not start with a capital, and so are no names."""
    familiar_words: Array
    """The words that the vocabulary has."""
    word_slots: Array
    """The place in a vocabulary of each word of each text in turn."""


@cache
def character_table() -> CharacterTable:
    characters = np.arange(_LAST_TABLED + 1, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    kinds, lower = np.full(len(characters), OTHER, np.uint8), np.arange(len(characters), dtype=np.int32)
    patterns = {SCRIPTS.index("Unknown"): r"\p{L}"}
    patterns |= {index: rf"[\p{{{name}}}&&[\p{{L}}\p{{M}}]]" for index, name in enumerate(SCRIPTS) if name != "Unknown"}
    patterns |= {SPACE: r"\s", DIGIT: r"\p{Nd}"}
    patterns[JOINER] = r"[\p{Inherited}\p{Cf}\p{Lm}[\p{M}&&[\p{Arabic}\p{Hebrew}]]]"
    for kind, pattern in patterns.items():
        for run in regex.finditer(f"{pattern}+", characters, regex.VERSION1):
            kinds[run.start() : run.end()] = kind
    for capital in regex.finditer(r"\p{Lu}", characters):
        lower[capital.start()] = ord(capital[0].lower()[0])
    for digit in regex.finditer(r"\d", characters):
        lower[digit.start()] = unicodedata.decimal(digit[0], 0)
    return CharacterTable(kinds, lower)


def count_letters(texts: pa.Array, vocabulary: Array | None = None) -> Letters:
    """`vocabulary` is true at the `word_slots` of the words that count as familiar."""
    if vocabulary is None:
        vocabulary = np.zeros(VOCABULARY_SIZE, bool)
    return Letters(*_counted(code_points(texts), character_table(), vocabulary, len(SCRIPTS)))


@kernel
def _counted(
    texts: Texts, table: CharacterTable, vocabulary: Array, scripts: int
) -> tuple[Array, Array, Array, Array, Array]:
    rows = len(texts.starts) - 1
    by_script, counts = np.zeros((rows, scripts), np.int16), np.zeros((3, rows), np.int16)
    slots, slot_count = np.empty(len(texts.units), np.int32), 0
    units, kinds, lower = texts.units, table.kinds, table.lower
    for row in range(rows):
        at, end = texts.starts[row], min(texts.starts[row + 1], texts.starts[row] + _MAX_CHARACTERS)
        while at < end:
            point = min(units[at], _LAST_TABLED)
            if point == _AT or point == _HASH or (point == _COLON and at + 1 < end and units[at + 1] == _SLASH):  # noqa: SIM109
                while at < end and kinds[min(units[at], _LAST_TABLED)] != SPACE:
                    at += 1
                continue
            if point == _LESS:
                closing = at + 1
                while closing < min(end, at + _MAX_TAG) and units[closing] < 128 and units[closing] != _GREATER:
                    closing += 1
                at = closing + 1 if closing < end and units[closing] == _GREATER else at + 1
                continue
            script = kinds[point]
            if script >= scripts:
                at += 1
                continue
            is_plain, code, letters = lower[point] == point, 0, 0
            while at < end:
                point = min(units[at], _LAST_TABLED)
                if kinds[point] == script:
                    code = code * 1_000_003 + lower[point]
                    letters += 1
                elif kinds[point] != JOINER:
                    break
                at += 1
            if at + 1 < end and units[at] == _COLON and units[at + 1] == _SLASH:
                continue  # The scheme of a URL.
            slots[slot_count] = (code ^ code >> 22 ^ code >> 44) & (VOCABULARY_SIZE - 1)
            by_script[row, script] += letters
            counts[0, row] += 1
            counts[1, row] += is_plain
            counts[2, row] += vocabulary[slots[slot_count]]
            slot_count += 1
    return by_script, counts[0], counts[1], counts[2], slots[:slot_count]
