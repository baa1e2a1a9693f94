"""Statistics for each row, then sums: the one path from any metric to its slices and intervals.

The bootstrap draws rows. Past a thousand rows it draws a thousand random heaps of them, which has the same spread
and takes no more memory however many rows there are.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
type Statistics = Array | sparse.csr_array
"""A row for each row of data."""
RESAMPLES, HEAPS, SEED = 1000, 1000, 12345


class Scorer(Protocol):
    """What turns summed statistics into metrics."""

    @property
    def signatures(self) -> Mapping[str, str]:
        """How each metric is made, by its name."""

    def scores(self, sums: Array) -> dict[str, Array]:
        """Return each metric for each row of sums, with NaN where it has no value."""


class Estimate(NamedTuple):
    """A metric's value, and its value in each bootstrap resample."""

    value: float
    resamples: Array

    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """Return the 95% interval, or two Nones if no resample has a value."""
        valued = self.resamples[~np.isnan(self.resamples)]
        if not len(valued):
            return None, None
        low, high = np.percentile(valued, [2.5, 97.5])
        return float(low), float(high)


class Tally:
    """Summed statistics by cell and heap. A cell is a group of rows, such as a dialect's, and a slice is some cells."""

    def __init__(self, cells: int, units: int) -> None:
        self._cells, self._heaps, self._is_heaped = cells, max(1, min(units, HEAPS)), units > HEAPS
        self._sums: Any = None
        self._rows = np.zeros(cells * self._heaps)

    def add(self, cell: Array, unit: Array, statistics: Statistics) -> None:
        """Add rows. `unit` numbers what the bootstrap draws, so tallies with the same units are paired."""
        heap = _mixed(unit) % self._heaps if self._is_heaped else unit
        slots, count = cell.astype(np.int64) * self._heaps + heap, len(unit)
        gather = sparse.csc_array((np.ones(count), slots, np.arange(count + 1)), (len(self._rows), count))
        sums = sparse.csr_array(gather @ statistics)
        self._sums = sums if self._sums is None else self._sums + sums
        self._rows += np.bincount(slots, minlength=len(self._rows))

    def estimates(self, scorer: Scorer, cells: Sequence[int] | None = None) -> dict[str, Estimate]:
        """Return the estimate of each metric that has a value in these cells, or in all of them."""
        chosen = range(self._cells) if cells is None else cells
        slots = (np.array(chosen, np.int64)[:, None] * self._heaps + np.arange(self._heaps)).ravel()
        if not self._rows[slots].any():
            return {}
        fold = sparse.csr_array((np.ones(len(slots)), (slots % self._heaps, slots)), (self._heaps, len(self._rows)))
        draws, sums = _draws(self._heaps), fold @ self._sums
        is_thin = sums.nnz * 20 < self._heaps * sums.shape[1]
        with np.errstate(all="ignore"):
            scores = scorer.scores(draws @ (sums if is_thin else sums.toarray()))
        has_rows = draws[1:] @ (fold @ self._rows) > 0
        return {
            metric: Estimate(float(values[0]), np.where(has_rows, values[1:], np.nan))
            for metric, values in scores.items()
            if not np.isnan(values[0])
        }


def f1(hits: Array, predicted: Array, gold: Array) -> Array:
    """Return F1 as a percent, and 0 where there is nothing on either side, as scikit-learn does."""
    score: Array = 200 * hits / np.maximum(predicted + gold, 1)
    return score


def _mixed(numbers: Array) -> Array:
    """Return a seeded hash of each number."""
    mixed = numbers.astype(np.uint64) + np.uint64(SEED)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return (mixed >> np.uint64(1)).astype(np.int64)


@lru_cache(2)
def _draws(heaps: int) -> Array:
    """Return how often each resample takes each heap. The first row takes each once: it is the data itself."""
    taken = np.random.default_rng(SEED).integers(heaps, size=(RESAMPLES, heaps)) + heaps * np.arange(RESAMPLES)[:, None]
    return np.vstack([np.ones(heaps), np.bincount(taken.ravel(), minlength=taken.size).reshape(RESAMPLES, heaps)])
