"""Agreement between raters on labels or scores: Krippendorff's alpha, and Fleiss's and Cohen's kappas.

A vote is taken as a point: a score on a line, or a label on an axis of its own. Two votes then disagree by their
squared distance, and all the disagreement among some votes follows from three sums: their number, their points and
their squared lengths.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from corpus_audit.scoring.tallies import Array, Statistics


class Votes(NamedTuple):
    """Each vote's item, numbered from 0, and its value: a label's number from 0, or a score."""

    items: Array
    values: Array
    are_scores: bool


class AlphaScorer:
    """Krippendorff's alpha, and Fleiss's kappa if it is asked for, which needs as many raters for every item."""

    def __init__(self, signature: str, with_fleiss: bool = False) -> None:
        self.signatures = {"alpha": signature}
        if with_fleiss:
            self.signatures["fleiss_kappa"] = "level:nominal"

    def statistics(self, counts: Array, points: Statistics, squares: Array) -> Statistics:
        """Return a row for each item, from its number of votes, its summed points and its summed squared lengths.

        An item with one vote counts for nothing.
        """
        is_shared = counts > 1
        within = (counts * squares - squared_lengths(points)) / np.maximum(counts - 1, 1)
        if sparse.issparse(points):
            own = sparse.csr_array(np.column_stack([counts, squares, within]))
            return sparse.csr_array(sparse.hstack([own, points]).multiply(is_shared[:, None]))
        statistics = np.vstack([counts, squares, within, points.T])
        statistics *= is_shared
        return statistics.T

    def of_votes(self, votes: Votes) -> Statistics:
        """Return the statistics of each item."""
        counts = np.bincount(votes.items)
        if not votes.are_scores:
            return self.statistics(counts, _label_counts(votes, len(counts)), counts)
        lengths = votes.values - votes.values.mean()
        return self.statistics(counts, np.bincount(votes.items, lengths)[:, None], np.bincount(votes.items, lengths**2))

    def scores(self, sums: Array) -> dict[str, Array]:
        count, squares, within = sums[:, :3].T
        spread = count * squares - squared_lengths(sums[:, 3:])
        spread = np.where(spread > 1e-9 * count * squares, spread, np.nan)
        scores = {"alpha": 1 - (count - 1) * within / spread, "fleiss_kappa": 1 - count * within / spread}
        return {name: scores[name] for name in self.signatures}


def cohen_kappa(one: Array, other: Array, counts: Array) -> float | None:
    """Return Cohen's kappa of pairs of class numbers that occur `counts` times, or None if there is only one class."""
    if len({*one, *other}) < 2:
        return None
    shares, classes = counts / counts.sum(), max(one.max(), other.max()) + 1
    chance = np.bincount(one, shares, classes) @ np.bincount(other, shares, classes)
    return float((shares[one == other].sum() - chance) / (1 - chance))


def _label_counts(votes: Votes, item_count: int) -> Statistics:
    """Return each item's votes for each label, which are its summed points. It is sparse if there are many labels."""
    labels = int(votes.values.max()) + 1
    if item_count * labels > 4 * len(votes.items):
        return sparse.csr_array((np.ones(len(votes.items)), (votes.items, votes.values)), (item_count, labels))
    cells = votes.values.astype(np.int64) * item_count + votes.items
    return np.bincount(cells, minlength=labels * item_count).reshape(labels, item_count).T


def squared_lengths(points: Any) -> Array:
    """Return the squared length of each row of a dense or sparse matrix."""
    squares: Array = (points * points).sum(1) if sparse.issparse(points) else np.einsum("ij,ij->i", points, points)
    return squares
