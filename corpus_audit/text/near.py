"""Near duplicates: MinHash proposes pairs, and each is verified exactly.

Only the closest earlier row in each split is kept, so a thousand copies of a template give a thousand pairs.
Texts and keys wait in files, which the operating system keeps in memory for as long as there is room.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, Texts, utf8
from corpus_audit.text.grams import SKETCH_WORDS, scan_band, signatures

MISS_CHANCE = 3e-4
"""That a pair exactly at the threshold shares no band. A closer pair is missed far more seldom."""
_MAX_BANDS = 32


class Pairs(NamedTuple):
    rows: Array
    partners: Array
    similarities: Array


class NearIndex:
    def __init__(
        self, batches: Iterable[Sequence[pa.Array]], rows: int, columns: int, threshold: float, scratch: Path
    ) -> None:
        """`batches` gives the folded texts of all rows in order, an array for each column."""
        self.columns, self._threshold = columns, threshold
        self._bands, self._width = banding(threshold)
        hashes = max(self._bands * self._width, 32 * SKETCH_WORDS)
        self._factors = np.random.default_rng(0).integers(2**32, size=hashes, dtype=np.uint32) | np.uint32(1)
        self._sketches, starts = np.empty((rows, SKETCH_WORDS), np.int64), np.zeros(rows * columns + 1, np.int64)
        self._keys = tempfile.TemporaryFile(dir=scratch, buffering=0)  # noqa: SIM115 - It lives as long as the index.
        self.codes = np.empty(rows, np.int64)
        """A hash of each row's texts."""
        self._rows, done = rows, 0
        with tempfile.TemporaryFile(dir=scratch) as file, ThreadPoolExecutor(1) as pool:
            signing: Future[None] | None = None
            for batch in batches:
                texts, count = _row_by_row(batch), len(batch[0])
                starts[done * columns : (done + count) * columns + 1] = texts.starts + file.tell()
                file.write(texts.units.data)
                if signing:
                    signing.result()
                signing, done = pool.submit(self._sign, texts, done), done + count
            if signing:
                signing.result()
            file.write(b" ")  # An empty file cannot be mapped.
            file.flush()
            self.texts = Texts(np.asarray(np.memmap(file, np.uint8, "r")), starts)

    def close(self) -> None:
        self._keys.close()

    def closest(self, active: Array, scopes: Array, split_starts: Array) -> Pairs:
        """For each active row, its closest earlier one of the same scope in each split."""
        shape = self._rows, len(split_starts) - 1
        partners, closeness, tried = np.zeros(shape, np.int32), np.zeros(shape), np.zeros(1 << 20, np.int64)
        texts = (*self.texts, self.columns, int(np.diff(self.texts.starts).max(initial=0)))
        for entries in self._sorted_bands(np.flatnonzero(active), scopes):
            scan_band(entries, texts, self._sketches, scopes, split_starts, self._threshold, partners, closeness, tried)
        found = np.nonzero(partners)
        return Pairs(found[0], partners[found].astype(np.int64) - 1, closeness[found])

    def _sign(self, texts: Texts, first: int) -> None:
        keys, sketches, codes = signatures(*texts, self.columns, self._factors, self._bands, self._width)
        self._sketches[first : first + len(codes)], self.codes[first : first + len(codes)] = sketches, codes
        for band in range(self._bands):
            self._keys.seek(4 * (band * self._rows + first))
            self._keys.write(keys[band].data)

    def _sorted_bands(self, rows: Array, scopes: Array) -> Iterator[Array]:
        """The texts' own hashes are the first band, so that a copy is never missed. The next is sorted meanwhile."""
        apart = scopes[rows] << 32 | rows

        def entries(band: int) -> Array:
            self._keys.seek(4 * max(band, 0) * self._rows)
            keys = self.codes if band < 0 else np.fromfile(self._keys, np.int32, self._rows)
            made: Array = keys[rows].astype(np.int64)
            made <<= 32
            made ^= apart
            made.sort()
            return made

        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(entries, -1)
            for band in range(self._bands):
                ready, coming = coming.result(), pool.submit(entries, band)
                yield ready
            yield coming.result()


def banding(threshold: float) -> tuple[int, int]:
    """How many bands, and how many MinHashes in each: the widest that few enough bands allow."""
    for width in range(16, 0, -1):
        bands = math.ceil(math.log(MISS_CHANCE) / math.log1p(-min(threshold**width, 0.999)))
        if bands <= _MAX_BANDS:
            break
    return bands, width


def _row_by_row(columns: Sequence[pa.Array]) -> Texts:
    if len(columns) == 1:
        return utf8(columns[0])
    order = np.arange(len(columns) * len(columns[0])).reshape(len(columns), -1).T.ravel()
    return utf8(pa.concat_arrays([column.cast(pa.large_string()) for column in columns]).take(order))
