"""Pearson's and Spearman's correlations, equal to SciPy's, alone or with slices and intervals."""

from collections.abc import Sequence

import numpy as np

from corpus_audit.scoring.tallies import Array, Estimate, Scorer, Statistics, Tally

_FEWEST_PAIRS = 3


def ranks(values: Array) -> Array:
    """Return each value's rank from 1. Equal values share the mean of their ranks."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    shared: Array = (np.cumsum(counts) - (counts - 1) / 2)[inverse]
    return shared


def correlation(method: str, one: Array, other: Array) -> float | None:
    """Return the correlation of the pairs with no NaN, or None if they are under three or a side is constant."""
    both = ~(np.isnan(one) | np.isnan(other))
    one, other = one[both], other[both]
    if len(one) < _FEWEST_PAIRS or np.ptp(one) < 1e-9 or np.ptp(other) < 1e-9:
        return None
    if method == "spearman":
        one, other = ranks(one), ranks(other)
    return float(np.corrcoef(one, other)[0, 1])


class CorrelationScorer:
    """Both correlations from the sums that `RankingTally` makes."""

    signatures = {"spearman": "ties:mean-rank|resamples:ranks-kept", "pearson": "of:values"}

    def scores(self, sums: Array) -> dict[str, Array]:
        count = sums[:, 0]
        scores = {}
        for name, moments in zip(self.signatures, np.split(sums[:, 1:], 2, axis=1), strict=True):
            one, other, one_squared, other_squared, product = moments.T / count
            spread = (one_squared - one**2) * (other_squared - other**2)
            has_value = (count >= _FEWEST_PAIRS) & (spread > 1e-12)
            scores[name] = np.where(has_value, np.clip((product - one * other) / np.sqrt(spread), -1, 1), np.nan)
        return scores


class RankingTally(Tally):
    """A tally of pairs of numbers. Ranks depend on the slice, so it keeps the pairs and sums them for each slice."""

    def __init__(self, cells: int, units: int) -> None:
        self._units = units
        self._batches: list[tuple[Array, Array, Array]] = []

    def add(self, cell: Array, unit: Array, statistics: Statistics) -> None:
        self._batches.append((cell, unit, np.asarray(statistics)))

    def estimates(self, scorer: Scorer, cells: Sequence[int] | None = None) -> dict[str, Estimate]:
        cell, unit, pairs = (np.concatenate(column) for column in zip(*self._batches, strict=True))
        if cells is not None:
            is_inside = np.isin(cell, cells)
            unit, pairs = unit[is_inside], pairs[is_inside]
        if not len(unit):
            return {}
        sides = [_standardized(side) for side in (ranks(pairs[:, 0]), ranks(pairs[:, 1]), pairs[:, 0], pairs[:, 1])]
        tally, step = Tally(1, self._units), 1 << 18
        for start in range(0, len(unit), step):
            own, *chunks = (column[start : start + step] for column in (unit, *sides))
            moments = [np.ones(len(own)), *_moments(*chunks[:2]), *_moments(*chunks[2:])]
            tally.add(np.zeros(len(own), np.int64), own, np.column_stack(moments))
        return tally.estimates(scorer)


def _standardized(values: Array) -> Array:
    """Return the values with mean 0 and spread 1, so that sums of their squares lose no precision."""
    if not np.ptp(values):
        return np.zeros(len(values))
    standardized: Array = (values - values.mean()) / values.std()
    return standardized


def _moments(one: Array, other: Array) -> list[Array]:
    return [one, other, one**2, other**2, one * other]
