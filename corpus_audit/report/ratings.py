"""An audit's ratings as the report shows them."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.engine.audit import Audit
from corpus_audit.report.charts import MAX_SPLITS, Cell, Grid
from corpus_audit.store.results import Figure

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
_MAX_ROWS, _MAX_COLUMNS, _MAX_TYPES, _MAX_SLICES = 60, 16, 12, 5


class HeatCell(NamedTuple):
    figure: Figure
    goodness: float
    """From 0 for the table's worst score to 1 for its best."""


class Slice(NamedTuple):
    """What a figure of the ratings covers. None stands for all."""

    system: str | None = None
    dialect: str | None = None


HeatRow = tuple[str | None, list[HeatCell | None]]
AgreementRow = tuple[str | None, dict[str, Figure]]


class RatingsView(NamedTuple):
    split: str
    score: str
    dialects: list[str | None]
    heat: list[HeatRow]
    """Each system with its score in each dialect, the best system first."""
    profile: Grid | None
    types: Grid | None
    measures: list[str]
    agreement: list[AgreementRow]
    """All raters, and then each against the others, the one who agrees least first."""


def has_error_ratings(audit: Audit) -> bool:
    return any(figure.name == "errors" for figure in audit.figures)


def ratings_views(audit: Audit, score: str) -> Iterator[RatingsView]:
    """A view of each split that has error ratings. `score` names the taxonomy's own figure."""
    for split in audit.splits[:MAX_SPLITS]:
        figures = [figure for figure in audit.figures if figure.split == split.name]
        if any(figure.name == "errors" for figure in figures):
            dialects, heat = _heat(figures, score)
            errors, agreement = _error_counts(figures), _agreement(figures)
            measures = [name for name in AGREEMENT if any(name in row for _, row in agreement)]
            categories, types = _categories(errors), _finest_types(errors)
            yield RatingsView(split.name, score, dialects, heat, categories, types, measures, agreement)


def _slice_of(figure: Figure) -> Slice:
    return Slice((figure.by or {}).get("system"), (figure.by or {}).get("dialect"))


def _heat(figures: list[Figure], score: str) -> tuple[list[str | None], list[HeatRow]]:
    scores = {_slice_of(figure): figure for figure in figures if figure.name == score}
    sign = -1 if score == "mqm_penalty" else 1
    merits = {slice_: sign * figure.value for slice_, figure in scores.items()}
    worst, best = min(merits.values(), default=0), max(merits.values(), default=0)
    cells = {
        slice_: HeatCell(scores[slice_], (merit - worst) / (best - worst or 1)) for slice_, merit in merits.items()
    }
    dialects = list(dict.fromkeys(slice_.dialect for slice_ in scores))[:_MAX_COLUMNS]
    systems = [slice_.system for slice_ in scores if not slice_.dialect]
    systems.sort(key=lambda system: (system is None, -merits[Slice(system)]))
    rows = [(system, [cells.get(Slice(system, dialect)) for dialect in dialects]) for system in systems[:_MAX_ROWS]]
    return dialects, rows


def _error_counts(figures: list[Figure]) -> dict[str, dict[Slice, float]]:
    """The errors of each slice, by their path in the taxonomy. The empty path has all of them."""
    counts: dict[str, dict[Slice, float]] = {}
    for figure in figures:
        family, _, path = figure.name.partition(".")
        if family == "errors":
            counts.setdefault(path, {})[_slice_of(figure)] = figure.value
    return counts


def _categories(errors: dict[str, dict[Slice, float]]) -> Grid | None:
    """The top level of the taxonomy, by dialect or else by system, where those are few."""
    with_errors = [slice_ for slice_, count in errors[""].items() if count]
    slices = [slice_ for slice_ in with_errors if slice_.dialect and not slice_.system]
    slices = slices or [slice_ for slice_ in with_errors if slice_.system and not slice_.dialect]
    paths = [path for path in errors if path and "/" not in path]
    return _shares(errors, paths, [Slice(), *slices] if len(slices) <= _MAX_SLICES else [Slice()])


def _finest_types(errors: dict[str, dict[Slice, float]]) -> Grid | None:
    leaves = [path for path in errors if "/" in path and not any(other.startswith(f"{path}/") for other in errors)]
    return _shares(errors, leaves, [Slice()])


def _shares(errors: dict[str, dict[Slice, float]], paths: list[str], slices: list[Slice]) -> Grid | None:
    """The commonest of these paths, each as a share of the errors of each slice."""
    rows: list[tuple[str, list[Cell | None]]] = []
    for path in sorted(paths, key=lambda path: -errors[path].get(Slice(), 0))[:_MAX_TYPES]:
        counts = {slice_: errors[path].get(slice_, 0) for slice_ in slices}
        rows.append((path, [Cell(count, 100 * count / errors[""][slice_]) for slice_, count in counts.items()]))
    headings = [slice_.system or slice_.dialect or "all" for slice_ in slices]
    return Grid(headings, rows, len(paths) - len(rows)) if rows else None


def _agreement(figures: list[Figure]) -> list[AgreementRow]:
    overall = {each.metric: each for each in figures if each.system == "agreement" and each.slice is None}
    by_rater: dict[str | None, dict[str, Figure]] = {}
    for figure in figures:
        if figure.system == "rater" and figure.slice is not None:
            by_rater.setdefault(figure.slice, {})[figure.metric] = figure
    rows = sorted(by_rater.items(), key=lambda row: row[1]["char_f1"].value if "char_f1" in row[1] else 100)
    return [(None, overall), *rows][:_MAX_ROWS] if overall else []
