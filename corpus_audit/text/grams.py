"""Kernels over the character n-grams of UTF-8 texts: exact Jaccard similarity, MinHash, and the scan of a band."""

import numpy as np

from corpus_audit.text.code_points import Array, kernel

NEAR_GRAM = 5
SKETCH_WORDS = 4
"""A sketch has two bits of each of the first 128 MinHashes."""
_MIXER, _ROLLER = 0x9E3779B97F4A7C15 - 2**64, 0x2545F4914F6CDD1D
# How many earlier rows of a bucket one row is held against, by sketch and then in full; fewer once it has a partner.
_SKETCHED, _VERIFIED, _SKETCHED_AGAIN, _VERIFIED_AGAIN = 1024, 16, 48, 3


@kernel
def _grams(content: Array, start: int, end: int, size: int, codes: Array) -> int:
    """A 64-bit hash of each n-gram. A shorter text is its own only gram."""
    count = 0
    for at in range(start, end):
        if content[at] & 0xC0 == 0x80:
            codes[count - 1] = codes[count - 1] << 8 | content[at]
        else:
            codes[count] = content[at] + 256
            count += 1
    size = min(size, count)
    grams = count - size + 1 if count else 0
    for gram in range(grams):
        code = 0
        for at in range(gram, gram + size):
            code = code * _ROLLER + codes[at]
        codes[gram] = (code ^ code >> 31) * _MIXER
    return grams


@kernel
def _workspace(longest: int) -> tuple[Array, Array, Array]:
    return np.empty(longest + 1, np.int64), np.empty(8 * longest + 8, np.int64), np.empty(8 * longest + 8, np.int8)


@kernel
def _jaccard(content: Array, bounds: tuple[int, int, int, int], size: int, space: tuple[Array, Array, Array]) -> float:
    """Two empty texts are alike."""
    codes, keys, sides = space
    mask = 1
    while mask < 2 * max(bounds[1] - bounds[0], bounds[3] - bounds[2]):
        mask = 2 * mask + 1
    sides[: mask + 1] = 0
    both = either = 0
    for side in range(2):
        for gram in range(_grams(content, bounds[2 * side], bounds[2 * side + 1], size, codes)):
            slot = (codes[gram] >> 35) & mask
            while sides[slot] and keys[slot] != codes[gram]:
                slot = (slot + 1) & mask
            either += sides[slot] == 0
            both += side & (sides[slot] == 1)
            keys[slot] = codes[gram]
            sides[slot] |= side + 1
    return both / either if either else 1.0


@kernel
def similarities(content: Array, starts: Array, left: Array, right: Array, size: int, longest: int) -> Array:
    """The Jaccard similarity of each pair of texts, in their first `longest` bytes."""
    found, space = np.empty(len(left), np.float32), _workspace(longest)
    for pair in range(len(left)):
        one, other = starts[left[pair]], starts[right[pair]]
        ends = min(starts[left[pair] + 1], one + longest), min(starts[right[pair] + 1], other + longest)
        found[pair] = _jaccard(content, (one, ends[0], other, ends[1]), size, space)
    return found


@kernel
def signatures(
    content: Array, starts: Array, columns: int, factors: Array, bands: int, width: int
) -> tuple[Array, Array, Array]:
    """The keys of each row's bands, its sketch, and a hash of it all. Its columns take turns to give a MinHash."""
    rows, hashes = (len(starts) - 1) // columns, len(factors)
    keys, sketches = np.empty((bands, rows), np.int32), np.zeros((rows, SKETCH_WORDS), np.int64)
    longest, wholes = 0, np.zeros(rows, np.int64)
    for text in range(len(starts) - 1):
        longest = max(longest, starts[text + 1] - starts[text])
    codes, least, taken = np.empty(longest + 1, np.int64), np.empty(hashes, np.uint32), np.empty(hashes, np.int64)
    for row in range(rows):
        for column in range(columns):
            text = row * columns + column
            least[:] = 0xFFFFFFFF
            for gram in range(_grams(content, starts[text], starts[text + 1], NEAR_GRAM, codes)):
                code = np.uint32(codes[gram] >> 32)
                wholes[row] = (wholes[row] ^ wholes[row] >> 31) * _MIXER + codes[gram] + column
                for index in range(hashes):
                    least[index] = min(least[index], np.uint32(code * factors[index]))
            for index in range(column, hashes, columns):
                taken[index] = least[index]
        for band in range(bands):
            key = 0
            for index in range(band * width, (band + 1) * width):
                key = (key + taken[index]) * _ROLLER
            keys[band, row] = key >> 32
        for index in range(32 * SKETCH_WORDS):
            sketches[row, index >> 5] = sketches[row, index >> 5] << 2 | (taken[index] * _MIXER >> 62) & 3
    return keys, sketches, wholes


