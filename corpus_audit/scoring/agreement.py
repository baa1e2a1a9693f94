"""Agreement between raters on labels or scores: Krippendorff's alpha, Fleiss's kappa, and each rater's kappa.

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

    def axes(self) -> tuple[Array, Array]:
        """Return the axis of each vote's point, and how far along it the point lies."""
        if self.are_scores:
            return np.zeros(len(self.values), np.int64), self.values - self.values.mean()
        return self.values, np.ones(len(self.values))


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
        within = (counts * squares - _squared_lengths(points)) / np.maximum(counts - 1, 1)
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
        lengths = votes.axes()[1]
        return self.statistics(counts, np.bincount(votes.items, lengths)[:, None], np.bincount(votes.items, lengths**2))

    def scores(self, sums: Array) -> dict[str, Array]:
        count, squares, within = sums[:, :3].T
        spread = count * squares - _squared_lengths(sums[:, 3:])
        spread = np.where(spread > 1e-9 * count * squares, spread, np.nan)
        scores = {"alpha": 1 - (count - 1) * within / spread, "fleiss_kappa": 1 - count * within / spread}
        return {name: scores[name] for name in self.signatures}


class RaterAgreement(NamedTuple):
    """Each field has a value for each rater, over the items that they share with others. It is NaN if there is none."""

    items: Array
    share: Array
    """The percent of the others' votes that equal the rater's."""
    kappa: Array
    """Cohen's kappa of the rater's votes with the others', with squared weights for scores."""
    others_kappa: Array
    """The others' kappa with each other: on the rater's items if most have two others, else on all items."""
    error: Array
    """The standard error of `kappa`."""


def rater_agreement(votes: Votes, raters: Array, rater_count: int) -> RaterAgreement:
    """Hold each rater against the others. `raters` numbers each vote's rater, who has at most one vote on an item."""
    is_shared = np.bincount(votes.items)[votes.items] > 1
    items, raters, values = votes.items[is_shared], raters[is_shared], votes.values[is_shared]
    axes, lengths = Votes(items, values, votes.are_scores).axes()
    others = np.bincount(items)[items] - 1

    def by_rater(of_votes: Array) -> Array:
        return np.bincount(raters, of_votes, rater_count)

    def by_item(of_votes: Array) -> Array:
        """Return, for each vote, the sum over the votes of its item."""
        return np.bincount(items, of_votes)[items]

    item_points = sparse.csr_array((lengths, (items, axes)))
    other_squares = by_item(lengths**2) - lengths**2
    toward_others = lengths * (item_points[items, axes] - lengths)
    # Each vote's summed disagreement with the other votes of its item, and that of those among themselves.
    distances = others * lengths**2 + other_squares - 2 * toward_others
    among_others = by_item(distances) - 2 * distances
    _, same_value, copies = np.unique(
        items * len(values) + np.unique(values, return_inverse=True)[1], return_inverse=True, return_counts=True
    )

    count = by_rater(np.ones(len(items)))
    shape = (rater_count, item_points.shape[1])
    own_points = sparse.csr_array((lengths, (raters, axes)), shape)
    rated = sparse.csr_array((1 / others, (raters, items)), (rater_count, item_points.shape[0]))
    other_points = rated @ item_points - sparse.csr_array((lengths / others, (raters, axes)), shape)
    with np.errstate(all="ignore"):
        own_square, other_square = by_rater(lengths**2) / count, by_rater(other_squares / others) / count
        chance = own_square + other_square - 2 * (own_points * other_points).sum(1) / count**2
        others_chance = 2 * (other_square - _squared_lengths(other_points) / count**2)
        mean = by_rater(distances / others) / count
        variance = np.maximum(by_rater((distances / others) ** 2) / count - mean**2, 0)

        trios = by_rater(others > 1)
        on_own_items = by_rater(among_others / np.maximum(others * (others - 1), 1)) / trios
        other_pairs = others.sum() - 2 * by_rater(others)
        on_all_items = np.where(other_pairs > 0, (distances.sum() - 2 * by_rater(distances)) / other_pairs, np.nan)
        others_mean = np.where(2 * trios >= count, on_own_items, on_all_items)

        chance, others_chance = (np.where(each > 1e-12, each, np.nan) for each in (chance, others_chance))
        return RaterAgreement(
            items=count,
            share=100 * by_rater(copies[same_value] - 1) / by_rater(others),
            kappa=1 - mean / chance,
            others_kappa=1 - others_mean / others_chance,
            error=np.sqrt(variance / count) / chance,
        )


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


def _squared_lengths(points: Any) -> Array:
    squares: Array = (points * points).sum(1) if sparse.issparse(points) else np.einsum("ij,ij->i", points, points)
    return squares
