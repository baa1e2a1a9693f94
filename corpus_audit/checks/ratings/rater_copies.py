"""Raters who were given different copies of one output."""

from corpus_audit.checks.ratings import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.span_tables import translation_key


@check(
    group=GROUP,
    title="Raters' copies that differ",
    applies=has_roles("spans", "rater"),
    problem="whose text is not the one that another rater had",
    remedy="Give every rater the same copy of each output, and have these rated again.",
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
