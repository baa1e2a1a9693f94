"""Gold labels that their own votes contradict."""

from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.cast_votes import CAST_VOTES, plain_vote


@check(
    group=GROUP,
    title="Gold labels against the votes",
    problem="with a gold label that most of its votes contradict",
    remedy="Take the majority's label, or say who overruled it and why.",
    advice="If an expert settled these labels on purpose, waive the findings.",
    severity="warn",
    applies=has_roles("label", "votes"),
)
def gold_votes(context: CheckContext, split: Split) -> Query:
    """No row has more than half of its votes for one label that is not its gold label."""
    rows = f"""
        select seq, label, list_transform(labels, lambda each: {plain_vote("each")}) as gold,
               {CAST_VOTES} as cast_votes
        from {split.view} where not blind and label is not null and len(votes) > 0
    """
    if not context.fetch(f"from ({rows}) limit 1"):
        raise SkipError("no row has both a gold label and votes")
    if not context.fetch(
        f"select unnest(gold) from ({rows}) intersect select unnest(cast_votes) from ({rows}) limit 1"
    ):
        raise SkipError("the votes and the gold labels have no value in common, so they cannot be compared")
    return query(
        f"""
        select seq, label as value, winner as suggestion,
               printf('%d of its %d votes are for another label', backing, len(cast_votes)) as reason
        from (
            -- A value that has more than half of the votes is in the middle of them, once they are sorted.
            select *, list_sort(cast_votes)[len(cast_votes) // 2 + 1] as winner from ({rows})
        ), lateral (select len(list_filter(cast_votes, lambda vote: vote = winner)) as backing)
        where 2 * backing > len(cast_votes) and not list_contains(gold, winner)
        """
    )
