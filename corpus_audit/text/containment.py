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

from corpus_audit.text.code_points import Array, Texts, kernel, utf8
from corpus_audit.text.folding import folded

GRAM_WORDS, LEAST_PERCENT = 8, 70
_BASE = 0x9E3779B97F4A7C15
_OLDEST_WEIGHT = pow(_BASE, GRAM_WORDS, 1 << 64)
_FILTER_BITS_PER_KEY = 32


class Grams(NamedTuple):
    """The distinct 8-grams of item `n` are `hashes[starts[n] : starts[n + 1]]`."""

    hashes: Array
    starts: Array


class Hits(NamedTuple):
    """Pairs of a row of one batch and an item that it contains, in the order of the rows."""

    rows: Array
    items: Array
    percents: Array
    """The share of the item's 8-grams that the row has."""
    first_words: Array
    end_words: Array
    """Where the item stands in the row, counted in folded words across its cells."""


class _Postings(NamedTuple):
    """The items under `keys[n]` are `items[starts[n] : starts[n + 1]]`, with those not yet found first."""

    bits: Array
    """One bit for each range of hashes that holds a key. Most 8-grams stop here, in the processor's cache."""
    shift: np.uint64
    keys: Array
    starts: Array
    items: Array
    unfound: Array


def item_grams(items: pa.Array) -> Grams:
    """Return the hashed 8-grams of each item. A short item has one, for its whole text, and a blank one none."""
    return Grams(*_distinct_grams(utf8(folded(items))))


class ContainmentIndex:
    """An index of items. Its memory grows with them, and not with the rows that are searched."""

    def __init__(self, batches: Sequence[Grams]) -> None:
        sizes = np.concatenate([[0], *(np.diff(batch.starts) for batch in batches)])
        hashes = np.concatenate([np.empty(0, np.uint64), *(batch.hashes for batch in batches)])
        self._grams = Grams(hashes, np.cumsum(sizes))
        self.found = np.zeros(len(sizes) - 1, bool)
        """Which items some row has contained."""
        rarest, items = _rarest_grams(self._grams)
        order = np.argsort(rarest, kind="stable")
        keys, starts = np.unique(rarest[order], return_index=True)
        starts = np.append(starts, len(order))
        width = max(6, (len(keys) * _FILTER_BITS_PER_KEY).bit_length() - 1)
        shift, bits = np.uint64(64 - width), np.zeros(1 << (width - 3), np.uint8)
        places = keys >> shift
        np.bitwise_or.at(bits, places >> np.uint64(3), (1 << (places & np.uint64(7))).astype(np.uint8))
        self._postings = _Postings(bits, shift, keys, starts, items[order], np.diff(starts))

    def forget_found(self) -> None:
        """Start again, as if no row had been searched."""
        self.found[:] = False
        self._postings.unfound[:] = np.diff(self._postings.starts)

    def search(self, cells: pa.Array, row_starts: Array | None = None) -> Hits:
        """Return at least one hit for each row that contains an item, and the first hit of each item.

        Row `n` is `cells[row_starts[n] : row_starts[n + 1]]`, or one cell if there are no `row_starts`.
        """
        starts = np.arange(len(cells) + 1) if row_starts is None else row_starts.astype(np.int64)
        hits = _search(utf8(folded(cells)), starts, self._grams, self._postings, self.found)
        return Hits(*np.array(hits, np.int64).reshape(-1, len(Hits._fields)).T.copy())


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


