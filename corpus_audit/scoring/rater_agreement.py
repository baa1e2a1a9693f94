"""Each rater against the others. Votes are points, as `scoring.agreement` explains."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from corpus_audit.scoring.agreement import Votes, squared_lengths
from corpus_audit.scoring.tallies import Array

_ITEMS_AT_A_TIME = 100_000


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


def rater_agreement(votes: Votes, raters: Array, rater_count: int, step: int = _ITEMS_AT_A_TIME) -> RaterAgreement:
    """Hold each rater against the others, `step` items at a time.

    The votes are in the order of their items. `raters` numbers each vote's rater, who has at most one on an item.
    """
    values = votes.values - votes.values.mean() if votes.are_scores else votes.values
    shape = (rater_count, 1 if votes.are_scores else int(values.max()) + 1)
    sums: dict[str, Any] = {}
    for start, end in pairwise(np.searchsorted(votes.items, np.arange(0, votes.items[-1] + step + 1, step))):
        some = Votes(votes.items[start:end] - votes.items[start], values[start:end], votes.are_scores)
        for name, part in _sums_by_rater(some, raters[start:end], shape).items():
            sums[name] = sums[name] + part if name in sums else part

    count = sums["count"]
    with np.errstate(all="ignore"):
        own_square, other_square = sums["own_squares"] / count, sums["other_squares"] / count
        chance = own_square + other_square - 2 * (sums["own_points"] * sums["other_points"]).sum(1) / count**2
        others_chance = 2 * (other_square - squared_lengths(sums["other_points"]) / count**2)
        chance, others_chance = (np.where(each > 1e-12, each, np.nan) for each in (chance, others_chance))
        mean = sums["mean_distances"] / count
        variance = np.maximum(sums["squared_means"] / count - mean**2, 0)

        # Each pair of votes is in the sums of both its raters.
        other_pairs = sums["pairs"].sum() - 2 * sums["pairs"]
        on_all_items = (sums["distances"].sum() - 2 * sums["distances"]) / np.where(other_pairs, other_pairs, np.nan)
        others_mean = np.where(2 * sums["trios"] >= count, sums["among_others"] / sums["trios"], on_all_items)
        return RaterAgreement(
            items=count,
            share=100 * sums["equal"] / sums["pairs"],
            kappa=1 - mean / chance,
            others_kappa=1 - others_mean / others_chance,
            error=np.sqrt(variance / count) / chance,
        )


def _sums_by_rater(votes: Votes, raters: Array, shape: tuple[int, int]) -> dict[str, Any]:
    """Return sums over each rater's votes on shared items. The other votes of an item together weigh as one."""
    sizes = np.bincount(votes.items)
    is_shared = sizes[votes.items] > 1
    items, raters, values = votes.items[is_shared], raters[is_shared], votes.values[is_shared]
    others = sizes[items] - 1
    axes, lengths = (np.zeros(len(items), np.int64), values) if votes.are_scores else (values, np.ones(len(items)))

    def of_item(of_votes: Array, groups: Array = items) -> Array:
        """Return, for each vote, the sum over the votes of its item, or of its other group."""
        return np.bincount(groups, of_votes)[groups]

    same_value = np.unique(items * len(items) + np.unique(values, return_inverse=True)[1], return_inverse=True)[1]
    other_squares = of_item(lengths**2) - lengths**2
    toward_others = lengths * (of_item(lengths, items if votes.are_scores else same_value) - lengths)
    distances = others * lengths**2 + other_squares - 2 * toward_others
    by_vote = {
        "count": np.ones(len(items)),
        "pairs": others,
        "trios": others > 1,
        "equal": of_item(np.ones(len(items)), same_value) - 1,
        "own_squares": lengths**2,
        "other_squares": other_squares / others,
        "distances": distances,
        "mean_distances": distances / others,
        "squared_means": (distances / others) ** 2,
        "among_others": (of_item(distances) - 2 * distances) / np.maximum(others * (others - 1), 1),
    }
    item_points = sparse.csr_array((lengths, (items, axes)), (len(sizes), shape[1]))
    rated = sparse.csr_array((1 / others, (raters, items)), (shape[0], len(sizes)))
    return {name: np.bincount(raters, column, shape[0]) for name, column in by_vote.items()} | {
        "own_points": sparse.csr_array((lengths, (raters, axes)), shape),
        "other_points": rated @ item_points - sparse.csr_array((lengths / others, (raters, axes)), shape),
    }
