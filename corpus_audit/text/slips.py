"""Runs of references that have slipped against their texts.

A reference is scored against a text by how much likelier its length, numbers, question marks and words are if it
translates that text than if it does not. Where rows score badly against their own texts, the likeliest offset of each
is a Viterbi path over the neighbours' texts.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpus_audit.text.alignment import OFFSETS, Run, likeliest_path
from corpus_audit.text.code_points import Array
from corpus_audit.text.pairs import ASKS, Pairs, word_overlap

_SAMPLE_BLOCKS, _BLOCK_ROWS = 20, 100
_SWITCH_COST, _MIN_EVIDENCE, _MIN_RUN = 7.0, 14.0, 4
_WINDOW, _MARGIN, _ROWS_AT_ONCE = 6, 25, 50_000
_MIN_SPREAD, _MAX_SPREAD, _OUTLIERS = 0.08, 0.25, 0.05


class PairModel(NamedTuple):
    """How the references of a split relate to their texts."""

    ratio: float
    """The usual log of the reference's length over the text's."""
    spread: float
    mean_length: float
    length_spread: float
    """With `mean_length`, the log lengths of the references, whatever their texts."""
    chance_overlap: float
    overlap_weight: float
    overlap_gain: float
    """How much more of their words a pair shares than two unrelated rows do."""


def sample_rows(rows: int) -> Array:
    """Blocks of neighbouring rows from all over a split, or all the rows of a small one."""
    starts = np.linspace(0, max(rows - _BLOCK_ROWS, 0), _SAMPLE_BLOCKS).astype(np.int64)
    return np.unique((starts[:, None] + np.arange(_BLOCK_ROWS)).clip(max=rows - 1))


def fit(pairs: Pairs) -> PairModel:
    """The model of a sample with some filled pairs. It holds even if many of them are slipped or spoilt."""
    rows = np.flatnonzero(pairs.are_filled())
    own = pairs.take(rows)
    shifted = [_shifted(pairs, rows, offset) for offset in OFFSETS]
    ratios = [each.log_ratios()[each.are_filled()] for each in shifted]
    fits = [_densest(each) for each in ratios if len(each) > len(rows) / 2]
    ratio, spread = min(fits, key=lambda found: found[1])
    overlaps = np.array([word_overlap(each.sources["words"], each.targets["words"]) for each in shifted])
    chance = float(np.median(overlaps.mean(1)))
    gain = float(overlaps.mean(1).max()) - chance
    return PairModel(
        ratio=ratio,
        spread=float(np.clip(spread, _MIN_SPREAD, _MAX_SPREAD)),
        mean_length=float(own.targets["length"].mean()),
        length_spread=max(float(own.targets["length"].std()), _MIN_SPREAD),
        chance_overlap=chance,
        overlap_weight=gain / max(float(overlaps.var(1).max()), 0.01),
        overlap_gain=gain,
    )


def evidence(pairs: Pairs, model: PairModel) -> Array:
    """For each pair, the log of how much likelier it is as a translation than as two unrelated texts."""
    sources, targets = pairs
    if_paired = _density(pairs.log_ratios() - model.ratio, model.spread)
    if_unrelated = _density(targets["length"] - model.mean_length, model.length_spread)
    score = np.log(_OUTLIERS + (1 - _OUTLIERS) * if_paired / if_unrelated).clip(max=2)
    same_numbers = sources["numbers"] == targets["numbers"]
    score += np.where(same_numbers, 2.5 * (sources["numbers"] != 0), -1)
    score -= ((sources["flags"] ^ targets["flags"]) & ASKS) > 0
    overlap = word_overlap(sources["words"], targets["words"]) - model.chance_overlap - model.overlap_gain / 2
    score += (model.overlap_weight * overlap).clip(-2, 3)
    return np.where(pairs.are_filled(), score, 0).astype(np.float32)


def find_slips(pairs: Pairs, model: PairModel) -> list[Run]:
    """The runs of rows whose references translate the texts `offset` rows further on."""
    return [run for start, end in _doubtful_stretches(pairs, model) for run in _runs(pairs, model, start, end)]


def realigned(pairs: Pairs, model: PairModel) -> Pairs:
    """The pairs, with each slipped reference beside its own text."""
    places = np.arange(len(pairs.sources))
    for run in find_slips(pairs, model):
        places[run.start : run.end] += run.offset
    return Pairs(pairs.sources.take(places, mode="clip"), pairs.targets)


def _densest(values: Array) -> tuple[float, float]:
    """The middle of the shortest interval with half of the values, and the standard deviation that it implies."""
    values, half = np.sort(values), len(values) // 2
    widths = values[half:] - values[: len(values) - half]
    first = int(widths.argmin())
    return float(np.median(values[first : first + half + 1])), float(widths[first]) / 1.35


def _density(deviations: Array, spread: float) -> Array:
    """Up to a constant, Student's t with 5 degrees of freedom, since lengths have heavier tails than a normal's."""
    base = 1 + (deviations / np.float32(spread)) ** 2 / 5
    density: Array = 1 / (base * base * base * spread)
    return density


def _shifted(pairs: Pairs, rows: Array, offset: int | Array) -> Pairs:
    """Each row's reference with the text `offset` rows further on, which is blank past the ends."""
    places: Array = rows + offset
    sources = pairs.sources.take(places, mode="clip")
    sources["length"][(places < 0) | (places >= len(pairs.sources))] = 0
    return Pairs(sources, pairs.targets[rows])


