"""The compiled loops behind containment.py: hashing word 8-grams, choosing the rarest, and looking them up."""

from typing import NamedTuple

import numpy as np

from corpus_audit.text.code_points import Array, Texts, kernel

GRAM_WORDS, LEAST_PERCENT = 8, 70
_BASE = 0x9E3779B97F4A7C15
_OLDEST_WEIGHT = pow(_BASE, GRAM_WORDS, 1 << 64)
_MAX_COUNT = 255


class Grams(NamedTuple):
    """The distinct 8-grams of item `n` are `hashes[starts[n] : starts[n + 1]]`."""

    hashes: Array
    starts: Array


class Postings(NamedTuple):
    """The items under `keys[n]` are `items[starts[n] : starts[n + 1]]`, with those not yet found first."""

    bits: Array
    """One bit for each range of hashes that holds a key. Most 8-grams stop here, in the processor's cache."""
    shift: np.uint64
    keys: Array
    starts: Array
    items: Array
    unfound: Array


class Room(NamedTuple):
    """Working space for one row at a time."""

    words: Array
    grams: Array
    places: Array
    """The first and end word of each of `grams`."""
    table: Array
    """A hash table of indices into `grams`."""

    @classmethod
    def for_rows(cls, cells: Texts, row_starts: Array) -> Room:
        """Return enough for the longest row. A word takes at least two bytes, with its space."""
        size = 1 + (np.diff(cells.starts[row_starts]) // 2 + 3 * np.diff(row_starts)).max(initial=0)
        words, grams = np.empty((2, size), np.uint64)
        return cls(words, grams, np.empty((size, 2), np.int64), np.empty(4 * size, np.int64))


@kernel
def _row_grams(cells: Texts, first_cell: int, end_cell: int, room: Room) -> int:
    """Fill in the hash of each 8-gram of a row and its first and end word, and return how many there are.

    8-grams run on from cell to cell. A short cell counts as one, and so do a row's first cells while they are short.
    """
    words, grams, places = room.words, room.grams, room.places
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
def _slot(room: Room, mask: int, gram: np.uint64) -> int:
    """Return the slot of the room's table that holds this 8-gram, or the empty one where it belongs."""
    slot = np.int64(gram >> np.uint64(24)) & mask
    while room.table[slot] >= 0 and room.grams[room.table[slot]] != gram:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _fill_table(room: Room, count: int) -> int:
    """Put the first place of each of the row's 8-grams in the room's table, and return the mask for its slots."""
    mask = 1
    while mask + 1 < 2 * count:
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        room.table[slot] = -1
    for index in range(count - 1, -1, -1):
        room.table[_slot(room, mask, room.grams[index])] = index
    return mask


@kernel
def fill_distinct_grams(items: Texts, room: Room, grams: Grams) -> None:
    """Write each item's distinct 8-grams into `grams`."""
    size = 0
    for item in range(len(items.starts) - 1):
        mask = _fill_table(room, _row_grams(items, item, item + 1, room))
        for slot in range(mask + 1):
            if room.table[slot] >= 0:
                grams.hashes[size] = room.grams[room.table[slot]]
                size += 1
        grams.starts[item + 1] = size


@kernel
def _spare(grams: int) -> int:
    """Return how many of an item's 8-grams a row may lack."""
    return grams * (100 - LEAST_PERCENT) // 100


@kernel
def mark_rarest_grams(grams: Grams, counts: Array, is_rarest: Array) -> None:
    """Mark one 8-gram more of each item than a row may lack. `counts` is a hash table that estimates their rarity."""
    slots = np.uint64(len(counts))
    for gram in grams.hashes:
        counts[gram % slots] = min(counts[gram % slots] + 1, _MAX_COUNT)
    for item in range(len(grams.starts) - 1):
        start, end = grams.starts[item], grams.starts[item + 1]
        wanted, most = min(end - start, _spare(end - start) + 1), 1
        while wanted:
            for at in range(start, end):
                if wanted and not is_rarest[at] and counts[grams.hashes[at] % slots] <= most:
                    is_rarest[at] = True
                    wanted -= 1
            most *= 2


@kernel
def _overlap(items: Grams, item: int, room: Room, mask: int) -> tuple[int, int, int]:
    """Return the percentage of an item's 8-grams in the row, and their first and end word; zeros if too few are."""
    size = items.starts[item + 1] - items.starts[item]
    lacking, first, end = 0, 1 << 62, 0
    for at in range(items.starts[item], items.starts[item + 1]):
        index = room.table[_slot(room, mask, items.hashes[at])]
        if index >= 0:
            first, end = min(first, room.places[index, 0]), max(end, room.places[index, 1])
        else:
            lacking += 1
            if lacking > _spare(size):
                return 0, 0, 0
    return 100 * (size - lacking) // size, first, end


@kernel
def _key_of(postings: Postings, gram: np.uint64) -> int:
    """Return the index of an 8-gram among the keys, or -1."""
    bit = gram >> postings.shift
    if not postings.bits[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1):
        return -1
    low, high = 0, len(postings.keys) - 1
    while low < high:
        middle = (low + high) // 2
        if postings.keys[middle] < gram:
            low = middle + 1
        else:
            high = middle
    return low if postings.keys[low] == gram else -1


@kernel
def search_rows(
    cells: Texts, row_starts: Array, room: Room, items: Grams, postings: Postings, found: Array, hits: Array
) -> int:
    """Write hits into `hits`, as the fields of `Hits`, mark their items in `found`, and return how many there are."""
    tried_in, hit_count = np.zeros(len(found), np.int32), 0
    for row in range(len(row_starts) - 1):
        count, mask, has_hit = _row_grams(cells, row_starts[row], row_starts[row + 1], room), 0, False
        for index in range(count):
            key = _key_of(postings, room.grams[index])
            if key < 0:
                continue
            if not mask:
                mask = _fill_table(room, count)
            at = start = postings.starts[key]
            # Items that were found before matter only until the row has a hit, so equal items are not paired all ways.
            while at < (start + postings.unfound[key] if has_hit else postings.starts[key + 1]):
                item = postings.items[at]
                if tried_in[item] != row + 1 and not (has_hit and found[item]):
                    tried_in[item] = row + 1
                    percent, first, end = _overlap(items, item, room, mask)
                    if percent:
                        hit = hits[hit_count]
                        hit[0], hit[1], hit[2], hit[3], hit[4] = row, item, percent, first, end
                        hit_count += 1
                        found[item] = has_hit = True
                last = start + postings.unfound[key] - 1
                if found[item] and at <= last:
                    postings.items[at], postings.items[last] = postings.items[last], item
                    postings.unfound[key] -= 1
                else:
                    at += 1
    return hit_count
