"""Find the words and affixes of marks.toml in texts."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.code_points import Array
from corpus_audit.text.dialects.tags import areas
from corpus_audit.text.folding import folded
from corpus_audit.text.patterns import matches

_NOT_OF_A_WORD = "[^ء-ي\u0671-\u06d3]"
_VOWEL_MARKS = "[\u064b-\u0652\u0640]"


class Marks(NamedTuple):
    """What was found in a batch of texts. The first three arrays have an item for each text."""

    words: Array
    """How many Arabic words it has."""
    standard: Array
    """How many of them are typical of Standard Arabic."""
    marked: Array
    """How many of them are marks of a dialect."""
    rows: Array
    """For each mark, the text that it is in."""
    forms: pa.Array
    """For each mark, its word."""
    areas: Array
    """For each mark, the areas that use it, as `area_bits` gives them."""


class _MarkList(NamedTuple):
    patterns: list[tuple[int, str]]
    any_mark: str
    look_alikes: pa.Array
    standard: pa.Array


def area_bits(names: frozenset[str] | list[str]) -> int:
    """A set of areas as an integer, with a bit for each."""
    return sum(1 << index for index, name in enumerate(areas()) if name in names)


def find_marks(texts: pa.Array) -> Marks:
    """The marks of dialects and of Standard Arabic in each text. Each distinct word is looked up once."""
    known = _mark_list()
    tokens = pc.utf8_split_whitespace(texts.fill_null(""))
    rows, encoded = pc.list_parent_indices(tokens).to_numpy(), pc.dictionary_encode(pc.list_flatten(tokens))
    written = pc.replace_substring_regex(
        encoded.dictionary, f"^{_NOT_OF_A_WORD}+|{_NOT_OF_A_WORD}+$|{_VOWEL_MARKS}", ""
    )
    plain, indices = folded(written), encoded.indices.to_numpy()

    is_candidate = pc.and_not(pc.match_substring_regex(plain, known.any_mark), pc.is_in(written, known.look_alikes))
    candidates = np.flatnonzero(_as_numpy(is_candidate))
    bits, forms = np.zeros(len(plain), np.int32), plain.take(candidates)
    for own_bits, pattern in known.patterns:
        bits[candidates[matches(forms, pattern)]] |= own_bits

    def count(is_counted: Array) -> Array:
        return np.bincount(rows[is_counted[indices]], minlength=len(texts))

    found = np.flatnonzero((bits > 0)[indices])
    return Marks(
        words=count(_as_numpy(pc.not_equal(written, ""))),
        standard=count(_as_numpy(pc.is_in(plain, known.standard))),
        marked=count(bits > 0),
        rows=rows[found],
        forms=written.take(indices[found]),
        areas=bits[indices[found]],
    )


def marks_by_word(text: str) -> tuple[list[tuple[int, int]], Marks]:
    """The start and end of each word of one text, and their marks as if each were a text."""
    words = list(re.finditer(r"\S+", text))
    return [word.span() for word in words], find_marks(pa.array([word[0] for word in words], pa.string()))


def _as_numpy(flags: pa.Array) -> Array:
    values: Array = flags.to_numpy(zero_copy_only=False)
    return values


@cache
def _mark_list() -> _MarkList:
    settings = tomllib.loads(Path(__file__).with_name("marks.toml").read_text(encoding="utf-8"))
    parts = {name: f"(?:{'|'.join(items.split())})" for name, items in settings["parts"].items()}
    patterns = []
    for entry in settings["marks"]:
        names = list(areas()) if entry["areas"] == "all" else entry["areas"].split()
        if unknown := set(names) - set(areas()):
            raise ValueError(f"marks.toml names areas that tags.toml lacks: {', '.join(sorted(unknown))}")
        words = folded(pa.array(entry.get("words", "").split(), pa.string())).to_pylist()
        forms = [re.sub(r"\{([a-z_]+)\}", lambda name: parts[name[1]], form) for form in entry.get("forms", [])]
        patterns.append((area_bits(names), "|".join([*words, *forms])))
    standard = settings["standard"].split()
    return _MarkList(
        patterns=[(bits, f"^و?(?:{pattern})$") for bits, pattern in patterns],
        any_mark=f"^و?(?:{'|'.join(pattern for _, pattern in patterns)})$",
        look_alikes=pa.array(settings["look_alikes"].split()),
        standard=folded(pa.array([*standard, *(f"و{word}" for word in standard)])),
    )
