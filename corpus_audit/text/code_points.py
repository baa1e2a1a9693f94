"""Arrow texts as flat arrays for compiled kernels, and those kernels on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, cast

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_audit.store.database import THREADS

Array = NDArray[Any]
SPACES = np.array([chr(point).isspace() for point in range(0x3002)])
"""By code point. None past the last is whitespace."""
_FEWEST_ROWS_PER_THREAD = 8
_KERNEL_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compiled once, and kept on disk.

    The cache watches only a kernel's own file. So a kernel calls none of another file, but for `point_at`, which
    UTF-8 fixes for good.
    """
    return cast(F, numba.njit(**_KERNEL_OPTIONS)(function))


def inlined_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that makes no array, so that calls between such kernels cost nothing.

    Numba otherwise counts the references to each array at each call, which takes longer than a short function does.
    """
    options: dict[str, Any] = _KERNEL_OPTIONS | {"forceinline": True, "_nrt": False}
    return cast(F, numba.njit(**options)(function))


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


def in_threads[T](work: Callable[[int, int], T], rows: int) -> list[T]:
    """Call `work` with the start and end of each share of the rows."""
    shares = max(1, min(THREADS, rows // _FEWEST_ROWS_PER_THREAD))
    bounds = [rows * share // shares for share in range(shares + 1)]
    with ThreadPoolExecutor(shares) as pool:
        return list(pool.map(work, bounds, bounds[1:]))


@inlined_kernel
def point_at(content: Array, at: int) -> tuple[int, int]:
    """The code point that starts at this offset of valid UTF-8, and the offset of the next."""
    # An unsigned index spares Numba a test for counting from the end.
    lead = content[np.uint64(at)]
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | content[np.uint64(at + 1)] & 0x3F, at + 2
    length = 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> length)
    for offset in range(at + 1, at + length):
        point = point << 6 | content[np.uint64(offset)] & 0x3F
    return point, at + length


@kernel
def _decoded(content: Array, offsets: Array) -> tuple[Array, Array]:
    points, starts = np.empty(len(content), np.int32), np.zeros(len(offsets), np.int64)
    at = count = 0
    for text in range(len(offsets) - 1):
        end = offsets[text + 1]
        while at < end:
            points[np.uint64(count)], at = point_at(content, at)
            count += 1
        starts[text + 1] = count
    return points[:count], starts
