"""Answers that are left in a blind split."""

from corpus_audit.checks.annotations import GROUP
from corpus_audit.engine.conditions import BLIND_SPLIT
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.cast_votes import CAST_VOTES

STAND_INS = ("-1", "-1.0", "?", "-", "_", "none", "null", "nan", "n/a", "unknown", "hidden", "[]")
"""What a blind split may have in the place of each answer, in lower case."""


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
    """A blind split holds no label, reference, spans, tags, score or votes. A stand-in such as -1 or ? in every row is
    no answer. With `target_label` the label is an input, so it must be there.
    """
    left_in = {
        "a reference is left in": _has_answers(split, "answers"),
        "spans are left in": "coalesce(len(spans), 1) > 0" if context.contract.spans else "false",
        "tags are left in": "len(list_distinct(tags)) > 1",
        "the score is left in": _has_answers(split, "list_filter([score::varchar], lambda each: each is not null)"),
        "votes are left in": _has_answers(split, CAST_VOTES),
    }
    if context.contract.target_label:
        left_in["the label is missing, and a system needs it to know which way to rewrite"] = "label is null"
    else:
        left_in["the label is left in"] = _has_answers(split, "labels")
    reasons = ", ".join(f"case when {test} then '{reason}' end" for reason, test in left_in.items())
    return query(
        f"select seq, concat_ws('; ', {reasons}) as reason from {split.view} where blind and reason <> ''",
        stand_ins=list(STAND_INS),
    )


def _has_answers(split: Split, answers: str) -> str:
    """Return SQL that is true of a row with something in this list. Among other values, a stand-in is an answer too."""
    every_answer = f"select unnest({answers}) as given from {split.view} where blind"
    others = f"from ({every_answer}) where not list_contains($stand_ins, lower(trim(given)))"
    return f"len({answers}) > 0 and exists ({others})"
