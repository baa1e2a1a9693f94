"""Labels that the probe contradicts."""

from corpus_audit.checks.models import GROUP
from corpus_audit.engine.conditions import Condition, has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import parquet
from corpus_audit.tasks.classifiers import DOUBTS_FILE

_HAS_PROBE = Condition(
    "a `char-ngram` classifier", lambda contract, _: any(each.is_probe for each in contract.classifiers.values())
)


@check(
    group=GROUP,
    title="Labels that look wrong",
    applies=has_roles("label") & _HAS_PROBE,
    requires=("probe",),
    severity="warn",
    problem="with a label that is probably wrong",
    remedy="Have these labels judged again, from the top. The suggestion is a model's, and only a hint.",
)
def label_errors(context: CheckContext, split: Split) -> Query:
    """No label is confidently contradicted by a character n-gram probe that has seen neither the row nor a copy of
    its text. The likeliest errors come first.
    """
    if split.record.blind or not split.has("label"):
        raise SkipError("the split has no labels")
    if not (path := context.upstream[0].folder / DOUBTS_FILE).exists():
        raise SkipError(context.upstream_absent()[-1].reason)
    return query(
        f"""
        select seq, value, suggestion, row_number() over (order by doubt desc, seq) as item,
               printf('the probe contradicts the label, which it puts at %d%% likely to be wrong',
                      floor(100 * doubt)::integer) as reason
        from {parquet([path])} where seq >> {ROW_BITS} = {split.position}
        """
    )
