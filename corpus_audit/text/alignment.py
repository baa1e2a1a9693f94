"""Runs of rows whose texts have slipped against their groups, where a group has a rendering in each dialect.

Each text is held against the other dialects' renderings of its own group and of its neighbours' groups. The likeliest
offset of each row is then a Viterbi path. The dialect with the most to gain is blamed and put right before the others
are looked at again, since a shifted dialect makes a sound one look shifted the other way.
"""

import warnings
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpus_audit.text.code_points import Array, kernel

FARTHEST = 20
SHORTEST_RUN = 3
OFFSETS = np.array([0, *(sign * size for size in range(1, FARTHEST + 1) for sign in (1, -1))])
_MIN_CONTRAST = 0.05
_MAX_OTHERS, _MAX_RENDERINGS = 12, 17
_SAMPLES, _SAMPLE_ROWS, _ROWS_AT_ONCE = 9, 30, 100_000
Similarity = Callable[[Array, Array], Array]


class DialectRows(NamedTuple):
    """The rows of one dialect, in file order."""

    rows: Array
    groups: Array
    """-1 where a row has none."""
    blank: Array


class Run(NamedTuple):
    start: int
    end: int
    offset: int
    """The text at place `n` of the column belongs to the group at `n + offset`."""
    weight: float


def find_runs(columns: Mapping[str, DialectRows], similarity: Similarity) -> dict[str, list[Run]]:
    """The shifted runs of each dialect whose texts resemble the other renderings at all."""
    columns, runs, unsettled = dict(columns), dict[str, list[Run]](), list(columns)
    while unsettled:
        renderings = {name: _Renderings.of(column) for name, column in columns.items()}
        found = {}
        for name in unsettled:
            others = [each for other, each in renderings.items() if other != name][:_MAX_OTHERS]
            if (own := _runs(columns[name], _Resemblance(columns[name], others, similarity))) is not None:
                found[name] = own
        if not any(found.values()):
            return runs | found
        worst = max(found, key=lambda name: sum(run.weight for run in found[name]))
        runs[worst], groups = found[worst], columns[worst].groups.copy()
        for run in runs[worst]:
            groups[run.start : run.end] = _groups_at(columns[worst], np.arange(run.start, run.end) + run.offset)
        columns[worst] = columns[worst]._replace(groups=groups)
        unsettled.remove(worst)
    return runs


class _Renderings(NamedTuple):
    """A dialect's rows that have a text, by group."""

    groups: Array
    rows: Array

    @classmethod
    def of(cls, column: DialectRows) -> _Renderings:
        kept = np.flatnonzero(~column.blank & (column.groups >= 0))
        kept = kept[column.groups[kept].argsort(kind="stable")]
        return cls(column.groups[kept], column.rows[kept])


