"""The numbers behind the report's charts and tables of figures."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpus_audit.engine.audit import Audit

MAX_SPLITS = 8
_MAX_BARS = 15
_MAX_SLICES = 12
_SHOWN_ELSEWHERE = re.compile(
    r"findings|waived|(label|dialect|language|script)_rows|leaderboard\.(below|entries)"
    r"|(rank|errors|error_share|rater|review)\..*|.*\.(gain|p)"
)

Counts = Mapping[str, Mapping[str, float]]
"""How many rows have each value, by split."""


class Cell(NamedTuple):
    rows: float
    share: float


class Grid(NamedTuple):
    """A table with a column for each split. A cell is None where it has no meaning."""

    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    left_out: int = 0

    @property
    def largest(self) -> float:
        return max((cell.share for _, cells in self.rows for cell in cells if cell), default=0) or 1


class FigureRow(NamedTuple):
    name: str
    slice: str | None
    values: list[float | None]


class FigureTable(NamedTuple):
    splits: list[str | None]
    """None stands for all splits together."""
    rows: list[FigureRow]


def grid_of(counts: Counts, sizes: Mapping[str, float], order: Sequence[str] = ()) -> Grid | None:
    """The commonest values, or those of `order`, each as a share of its split's size."""
    splits = [split for split, by_value in counts.items() if any(by_value.values())][:MAX_SPLITS]
    totals = Counter[str]()
    for split in splits:
        totals.update({value: int(rows) for value, rows in counts[split].items()})
    rows: list[tuple[str, list[Cell | None]]] = [
        (value, [_cell(counts[split].get(value, 0), sizes[split]) for split in splits])
        for value in order or [value for value, _ in totals.most_common(_MAX_BARS)]
    ]
    return Grid(splits, rows, 0 if order else len(totals) - len(rows)) if rows else None


def leakage_matrix(audit: Audit) -> tuple[str, Grid] | None:
    """The loosest level at which leakage was measured, and each split's rows that have a copy in each earlier one."""
    levels = (level for level in ("near", "folded", "normalized") if audit.slices(f"leakage.{level}"))
    if not (level := next(levels, None)):
        return None
    leaked, splits = audit.slices(f"leakage.{level}"), audit.splits[:MAX_SPLITS]
    rows: list[tuple[str, list[Cell | None]]] = []
    for position, split in enumerate(splits):
        if split.name in leaked:
            cells = [_cell(leaked[split.name].get(earlier.name, 0), split.rows) for earlier in splits[:position]]
            rows.append((split.name, [*cells, *(None for _ in splits[position:-1])]))
    return level, Grid([split.name for split in splits[:-1]], rows, len(audit.splits) - len(splits))


def figure_table(audit: Audit) -> FigureTable:
    """The figures that no other part of the report shows, each followed by its first slices that are not all zero."""
    values: dict[str, dict[str | None, dict[str | None, float]]] = {}
    for figure in audit.figures:
        if not (figure.of or len(figure.by or {}) > 1 or _SHOWN_ELSEWHERE.fullmatch(figure.name)):
            values.setdefault(figure.name, {}).setdefault(figure.slice, {})[figure.split] = figure.value
    used = {split for slices in values.values() for by_split in slices.values() for split in by_split}
    splits = [name for name in (*(split.name for split in audit.splits[:MAX_SPLITS]), None) if name in used]
    rows = []
    for name, slices in values.items():
        shown = [slice_ for slice_, by_split in slices.items() if slice_ is None or any(by_split.values())]
        for slice_ in shown[: _MAX_SLICES + 1]:
            rows.append(FigureRow(name, slice_, [slices[slice_].get(split) for split in splits]))
    return FigureTable(splits, rows)


def _cell(rows: float, size: float) -> Cell:
    return Cell(rows, 100 * rows / size)
