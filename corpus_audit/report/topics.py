"""The report's views of the reviewed sample, of raters, and of how dialectal each dialect tag is."""

from typing import NamedTuple

from corpus_audit.engine.audit import Audit
from corpus_audit.report.charts import MAX_SPLITS
from corpus_audit.store.records import Figure

_RANKED = {
    "dialect_marked": (
        "How dialectal each tag is",
        "The share of its rows with a word or affix that Standard Arabic lacks, the least dialectal first. "
        "Short texts have fewer.",
    ),
    "rater.agreement": (
        "Agreement of each rater",
        "How well each rater agrees with the others who rated the same items, the one who agrees least first.",
    ),
}


class Ranking(NamedTuple):
    """The slices of one figure that runs from 0 to 100, the lowest first."""

    title: str
    explanation: str
    split: str | None
    values: list[tuple[str, float]]


class ReviewView(NamedTuple):
    rates: list[Figure]
    """The error rate of the whole sample, and then of each dialect."""
    rows: dict[str, float]
    """How many rows have each verdict."""
    agreement: Figure | None
    kappa: Figure | None


def rankings(audit: Audit) -> list[Ranking]:
    found = []
    for name, (title, explanation) in _RANKED.items():
        by_split: dict[str | None, list[tuple[str, float]]] = {}
        for figure in audit.figures:
            if figure.name == name and figure.slice is not None:
                by_split.setdefault(figure.split, []).append((figure.slice, figure.value))
        for split, values in list(by_split.items())[:MAX_SPLITS]:
            found.append(Ranking(title, explanation, split, sorted(values, key=lambda item: item[1])))
    return found


def review_view(audit: Audit) -> ReviewView | None:
    """None unless a reviewer has judged some rows."""
    figures = [figure for figure in audit.figures if figure.system == "review"]
    rates = [figure for figure in figures if figure.metric == "error_rate"]
    if not rates:
        return None
    totals = {figure.metric: figure for figure in figures if figure.slice is None}
    return ReviewView(
        rates=sorted(rates, key=lambda figure: (figure.slice is not None, -figure.value)),
        rows={figure.slice: figure.value for figure in figures if figure.metric == "rows" and figure.slice},
        agreement=totals.get("agreement"),
        kappa=totals.get("kappa"),
    )