def _doubtful_stretches(pairs: Pairs, model: PairModel) -> Iterator[tuple[int, int]]:
    """The rows around those that speak against their own texts, in stretches of a bounded length."""
    for start in range(0, len(pairs.sources), _ROWS_AT_ONCE):
        own = evidence(pairs.take(slice(start, start + _ROWS_AT_ONCE)), model)
        doubtful = np.flatnonzero(np.convolve(own, np.ones(_WINDOW), "same") < -_WINDOW / 2)
        for near in np.split(doubtful, np.flatnonzero(np.diff(doubtful) > 2 * _MARGIN) + 1):
            if len(near):
                yield start + max(int(near[0]) - _MARGIN, 0), start + min(int(near[-1]) + _MARGIN, len(own))


def _runs(pairs: Pairs, model: PairModel, start: int, end: int) -> Iterator[Run]:
    rows = np.arange(start, end)
    shifted = _shifted(pairs, rows.repeat(len(OFFSETS)), np.tile(OFFSETS, len(rows)))
    scores = evidence(shifted, model).reshape(len(rows), len(OFFSETS))
    # A reference that fits a neighbour's text says nothing if that text is its own too.
    is_own_text = (shifted.sources["text"] == pairs.sources["text"][rows].repeat(len(OFFSETS))).reshape(scores.shape)
    scores[:, 1:] = np.where(is_own_text[:, 1:], scores[:, :1], scores[:, 1:]) - 0.1
    # Nor does one that is a neighbour's text, as the answer in a dialogue is the next row's question.
    is_quoted = (shifted.sources["text"] == shifted.targets["text"]).reshape(scores.shape)
    scores[:, 1:][is_quoted[:, 1:]] = -0.1
    # In the last state a reference translates no text nearby.
    path = likeliest_path(np.column_stack([scores, np.zeros(len(rows), np.float32)]), _SWITCH_COST)
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(path)) + 1), len(path)]):
        state = path[first]
        if not 0 < state < len(OFFSETS) or len(set(pairs.sources["text"][rows[first:last]])) < _MIN_RUN:
            continue
        here, there = scores[first:last, 0], scores[first:last, state]
        gain = float(there.sum() - here.sum())
        if gain >= _MIN_EVIDENCE and there.sum() >= _SWITCH_COST and here.mean() < 0:
            yield Run(start + int(first), start + int(last), int(OFFSETS[state]), gain)
