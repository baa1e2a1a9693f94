"""An audit's ratings as the report shows them."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.engine.audit import Audit
from corpus_audit.report.charts import MAX_SPLITS, Cell, Grid
from corpus_audit.store.records import Figure

AGREEMENT = {
    "char_f1": "Characters, F1",
    "overlap_f1": "Overlapping spans, F1",
    "exact_f1": "Exact spans, F1",
    "category_f1": "Category, F1",
    "category_kappa": "Category, κ",
    "type_f1": "Type, F1",
    "type_kappa": "Type, κ",
    "severity_f1": "Severity, F1",
    "severity_kappa": "Severity, κ",
    "alpha": "α",
    "weight_gap": "Weight over the others'",
}
_MAX_ROWS, _MAX_COLUMNS, _MAX_TYPES = 60, 16, 12


class RatingsView(NamedTuple):
    split: str
    score: str
    dialects: list[str | None]
    heat: list[tuple[str | None, list[tuple[Figure, float] | None]]]
    """By system, best first: each dialect's score, and how good it is among the others, from 0 to 1."""
    profile: Grid | None
    types: Grid | None
    measures: list[str]
    agreement: list[tuple[str | None, dict[str, Figure]]]
    """All raters, and then each against the others, the one who agrees least first."""


def ratings_views(audit: Audit, score: str) -> Iterator[RatingsView]:
    for split in audit.splits[:MAX_SPLITS]:
        figures = [figure for figure in audit.figures if figure.split == split.name]
        if any(figure.name == "errors" for figure in figures):
            agreement = _agreement(figures)
            measures = [name for name in AGREEMENT if any(name in row for _, row in agreement)]
            profiles = _profile(figures, tops=True), _profile(figures, tops=False)
            yield RatingsView(split.name, score, *_heat(figures, score), *profiles, measures, agreement)


def _place(figure: Figure) -> tuple[str | None, str | None]:
    return (figure.by or {}).get("system"), (figure.by or {}).get("dialect")


def _heat(
    figures: list[Figure], score: str
) -> tuple[list[str | None], list[tuple[str | None, list[tuple[Figure, float] | None]]]]:
    cells, sign = {_place(f): f for f in figures if f.name == score}, -1 if score == "mqm_penalty" else 1
    values = [sign * figure.value for figure in cells.values()]
    low, width = min(values, default=0), max(values, default=0) - min(values, default=0)
    dialects = list(dict.fromkeys(dialect for _, dialect in cells))[:_MAX_COLUMNS]
    systems = sorted((s for s, d in cells if not d), key=lambda s: (s is None, -sign * cells[s, None].value))
    return dialects, [
        (
            system,
            [(f, (sign * f.value - low) / (width or 1)) if (f := cells.get((system, d))) else None for d in dialects],
        )
        for system in systems[:_MAX_ROWS]
    ]


def _profile(figures: list[Figure], tops: bool) -> Grid | None:
    """The top level by dialect, or else by system; or the commonest of the finest types."""
    counts = {(f.name.partition(".")[2], *_place(f)): f.value for f in figures if f.name.partition(".")[0] == "errors"}
    paths = [path for path, system, dialect in counts if path and not (system or dialect)]
    leaves = [path for path in paths if "/" in path and not any(other.startswith(f"{path}/") for other in paths)]
    shown = sorted(
        [path for path in paths if "/" not in path] if tops else leaves, key=lambda p: -counts[p, None, None]
    )
    places = [(s, d) for path, s, d in counts if not path and counts[path, s, d] and bool(s) != bool(d)]
    places = [place for place in places if place[1]] or places
    places = [(None, None), *(places if tops and len(places) <= 5 else [])]
    rows: list[tuple[str, list[Cell | None]]] = [
        (path, [Cell(n := counts.get((path, *place), 0), 100 * n / counts["", *place]) for place in places])
        for path in shown[:_MAX_TYPES]
    ]
    return Grid([s or d or "all" for s, d in places], rows, len(shown) - len(rows)) if rows else None


def _agreement(figures: list[Figure]) -> list[tuple[str | None, dict[str, Figure]]]:
    rows: dict[str | None, dict[str, Figure]] = {}
    for figure in figures:
        if (figure.system, figure.slice is None) in (("agreement", True), ("rater", False)):
            rows.setdefault(figure.slice, {})[figure.metric] = figure
    ordered = sorted(
        rows.items(), key=lambda row: (row[0] is not None, row[1]["char_f1"].value if "char_f1" in row[1] else 100)
    )
    return ordered[:_MAX_ROWS]
