"""Rows of tags as entities, and the tags that a tagging scheme forbids.

A token may have several tags, joined by a space. They are nested entities, and each type is then read on its own.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.scoring.tallies import Array

OUTSIDE = "O"
PLAIN = "plain"
SCHEMES = {"IOB2": "BI", "IOB1": "BI", "BIOES": "BIES", "BILOU": "BILU", "BMES": "BMES"}
"""The letters of each scheme. Of two schemes that fit equally well, the first is taken."""
_INSIDE, _END, _BEGIN, _SINGLE = range(4)
_PLACES = {"I": _INSIDE, "M": _INSIDE, "E": _END, "L": _END, "B": _BEGIN, "S": _SINGLE, "U": _SINGLE}
_LETTER_FIRST = re.compile(r"(?P<letter>[BIMELSU])(?:[-_](?P<type>.+))?")
_LETTER_LAST = re.compile(r"(?P<type>.+)[-_](?P<letter>[BIES])")


class EntityTag(NamedTuple):
    letter: str
    type: str


def entity_tag(tag: str) -> EntityTag | None:
    """Return the letter and the type of a tag such as B-PER or PER-B, or None for any other tag."""
    found = _LETTER_FIRST.fullmatch(tag) or _LETTER_LAST.fullmatch(tag)
    return EntityTag(found["letter"], found["type"] or "") if found else None


class TagRows(NamedTuple):
    """Rows of tags as numbers. Row `n` has the tags `codes[starts[n] : starts[n + 1]]`, which index `names`."""

    codes: Array
    starts: Array
    names: list[str]

    @classmethod
    def of(cls, lists: pa.Array) -> TagRows:
        """Encode lists of tags. A null list is empty, and a null tag is ''."""
        encoded = pc.dictionary_encode(lists.flatten(), null_encoding="encode")
        sizes = lists.value_lengths().fill_null(0).to_numpy()
        names = [" ".join(sorted((name or "").split())) for name in encoded.dictionary.to_pylist()]
        return cls(encoded.indices.to_numpy(), np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]), names)

    def rows_of(self, tokens: Array) -> Array:
        """Return the row of each of these tokens, which are numbered through all the rows."""
        rows: Array = np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))[tokens]
        return rows


class Entities(NamedTuple):
    """Each entity's row, first token, number of tokens and type. `types` index `type_names`."""

    rows: Array
    firsts: Array
    sizes: Array
    types: Array
    type_names: list[str]


class EntityTags:
    """Every tag of some rows that is part of an entity, ordered so that an entity's tags follow each other."""

    def __init__(self, tags: TagRows) -> None:
        by_name = [_entity_tags_of(name) for name in tags.names]
        parts = [part for own in by_name for part in own]
        self._type_names = sorted({tag.type for tag, _ in parts})
        type_numbers = {name: number for number, name in enumerate(self._type_names)}
        counts = np.array([len(own) for own in by_name], np.int32)
        is_nested = counts.max(initial=0) > 1

        self.tokens = np.flatnonzero((counts > 0)[tags.codes])
        codes = tags.codes[self.tokens]
        self._parts = (np.cumsum(counts) - counts)[codes]
        # Entities of one type may lie inside each other. A layer is one type at one depth.
        layers = np.array([type_numbers[tag.type] + depth * len(type_numbers) for tag, depth in parts], np.int32)
        if is_nested:
            repeats = counts[codes]
            within_token = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
            all_parts = np.repeat(self._parts, repeats) + within_token
            order = np.argsort(layers[all_parts], kind="stable")
            self.tokens, self._parts = np.repeat(self.tokens, repeats)[order], all_parts[order]

        self.rows = tags.rows_of(self.tokens)
        self._letters = [tag.letter for tag, _ in parts]
        self._layers = layers[self._parts]
        self._places = np.array([_PLACES[letter] for letter in self._letters], np.int8)[self._parts]
        self._follows = np.zeros(len(self.tokens), bool)
        self._follows[1:] = (np.diff(self.tokens) == 1) & (np.diff(self._layers) == 0) & (np.diff(self.rows) == 0)
        self._is_open = (self._places == _BEGIN) | (self._places == _INSIDE)
        self._wants_start = (self._places == _INSIDE) | (self._places == _END)
        self._continues = self._follows & self._wants_start & np.roll(self._is_open, 1)

    def entities(self) -> Entities:
        """Return the entities as conlleval reads them: a tag that continues no entity starts one."""
        firsts = np.flatnonzero(~self._continues)
        types = self._layers[firsts] % max(len(self._type_names), 1)
        sizes = np.diff(firsts, append=len(self.tokens))
        return Entities(self.rows[firsts], self.tokens[firsts], sizes, types, self._type_names)

    def forbidden(self, scheme: str) -> dict[str, Array]:
        """Return the tokens whose tags the scheme forbids, by what is wrong with them."""
        is_foreign = np.array([letter not in SCHEMES[scheme] for letter in self._letters], bool)[self._parts]
        faults = {f"has a tag that {scheme} does not use": is_foreign}
        if scheme == "IOB1":
            is_needless = (self._places == _BEGIN) & ~self._follows
            faults["has a B tag that follows no entity of its type, which IOB1 forbids"] = is_needless
        else:
            faults[f"continues an entity that has not begun, which {scheme} forbids"] = (
                self._wants_start & ~self._continues
            )
        if len(SCHEMES[scheme]) > 2:
            faults[f"leaves an entity with no end, which {scheme} forbids"] = self._is_open & ~np.roll(
                self._continues, -1
            )
        return {fault: self.tokens[is_wrong] for fault, is_wrong in faults.items()}


def best_scheme(tags: TagRows) -> str:
    """Return the scheme that the fewest tags break, or `PLAIN` if most tags other than O are no entity tags."""
    counts = np.bincount(tags.codes, minlength=len(tags.names))
    in_entities = sum(count for name, count in zip(tags.names, counts, strict=True) if _entity_tags_of(name))
    # A zero or a small o in the place of O is a fault of entity tags, and no sign of plain ones.
    not_outside = sum(count for name, count in zip(tags.names, counts, strict=True) if name not in ("O", "o", "0", ""))
    if 2 * in_entities < not_outside or (not in_entities and OUTSIDE not in tags.names):
        return PLAIN
    found = EntityTags(tags)
    return min(SCHEMES, key=lambda scheme: sum(map(len, found.forbidden(scheme).values())))


def is_known(name: str, scheme: str, allowed: Sequence[str]) -> bool:
    """Return whether a token's tags are well formed and allowed. `allowed` holds types or whole tags, or is empty."""
    if not name:
        return False
    if scheme == PLAIN:
        return not allowed or all(tag in allowed or tag == OUTSIDE for tag in name.split())
    for tag in name.split():
        if tag == OUTSIDE:
            continue
        parsed = entity_tag(tag)
        if not parsed or (allowed and tag not in allowed and parsed.type not in allowed):
            return False
    return True


def _entity_tags_of(name: str) -> list[tuple[EntityTag, int]]:
    """Return a token's entity tags, each with its depth among those of its type. One that goes on is the outer."""
    tags = sorted(filter(None, map(entity_tag, name.split())), key=lambda tag: _PLACES[tag.letter])
    return [(tag, sum(outer.type == tag.type for outer in tags[:index])) for index, tag in enumerate(tags)]
