"""A classifier that may have shaped the references."""

from typing import Annotated

from pydantic import Field

from corpus_audit.checks.models import GROUP
from corpus_audit.contract.check_settings import Options
from corpus_audit.engine.conditions import Condition, has_key, has_roles
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split

_HAS_JUDGE = Condition("a pretrained classifier", lambda contract, _: contract.judges())


class JudgeOptions(Options):
    gap: Annotated[float, Field(gt=0, le=100)] = 15
    """How many points more than with the source labels a classifier may agree with the references."""


@check(
    group=GROUP,
    title="Circular judges",
    applies=has_roles("label", "reference") & has_key("target_label") & _HAS_JUDGE,
    uses=("classifiers",),
    requires=("agreement",),
    severity="warn",
    counts="classifier",
    problem="that may have shaped the references",
    remedy="Do not rank systems by this classifier alone. Have native speakers judge a sample of the outputs.",
    options=JudgeOptions,
)
def judge(context: CheckContext, split: Split) -> Query:
    """No classifier agrees with the references far more often than with the labels of the source texts: by 15 points
    (or `gap`), and by more than chance.
    """
    values = {(f.name, f.split): f.value for f in context.upstream_figures() if f.slice is None}
    findings, judged = [], False
    for name in context.contract.judges():
        if (f"{name}.reference_agreement", split.name) not in values or (f"{name}.texts", split.name) not in values:
            continue
        judged = True
        sources = values[f"{name}.text_agreement", split.name]
        references = values[f"{name}.reference_agreement", split.name]
        variance = _variance(sources, values[f"{name}.texts", split.name])
        variance += _variance(references, values[f"{name}.references", split.name])
        if references - sources >= max(context.options(JudgeOptions).gap, 2 * variance**0.5):
            reason = f"it agrees with {references:.2f}% of the references, and with {sources:.2f}% of the source labels"
            findings.append({"value": name, "reason": reason})
    if not judged:
        raise SkipError("no row has both a label and a reference")
    return context.findings_from_rows(findings)


def _variance(percent: float, rows: float) -> float:
    """Return the variance of a percent that was measured on this many rows."""
    return percent * (100 - percent) / rows
