"""Ids that repeat."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.contract.check_settings import PerOptions
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import recurring_hashes
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split


@check(
    group=GROUP,
    title="Repeated ids",
    applies=has_roles("id"),
    problem="with the id of an earlier row",
    remedy="Give each row its own id.",
    advice="If several columns identify a row together, list them all in columns.id.",
    options=PerOptions,
)
def unique_ids(context: CheckContext, split: Split) -> Query:
    """No id repeats within a split. Where a system or rater is mapped, an id may appear once for each."""
    if not split.has("id"):
        raise SkipError("the split has no id column")
    key = ", ".join(["id_key", *context.compared_within("unique_ids", "system", "rater")])
    hashes = f"select hash({key}) from {split.view} where id_key is not null"
    repeated = recurring_hashes(context, f"recurring_ids_{split.position}", hashes)
    return query(
        f"""
        select seq, min(seq) over (partition by {key}) as partner, id as value, 'the id is used earlier' as reason
        from {split.view}
        where id_key is not null and hash({key}) in (from {repeated})
        qualify seq > partner
        """
    )
