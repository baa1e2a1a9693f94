"""Find indexed items inside a stream of longer texts, by their word 8-grams.

An item of 8 folded words or more is contained in a row that has at least 70% of its distinct 8-grams. A shorter item
must equal one of the row's cells. A row that has enough of an item's 8-grams must have one of the item's rarest 30%,
so only those are indexed: a template that all items share then costs nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.code_points import Array, utf8
from corpus_audit.text.containment_kernels import (
    Grams,
    Postings,
    Room,
    fill_distinct_grams,
    mark_rarest_grams,
    search_rows,
)
from corpus_audit.text.folding import folded

_FILTER_BITS_PER_KEY = 32


class Hits(NamedTuple):
    """Pairs of a row of one batch and an item that it contains, in the order of the rows."""

    rows: Array
    items: Array
    percents: Array
    """The share of the item's 8-grams that the row has."""
    first_words: Array
    end_words: Array
    """Where the item stands in the row, counted in folded words across its cells."""


def item_grams(items: pa.Array) -> Grams:
    """Return the hashed 8-grams of each item. A short item has one, for its whole text, and a blank one none."""
    texts = utf8(folded(items))
    grams = Grams(np.empty(len(texts.units) // 2 + len(items), np.uint64), np.zeros(len(items) + 1, np.int64))
    fill_distinct_grams(texts, Room.for_rows(texts, np.arange(len(items) + 1)), grams)
    return Grams(grams.hashes[: grams.starts[-1]].copy(), grams.starts)


def joined_grams(batches: Sequence[Grams]) -> Grams:
    """Return the 8-grams of several batches of items as one. A single batch is not copied."""
    if len(batches) == 1:
        return batches[0]
    sizes = np.concatenate([[0], *(np.diff(batch.starts) for batch in batches)])
    hashes = np.concatenate([np.empty(0, np.uint64), *(batch.hashes for batch in batches)])
    return Grams(hashes, np.cumsum(sizes))


class ContainmentIndex:
    """An index of items. Its memory grows with them, and not with the rows that are searched."""

    def __init__(self, batches: Sequence[Grams]) -> None:
        self._grams = joined_grams(batches)
        hashes = self._grams.hashes
        self.found = np.zeros(len(self._grams.starts) - 1, bool)
        """Which items some row has contained."""
        is_rarest = np.zeros(len(hashes), bool)
        mark_rarest_grams(self._grams, np.zeros(4 * len(hashes) + 1, np.uint8), is_rarest)
        rarest = hashes[is_rarest]
        items = np.searchsorted(self._grams.starts, np.flatnonzero(is_rarest), "right") - 1
        order = np.argsort(rarest)
        keys, starts = np.unique(rarest[order], return_index=True)
        starts = np.append(starts, len(order))
        width = max(6, (len(keys) * _FILTER_BITS_PER_KEY).bit_length() - 1)
        shift, bits = np.uint64(64 - width), np.zeros(1 << (width - 3), np.uint8)
        places = keys >> shift
        np.bitwise_or.at(bits, places >> np.uint64(3), (1 << (places & np.uint64(7))).astype(np.uint8))
        self._postings = Postings(bits, shift, keys, starts, items[order], np.diff(starts))

    def forget_found(self) -> None:
        """Start again, as if no row had been searched."""
        self.found[:] = False
        self._postings.unfound[:] = np.diff(self._postings.starts)

    def search(self, cells: pa.Array, row_starts: Array | None = None) -> Hits:
        """Return at least one hit for each row that contains an item, and the first hit of each item.

        Row `n` is `cells[row_starts[n] : row_starts[n + 1]]`, or one cell if there are no `row_starts`.
        """
        return self.search_folded(folded(cells), row_starts)

    def search_folded(self, cells: pa.Array, row_starts: Array | None = None) -> Hits:
        """The same for cells that have been folded, which other threads can do."""
        starts = np.arange(len(cells) + 1) if row_starts is None else row_starts.astype(np.int64)
        texts, hits = utf8(cells), np.empty((len(starts) + len(self.found), len(Hits._fields)), np.int64)
        count = search_rows(texts, starts, Room.for_rows(texts, starts), self._grams, self._postings, self.found, hits)
        return Hits(*hits[:count].T.copy())


def word_spans(cells: pa.Array, row_starts: Array, hits: Hits) -> tuple[Array, Array, Array]:
    """Return the cell in which each hit begins, and the hit's start and end there in code points.

    These cells are those of the hits' rows alone, one row for each hit.
    """
    pieces = pc.split_pattern(pc.replace_substring_regex(cells.fill_null(""), r"[\t\n\r]", " "), " ")
    cell_starts, tokens = pieces.offsets.to_numpy(), pieces.flatten().cast(pa.string())
    # With a word added, a token of punctuation folds to nothing, as it does within its text.
    words = pc.count_substring(folded(pc.binary_join_element_wise(tokens, "x", " ")), " ").to_numpy()
    words_before = np.concatenate([[0], np.cumsum(words)])
    offsets = np.concatenate([[0], np.cumsum(pc.utf8_length(tokens).to_numpy() + 1)])
    row_words, row_last = words_before[cell_starts[row_starts[:-1]]], cell_starts[row_starts[1:]] - 1
    first = np.minimum(np.searchsorted(words_before, row_words + hits.first_words, "right") - 1, row_last)
    cell = np.searchsorted(cell_starts, first, "right") - 1
    end = np.clip(np.searchsorted(words_before, row_words + hits.end_words), first + 1, cell_starts[cell + 1])
    return cell, offsets[first] - offsets[cell_starts[cell]], offsets[end] - 1 - offsets[cell_starts[cell]]