@kernel
def _differing(sketches: Array, one: int, other: int) -> int:
    count = 0
    for word in range(SKETCH_WORDS):
        bits = sketches[one, word] ^ sketches[other, word]
        bits = (bits | bits >> 1) & 0x5555555555555555
        bits = (bits + (bits >> 2)) & 0x3333333333333333
        count += ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56
    return count


@kernel
def _most_differing(similarity: float) -> float:
    """Of a sketch's places, the most that differ between two texts this alike, but for once in 100,000 times."""
    chance = 0.75 * (1 - similarity)
    return float(32 * SKETCH_WORDS * chance + 4.5 * np.sqrt(32 * SKETCH_WORDS * chance * (1 - chance)) + 1)


@kernel
def scan_band(
    entries: Array,
    texts: tuple[Array, Array, int, int],
    sketches: Array,
    scopes: Array,
    split_starts: Array,
    threshold: float,
    partners: Array,
    closeness: Array,
    tried: Array,
) -> None:
    """Look for each row's closest earlier row in each split, among those with its key.

    An entry is a key above a row's number, and they are sorted. `partners`, which counts from 1, and `closeness`
    hold the best so far, by row and split. `tried` remembers some pairs, to save verifying them again.
    """
    content, starts, columns, longest = texts
    space, candidates = _workspace(longest), np.empty(_SKETCHED, np.int64)
    # Where each split begins in the bucket.
    segments, splits = np.zeros(len(split_starts), np.int64), np.zeros(len(split_starts), np.int64)
    last = 0
    for at in range(1, len(entries)):
        if entries[at] >> 32 != entries[at - 1] >> 32:
            continue
        for entry in range(at - (at == 1 or entries[at - 2] >> 32 != entries[at] >> 32), at + 1):
            split = 0
            while entries[entry] & 0xFFFFFFFF >= split_starts[split + 1]:
                split += 1
            if entry < at or split != splits[last]:
                last = 0 if entry < at else last + 1
                segments[last], splits[last] = entry, split
        row = entries[at] & 0xFFFFFFFF
        for segment in range(last + 1):
            split, end, count = splits[segment], at if segment == last else segments[segment + 1], 0
            has_partner = partners[row, split] > 0
            limit = _most_differing(max(threshold, closeness[row, split]))
            for entry in range(max(segments[segment], end - (_SKETCHED_AGAIN if has_partner else _SKETCHED)), end):
                other = entries[entry] & 0xFFFFFFFF
                differing = _differing(sketches, row, other)
                if differing <= limit and other + 1 != partners[row, split] and scopes[other] == scopes[row]:
                    candidates[count] = differing << 32 | other
                    count += 1
            for rank in range(min(count, _VERIFIED)):
                if rank >= _VERIFIED_AGAIN and count > _VERIFIED and partners[row, split]:
                    break
                for later in range(rank + 1, count):
                    if candidates[later] < candidates[rank]:
                        candidates[later], candidates[rank] = candidates[rank], candidates[later]
                other = candidates[rank] & 0xFFFFFFFF
                slot = ((row << 32 | other) * _MIXER >> 36) & (len(tried) - 1)
                if tried[slot] == row << 32 | other:
                    continue
                tried[slot], similarity = row << 32 | other, 1.0
                for column in range(columns):
                    one, two = row * columns + column, other * columns + column
                    bounds = starts[one], starts[one + 1], starts[two], starts[two + 1]
                    similarity = min(similarity, _jaccard(content, bounds, NEAR_GRAM, space))
                best = closeness[row, split]
                if similarity >= threshold and (
                    similarity > best or (similarity == best and other < partners[row, split])
                ):
                    partners[row, split], closeness[row, split] = other + 1, similarity