class _Resemblance:
    def __init__(self, column: DialectRows, others: list[_Renderings], similarity: Similarity) -> None:
        self._column, self._others, self._similarity = column, others, similarity
        order = column.groups.argsort(kind="stable")
        self._nth = np.empty(len(order), np.int64)
        self._nth[order] = np.arange(len(order)) - np.searchsorted(column.groups[order], column.groups[order])

    def at(self, places: Array, offsets: Array) -> Array:
        """By place and offset: the median, over the other dialects, of the closest rendering of that group."""
        step = _ROWS_AT_ONCE // len(offsets)
        parts = [self._at(places[start : start + step], offsets) for start in range(0, len(places), step)]
        return np.concatenate([np.zeros((0, len(offsets)), np.float32), *parts])

    def _at(self, places: Array, offsets: Array) -> Array:
        column, own, targets = self._column, places.repeat(len(offsets)), (places[:, None] + offsets).ravel()
        groups = np.where(column.blank[own], -1, _groups_at(column, targets))
        best = np.full((max(len(self._others), 1), len(own)), np.nan, np.float32)
        for closest, other in zip(best, self._others, strict=False):
            first, end = (np.searchsorted(other.groups, groups, side) for side in ("left", "right"))
            # In a large group, the renderings around the same place in it.
            skipped = self._nth.take(targets, mode="clip") - _MAX_RENDERINGS // 2
            first += skipped.clip(0, np.maximum(end - first - _MAX_RENDERINGS, 0))
            for step in range(min(int((end - first).max()), _MAX_RENDERINGS)):
                some = np.flatnonzero(first + step < end)
                found = self._similarity(column.rows[own[some]], other.rows[first[some] + step])
                closest[some] = np.fmax(closest[some], found)
        best.sort(axis=0)
        count, each = (~np.isnan(best)).sum(0), np.arange(len(own))
        median: Array = (best[(count - 1) // 2, each] + best[count // 2, each]) / 2
        return median.reshape(len(places), len(offsets))


def _groups_at(column: DialectRows, places: Array) -> Array:
    return np.where((places >= 0) & (places < len(column.groups)), column.groups.take(places, mode="clip"), -1)


def _levels(column: DialectRows, resemblance: _Resemblance, unshifted: Array) -> tuple[float, float] | None:
    """How alike unrelated texts are, and by how much the renderings of one group exceed that. None if they do not."""
    shared = np.flatnonzero(~np.isnan(unshifted))
    if len(shared) < 2:
        return None
    starts = np.unique(np.linspace(0, max(len(shared) - _SAMPLE_ROWS, 0), _SAMPLES).astype(int))
    places = np.array([shared[start : start + _SAMPLE_ROWS] for start in starts])
    scores = resemblance.at(places.ravel(), OFFSETS).reshape(*places.shape, -1)
    unrelated = scores[_groups_at(column, places[..., None] + OFFSETS) != column.groups[places][..., None]]
    with warnings.catch_warnings(action="ignore"):
        background = float(np.nan_to_num(np.nanmedian(unrelated)))
    contrast = float(np.median(np.nan_to_num(scores, nan=background).mean(1).max(1))) - background
    return (background, contrast) if contrast >= _MIN_CONTRAST else None


def _runs(column: DialectRows, resemblance: _Resemblance) -> list[Run] | None:
    """The shifted runs of one dialect, or None if its texts resemble no other rendering."""
    places = np.arange(len(column.rows))
    unshifted = resemblance.at(places, OFFSETS[:1])[:, 0]
    if not (levels := _levels(column, resemblance, unshifted)):
        return None
    background, contrast = levels
    scores = np.zeros((len(column.rows), len(OFFSETS)), np.float32)
    scores[:, 0] = np.nan_to_num((unshifted - background) / contrast)
    # A row that matches its own group as well as most do, beside one that does too, needs no look at its neighbours.
    doubtful = np.flatnonzero(np.convolve(scores[:, 0] < 0.6, [1, 2, 1], "full")[1:-1] >= 2)
    scores[doubtful, 1:] = np.nan_to_num((resemblance.at(doubtful, OFFSETS[1:]) - background) / contrast)
    tells = np.ones(scores.shape, bool)
    for index, offset in enumerate(OFFSETS[1:], 1):
        # Within one group, a shift can be neither seen nor ruled out.
        tells[:, index] = _groups_at(column, places + offset) != column.groups
        scores[:, index] = np.where(tells[:, index], scores[:, index] - 0.15, scores[:, 0] - 1e-4)
    path = likeliest_path(scores, 1.0)
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1), len(path)]
    runs = []
    for start, end in pairwise(edges):
        filled = start + np.flatnonzero(~column.blank[start:end])
        telling = filled[tells[filled, path[start]]]
        if not path[start] or len(telling) < SHORTEST_RUN:
            continue
        here, there = scores[telling, 0], scores[telling, path[start]]
        if (there > here).mean() >= 2 / 3 and there.mean() >= max(0.4, 2 * here.mean()):
            start, end, offset = int(filled[0]), int(filled[-1]) + 1, int(OFFSETS[path[start]])
            # Of two dialects either may be the shifted one. A lost row is likelier, and so is a gap at one end.
            has_gap = column.blank[max(start - 1, 0)] or column.blank[min(end, len(path) - 1)]
            weight = float((there - here).sum()) * contrast * (1.2 if offset > 0 else 1) * (1.5 if has_gap else 1)
            runs.append(Run(start, end, offset, weight))
    return runs


@kernel
def likeliest_path(scores: Array, penalty: float) -> Array:
    """The state of each row on the path with the best score, which starts in state 0 and pays for each change."""
    rows, states = scores.shape
    totals, came_from = np.full(states, -penalty), np.empty((rows, states), np.int8)
    totals[0] = best = 0
    for row in range(rows):
        switch = totals[best] - penalty
        for state in range(states):
            came_from[row, state] = state if totals[state] >= switch else best
            totals[state] = max(totals[state], switch) + scores[row, state]
        best = 0
        for state in range(states):
            best = state if totals[state] > totals[best] else best
    path = np.empty(rows, np.int64)
    for row in range(rows - 1, -1, -1):
        path[row], best = best, came_from[row, best]
    return path
