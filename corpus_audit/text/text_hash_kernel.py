"""The compiled loop of `text_hash`, which looks each character's step up in a table."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, code_points, kernel, point_at, utf8

_STEPS = np.zeros((0x110000, 2), np.uint64)
"""Each code point's factor and term. It is filled as characters are met."""


def stepped_hashes(texts: pa.Array, step_of: Callable[[str], tuple[int, int]]) -> Array:
    hashes, is_learnt = _hashed(*utf8(texts), _STEPS)
    if not is_learnt.all():
        others = texts.filter(~is_learnt)
        for point in np.flatnonzero(np.bincount(code_points(others).units)):
            # Another thread takes a character as learnt once it has a factor.
            factor, _STEPS[point, 1] = step_of(chr(point))
            _STEPS[point, 0] = factor
        hashes[~is_learnt], _ = _hashed(*utf8(others), _STEPS)
    return hashes


@kernel
def _hashed(content: Array, offsets: Array, steps: Array) -> tuple[Array, Array]:
    """Each text's hash, and whether all its characters have been learnt. The hash is of no use otherwise."""
    hashes, are_learnt = np.empty(len(offsets) - 1, np.uint64), np.empty(len(offsets) - 1, np.bool_)
    for text in range(len(hashes)):
        at, end, code, is_learnt = offsets[text], offsets[text + 1], np.uint64(0), True
        while at < end:
            point, at = point_at(content, at)
            factor = steps[np.uint64(point), 0]
            is_learnt &= factor != 0
            code = code * factor + steps[np.uint64(point), 1]
        hashes[text], are_learnt[text] = code, is_learnt
    return hashes, are_learnt
