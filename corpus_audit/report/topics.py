"""The report's views of how well raters agree, and of the reviewed sample."""

from typing import NamedTuple

from corpus_audit.engine.audit import Audit
from corpus_audit.report.charts import MAX_SPLITS
from corpus_audit.report.ratings import has_error_ratings
from corpus_audit.store.results import Figure

_AGREEMENT_NAMES = {"agreement.alpha": "Krippendorff's alpha", "agreement.fleiss_kappa": "Fleiss's kappa"}


class Rater(NamedTuple):
    name: str
    agreement: float
    """The percent of the other raters' answers to the same items that are the same as theirs."""
    items: float | None


class RatersView(NamedTuple):
    split: str | None
    coefficients: dict[str, float]
    raters: list[Rater]
    """The one who agrees least first."""


class ReviewView(NamedTuple):
    rates: list[Figure]
    """The error rate of the whole sample, and then of each dialect."""
    rows: dict[str, float]
    """How many rows have each verdict."""
    agreement: Figure | None
    kappa: Figure | None


def raters_views(audit: Audit) -> list[RatersView]:
    """The agreement on labels or scores in each split. That on error spans is in `report.ratings`."""
    prefix = "votes." if has_error_ratings(audit) else ""
    views = []
    for split in [*(split.name for split in audit.splits[:MAX_SPLITS]), None]:
        values = {(figure.name, figure.slice): figure.value for figure in audit.figures if figure.split == split}
        coefficients = {
            words: values[prefix + name, None]
            for name, words in _AGREEMENT_NAMES.items()
            if (prefix + name, None) in values
        }
        raters = [
            Rater(rater, value, values.get((f"{prefix}rater.items", rater)))
            for (name, rater), value in values.items()
            if name == f"{prefix}rater.agreement" and rater is not None
        ]
        if coefficients or raters:
            views.append(RatersView(split, coefficients, sorted(raters, key=lambda rater: rater.agreement)))
    return views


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
