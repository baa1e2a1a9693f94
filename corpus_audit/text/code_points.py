"""Arrow texts as flat arrays for compiled kernels, and those kernels on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_audit.store.database import THREADS

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]
SPACES = np.array([chr(point).isspace() for point in range(0x3002)])
"""By code point. None past the last is whitespace."""
_FEWEST_ROWS_PER_THREAD = 8


def kernel(function: F) -> F:
    """Compiled once, and kept on disk. A kernel calls only those of its own file, since the cache watches no other."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


class Texts(NamedTuple):
    """Text `n` is `units[starts[n] : starts[n + 1]]`."""

    units: Array
    starts: Array


def utf8(texts: pa.Array) -> Texts:
    """A null is an empty text."""
    texts = texts.fill_null("").cast(pa.large_string())
    _, offsets, content = texts.buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    units = np.frombuffer(content or b"", np.uint8)[starts[0] : starts[-1]]
    units.flags.writeable = False
    return Texts(units, starts - starts[0])


def code_points(texts: pa.Array) -> Texts:
    return Texts(*_decoded(*utf8(texts)))


def is_space(points: Array) -> Array:
    return SPACES.take(points, mode="clip")


def in_threads(work: Callable[[int, int], T], rows: int) -> list[T]:
    """Call `work` with the start and end of each share of the rows."""
    shares = max(1, min(THREADS, rows // _FEWEST_ROWS_PER_THREAD))
    bounds = [rows * share // shares for share in range(shares + 1)]
    with ThreadPoolExecutor(shares) as pool:
        return list(pool.map(work, bounds, bounds[1:]))


@kernel
def _decoded(content: Array, offsets: Array) -> tuple[Array, Array]:
    points, starts = np.empty(len(content), np.int32), np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        at = offsets[text]
        while at < offsets[text + 1]:
            point = np.int64(content[at])
            if point < 0x80:
                at += 1
            elif point < 0xE0:
                point = (point & 0x1F) << 6 | content[at + 1] & 0x3F
                at += 2
            else:
                size = 3 if point < 0xF0 else 4
                point &= 0x7F >> size
                for following in range(1, size):
                    point = point << 6 | content[at + following] & 0x3F
                at += size
            points[count] = point
            count += 1
        starts[text + 1] = count
    return points[:count], starts
