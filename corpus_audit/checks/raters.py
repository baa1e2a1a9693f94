"""Human error ratings: scores, the profile of the errors, and agreement."""

from corpus_audit.checks.spans import translation_key
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import CheckGroup, MeasureSpec, SkipError, check, lazy_import
from corpus_audit.engine.splits import Split


def _is_rated(contract: Contract) -> bool:
    spans, columns = contract.spans, contract.columns
    return bool(spans and (spans.taxonomy or spans.is_inline or spans.weights or columns.rater or columns.system))


@check(
    needs="spans rater",
    problem="whose text is not the one that another rater had",
    remedy="Give every rater the same copy of each output, and have these rated again. They are left out of the "
    "agreement on spans.",
)
def rater_copies(context: CheckContext, split: Split) -> Query:
    """All raters of one translation have the same text of it, but for spaces at its end."""
    if not (split.has("over") and split.has("rater")):
        raise SkipError("the split lacks the raters or the text that they rated")
    return query(
        f"""
        with copies as (
            select seq, {translation_key(context)} as key, hash(rtrim(over_text)) as wording from {split.view}
        ),
        shared as (select key, wording, count(*) as size, min(seq) as first from copies group by all),
        usual as (select key, arg_min(first, (-size, first)) as partner from shared group by key having count(*) > 1)
        select seq, partner, over_text as value, 'its copy of the output differs from that of another rater' as reason
        from copies join usual using (key) join shared using (key, wording) join {split.view} using (seq)
        where first <> partner
        """
    )


def _measure(name: str) -> MeasureSpec:
    function = lazy_import(f"corpus_audit.tasks.ratings.{name}", f"{name}_figures")
    return MeasureSpec(
        name=name, function=function, needs="spans", when=_is_rated, sees=lambda _, pin: (pin.taxonomy, pin.spbleu)
    )


TABLE = CheckGroup(
    "ratings",
    "LQM and MQM scores, the errors by type, and the agreement between raters.",
    (rater_copies, _measure("quality"), _measure("profile"), _measure("agreement")),
)