@kernel
def _row_grams(cells: Texts, first_cell: int, end_cell: int, words: Array, grams: Array, places: Array) -> int:
    """Fill in the hash of each 8-gram of a row and its first and end word, and return how many there are.

    8-grams run on from cell to cell. A short cell counts as one, and so do a row's first cells while they are short.
    """
    count, word_count, window = 0, 0, np.uint64(0)
    for cell in range(first_cell, end_cell):
        at, end = cells.starts[cell], cells.starts[cell + 1]
        first_word, whole = word_count, np.uint64(0)
        while at < end:
            word = np.uint64(0xCBF29CE484222325)
            while at < end and cells.units[np.uint64(at)] != ord(" "):
                word = (word ^ np.uint64(cells.units[np.uint64(at)])) * np.uint64(0x100000001B3)
                at += 1
            at += 1
            word = (word ^ word >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
            word ^= word >> np.uint64(32)
            words[word_count] = word
            word_count += 1
            whole, window = whole * np.uint64(_BASE) + word, window * np.uint64(_BASE) + word
            if word_count > GRAM_WORDS:
                window -= words[word_count - GRAM_WORDS - 1] * np.uint64(_OLDEST_WEIGHT)
            if word_count >= GRAM_WORDS:
                grams[count], places[count, 0], places[count, 1] = window, word_count - GRAM_WORDS, word_count
                count += 1
        if 0 < word_count - first_word < GRAM_WORDS:
            grams[count], places[count, 0], places[count, 1] = whole, first_word, word_count
            count += 1
            if first_word and word_count < GRAM_WORDS:
                grams[count], places[count, 0], places[count, 1] = window, 0, word_count
                count += 1
    return count


@kernel
def _buffers(cells: Texts, row_starts: Array) -> tuple[Array, Array, Array]:
    """Return room for the words, 8-grams and places of the longest row."""
    size = 1
    for row in range(len(row_starts) - 1):
        first, end = row_starts[row], row_starts[row + 1]
        size = max(size, (cells.starts[end] - cells.starts[first]) // 2 + 3 * (end - first))
    return np.empty(size, np.uint64), np.empty(size, np.uint64), np.empty((size, 2), np.int64)


@kernel
def _distinct_grams(items: Texts) -> tuple[Array, Array]:
    count = len(items.starts) - 1
    words, grams, places = _buffers(items, np.arange(count + 1))
    hashes, starts = np.empty(len(items.units) // 2 + count, np.uint64), np.zeros(count + 1, np.int64)
    size = 0
    for item in range(count):
        own = grams[: _row_grams(items, item, item + 1, words, grams, places)]
        own.sort()
        for index in range(len(own)):
            if index == 0 or own[index] != own[index - 1]:
                hashes[size] = own[index]
                size += 1
        starts[item + 1] = size
    return hashes[:size].copy(), starts


@kernel
def _spare(grams: int) -> int:
    """Return how many of an item's 8-grams a row may lack."""
    return grams * (100 - LEAST_PERCENT) // 100


@kernel
def _rarest_grams(grams: Grams) -> tuple[Array, Array]:
    """Return one 8-gram more of each item than a row may lack, and its item. Rarity is estimated in a hash table."""
    slots = np.uint64(2 * len(grams.hashes) + 1)
    counts = np.zeros(slots, np.uint16)
    for gram in grams.hashes:
        counts[gram % slots] = min(counts[gram % slots] + 1, 0xFFFF)
    most = _spare(len(grams.hashes)) + len(grams.starts)
    rarest, items, size = np.empty(most, np.uint64), np.empty(most, np.int64), 0
    for item in range(len(grams.starts) - 1):
        own = grams.hashes[grams.starts[item] : grams.starts[item + 1]]
        for index in np.argsort(counts[own % slots])[: _spare(len(own)) + 1]:
            rarest[size], items[size] = own[index], item
            size += 1
    return rarest[:size], items[:size]


@kernel
def _overlap(own: Array, sorted_grams: Array, order: Array, places: Array) -> tuple[int, int, int]:
    """Return the percentage of an item's 8-grams in a row, and their first and end word; zeros if too few are."""
    lacking, first, end = 0, 1 << 62, 0
    for gram in own:
        at = np.searchsorted(sorted_grams, gram)
        if at < len(sorted_grams) and sorted_grams[at] == gram:
            first, end = min(first, places[order[at], 0]), max(end, places[order[at], 1])
        else:
            lacking += 1
            if lacking > _spare(len(own)):
                return 0, 0, 0
    return 100 * (len(own) - lacking) // len(own), first, end


@kernel
def _search(
    cells: Texts, row_starts: Array, items: Grams, postings: _Postings, found: Array
) -> list[tuple[int, int, int, int, int]]:
    words, grams, places = _buffers(cells, row_starts)
    keys, tried_in = np.empty(len(grams), np.int64), np.full(len(found), -1, np.int32)
    hits = []
    for row in range(len(row_starts) - 1):
        count, key_count = _row_grams(cells, row_starts[row], row_starts[row + 1], words, grams, places), 0
        for gram in grams[:count]:
            bit = gram >> postings.shift
            if postings.bits[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1):
                key = np.searchsorted(postings.keys, gram)
                if key < len(postings.keys) and postings.keys[key] == gram:
                    keys[key_count] = key
                    key_count += 1
        if not key_count:
            continue
        order = np.argsort(grams[:count], kind="mergesort")
        sorted_grams, has_hit = grams[order], False
        for key in keys[:key_count]:
            start = postings.starts[key]
            at = start
            # Items that were found before matter only until the row has a hit, so equal items are not paired all ways.
            while at < (start + postings.unfound[key] if has_hit else postings.starts[key + 1]):
                item = postings.items[at]
                if tried_in[item] != row and not (has_hit and found[item]):
                    tried_in[item] = row
                    own = items.hashes[items.starts[item] : items.starts[item + 1]]
                    percent, first, end = _overlap(own, sorted_grams, order, places)
                    if percent:
                        hits.append((row, item, percent, first, end))
                        found[item] = has_hit = True
                last = start + postings.unfound[key] - 1
                if found[item] and at <= last:
                    postings.items[at], postings.items[last] = postings.items[last], item
                    postings.unfound[key] -= 1
                else:
                    at += 1
    return hits
