"""The measures of human error ratings: scores, the profile of the errors, and agreement."""

from corpus_audit.checks.ratings import GROUP
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.specs import MeasureSpec, lazy_import


def _is_rated(contract: Contract, _: str | None) -> bool:
    spans, columns = contract.spans, contract.columns
    return bool(spans and (spans.taxonomy or spans.is_inline or spans.weights or columns.rater or columns.system))


def _measure(name: str) -> MeasureSpec:
    function = lazy_import(f"corpus_audit.tasks.ratings.{name}", f"{name}_figures")
    applies = Condition("spans that rate a system's output", _is_rated)
    return MeasureSpec(name=name, group=GROUP, function=function, applies=applies, uses=("spbleu", "languages"))


quality = _measure("quality")
profile = _measure("profile")
agreement = _measure("agreement")
