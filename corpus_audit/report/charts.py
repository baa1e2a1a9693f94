"""The numbers behind the report's charts and tables of figures."""

import re
from collections import Counter
from typing import NamedTuple

from corpus_audit.engine.audit import Audit

MAX_SPLITS = 8
_MAX_BARS = 15
_MAX_SLICES = 12
_SHOWN_ELSEWHERE = re.compile(
    r"findings|(label|dialect)_rows|leaderboard\.(below|entries)|(rank|errors|error_share|rater)\..*|.*\.(gain|p)"
)


class Cell(NamedTuple):
    rows: float
    share: float


class Grid(NamedTuple):
    """Rows by splits. A cell is None where it has no meaning."""

    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    left_out: int = 0

    @property
    def largest(self) -> float:
        return max((cell.share for _, cells in self.rows for cell in cells if cell), default=0) or 1


def shares(audit: Audit, figure: str) -> Grid | None:
    """The commonest values of `label_rows` or `dialect_rows`, as a share of each split."""
    sizes = {split.name: split.rows for split in audit.splits}
    counts = dict([item for item in audit.slices(figure).items() if any(item[1].values())][:MAX_SPLITS])
    totals = Counter[str]()
    for by_value in counts.values():
        totals.update({value: int(count) for value, count in by_value.items()})
    rows: list[tuple[str, list[Cell | None]]] = [
        (value, [Cell(n := by_value.get(value, 0), 100 * n / sizes[split]) for split, by_value in counts.items()])
        for value, _ in totals.most_common(_MAX_BARS)
    ]
    return Grid(list(counts), rows, len(totals) - len(rows)) if rows else None


def leakage_matrix(audit: Audit) -> Grid | None:
    """For each split, its rows whose text is in each earlier one."""
    leaked, splits = audit.slices("leakage.normalized"), audit.splits[:MAX_SPLITS]
    rows = [
        (
            split.name,
            [
                Cell(n := leaked[split.name].get(other.name, 0), 100 * n / split.rows) if column < index else None
                for column, other in enumerate(splits[:-1])
            ],
        )
        for index, split in enumerate(splits)
        if split.name in leaked
    ]
    return Grid([split.name for split in splits[:-1]], rows, len(audit.splits) - len(splits)) if rows else None


def figure_table(audit: Audit) -> tuple[list[str | None], list[tuple[str, str | None, list[float | None]]]]:
    """Whatever figures the audit has, by split, each followed by its first slices that are not zero everywhere."""
    values: dict[str, dict[str | None, dict[str | None, float]]] = {}
    for figure in audit.figures:
        if not (figure.of or len(figure.by or {}) > 1 or _SHOWN_ELSEWHERE.fullmatch(figure.name)):
            values.setdefault(figure.name, {}).setdefault(figure.slice, {})[figure.split] = figure.value
    used = {split for slices in values.values() for by_split in slices.values() for split in by_split}
    columns = [name for name in (*(split.name for split in audit.splits[:MAX_SPLITS]), None) if name in used]
    rows = []
    for name, slices in values.items():
        shown = [item for item in slices.items() if item[0] is None or any(item[1].values())][: _MAX_SLICES + 1]
        rows += [(name, slice_, [by_split.get(column) for column in columns]) for slice_, by_split in shown]
    return columns, rows
