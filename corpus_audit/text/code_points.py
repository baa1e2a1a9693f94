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
_PAYLOAD = np.repeat(np.array([0x7F, 0x3F, 0x1F, 0x0F, 0x07], np.uint8), [128, 64, 32, 16, 16])
"""By a byte of UTF-8, its bits that belong to the code point."""


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compiled once, and kept on disk. A kernel calls only those of its own file, since the cache watches no other."""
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


@kernel
def _decoded(content: Array, offsets: Array) -> tuple[Array, Array]:
    """Each byte is one step with no branch, since a processor cannot foresee where a space follows an Arabic letter."""
    points, starts = np.empty(len(content) + 1, np.int32), np.zeros(len(offsets), np.int64)
    count, point = np.uint64(0), np.uint32(0)
    for text in range(len(offsets) - 1):
        for byte in content[offsets[text] : offsets[text + 1]]:
            continues = byte & 0xC0 == 0x80
            point = np.uint32((point << 6) * continues | byte & _PAYLOAD[byte])
            count += np.uint64(not continues)
            points[count] = point
        starts[text + 1] = count
    return points[1 : np.int64(count) + 1], starts
