"""The compiled loop of `text_hash`, which looks each character's step up in a table."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, code_points, kernel

_STEPS = np.zeros((0x110000, 2), np.uint64)
"""Each code point's factor and term. It is filled as characters are met."""
_CACHED_TEXTS = 4096
"""The code points of so many tweets stay in the processor's cache."""


def stepped_hashes(texts: pa.Array, step_of: Callable[[str], tuple[int, int]]) -> Array:
    hashes = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _CACHED_TEXTS):
        points = code_points(texts[start : start + _CACHED_TEXTS])
        while not (made := _hashed(*points, _STEPS))[0]:
            for point in np.unique(points.units[_STEPS[points.units, 0] == 0]):
                # Another thread takes a character as learnt once it has a factor.
                factor, _STEPS[point, 1] = step_of(chr(point))
                _STEPS[point, 0] = factor
        hashes[start : start + _CACHED_TEXTS] = made[1]
    return hashes


@kernel
def _hashed(points: Array, starts: Array, steps: Array) -> tuple[bool, Array]:
    """Whether every character has been learnt, and the hashes, which are of no use otherwise."""
    hashes, is_learnt = np.zeros(len(starts) - 1, np.uint64), True
    for text in range(len(hashes)):
        code = np.uint64(0)
        for point in points[starts[text] : starts[text + 1]]:
            factor = steps[np.uint32(point), 0]
            is_learnt &= factor != 0
            code = code * factor + steps[np.uint32(point), 1]
        hashes[text] = code
    return is_learnt, hashes
