"""Answers that are left in a blind split."""

from corpus_audit.checks.annotations import GROUP
from corpus_audit.engine.conditions import BLIND_SPLIT
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.readers.shaping import NO_CLASS


@check(
    group=GROUP,
    title="Answers in a blind split",
    applies=BLIND_SPLIT,
    uses=("target_label",),
    severity="warn",
    problem="of a blind split with an answer left in, or an input left out",
    remedy="Remove the answers before the split is released.",
    advice="If the answers are meant to be there, drop `blind` from the contract.",
)
def blind_gold(context: CheckContext, split: Split) -> Query:
    """A blind split holds no label, reference, spans, tags or score. With `target_label` the label is an input, so
    it must be there.
    """
    references = range(len(context.contract.columns.reference))
    left_in = {
        "a reference is left in": " or ".join(f"not blank(reference_{index})" for index in references) or "false",
        "spans are left in": "coalesce(len(spans), 1) > 0" if context.contract.spans else "false",
        "tags are left in": "len(list_distinct(tags)) > 1",
        # The Hub withholds a label or score as -1, but among other values it is one too.
        "the score is left in": f"score is not null and exists (from {split.view} where blind and score <> {NO_CLASS})",
    }
    if context.contract.target_label:
        left_in["the label is missing, and a system needs it to know which way to rewrite"] = "label is null"
    else:
        others = f"exists (from {split.view} where blind and label <> '{NO_CLASS}')"
        left_in["the label is left in"] = f"len(labels) > 0 and {others}"
    reasons = ", ".join(f"case when {test} then '{reason}' end" for reason, test in left_in.items())
    return query(f"select seq, concat_ws('; ', {reasons}) as reason from {split.view} where blind and reason <> ''")
