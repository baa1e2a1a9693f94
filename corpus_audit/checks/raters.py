"""Human error ratings: scores, the profile of the errors, and agreement."""

from corpus_audit.checks.corpus import Corpus, Query, query
from corpus_audit.checks.kinds import Measure, SkipError, Table, check, later
from corpus_audit.checks.roles import Split
from corpus_audit.checks.spans import translation_key
from corpus_audit.contract.schema import Contract


def _is_rated(contract: Contract) -> bool:
    spans, columns = contract.spans, contract.columns
    return bool(spans and (spans.taxonomy or spans.is_inline or spans.weights or columns.rater or columns.system))


@check(
    needs="spans rater",
    problem="whose text is not the one that another rater had",
    remedy="Give every rater the same copy of each output, and have these rated again. They are left out of the "
    "agreement on spans.",
)
def rater_copies(corpus: Corpus, split: Split) -> Query:
    """All raters of one translation have the same text of it, but for spaces at its end."""
    if not (split.has("over") and split.has("rater")):
        raise SkipError("the split lacks the raters or the text that they rated")
    return query(
        f"""
        with copies as (
            select seq, {translation_key(corpus)} as key, hash(rtrim(over_text)) as wording from {split.view}
        ),
        shared as (select key, wording, count(*) as size, min(seq) as first from copies group by all),
        usual as (select key, arg_min(first, (-size, first)) as partner from shared group by key having count(*) > 1)
        select seq, partner, over_text as value, 'its copy of the output differs from that of another rater' as reason
        from copies join usual using (key) join shared using (key, wording) join {split.view} using (seq)
        where first <> partner
        """
    )


def _measure(name: str) -> Measure:
    function = later(f"corpus_audit.checks.ratings.{name}", f"{name}_figures")
    return Measure(
        name=name, function=function, needs="spans", when=_is_rated, sees=lambda _, pin: (pin.taxonomy, pin.spbleu)
    )


TABLE = Table(
    "ratings",
    "LQM and MQM scores, the errors by type, and the agreement between raters.",
    (rater_copies, _measure("quality"), _measure("profile"), _measure("agreement")),
)
