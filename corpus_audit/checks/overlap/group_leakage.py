"""Groups that have rows in several splits."""

from collections.abc import Iterator

from corpus_audit.checks.overlap import GROUP
from corpus_audit.contract.check_settings import PerOptions
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import grouped, leaks, without_empty_scopes
from corpus_audit.engine.copy_figures import leakage_figures
from corpus_audit.engine.specs import SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Groups in an earlier split",
    scope="later",
    applies=has_roles("group"),
    problem="from a group that is in an earlier split",
    remedy="Split by group, so that all the rows of one group are on one side.",
    options=PerOptions,
)
def group_leakage(context: CheckContext, split: Split) -> Query:
    """No group, such as a document or the renderings of one review, has rows in an earlier split too."""
    _need_groups(context, split)
    key = list(dict.fromkeys(["group_id", *context.compared_within("group_leakage")]))
    found = leaks(grouped(context), split, without_empty_scopes(context, split, "group_leakage", key))
    return query(
        f"""
        select seq, partner, group_id as value, 'its group is in an earlier split' as reason
        from ({found}) join {grouped(context)} using (seq)
        """
    )


@measure(group=GROUP, scope="later", applies=has_roles("group"), parent_check="group_leakage")
def leaked_groups(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Return the figures for the rows whose group is in an earlier split."""
    _need_groups(context, split)
    return leakage_figures(context, split, "group", leaks(grouped(context), split, ["group_id"]))


def _need_groups(context: CheckContext, split: Split) -> None:
    """Skip the step unless both this split and an earlier one have rows with a group."""
    present = {position for (position,) in context.fetch(f"select distinct position from {grouped(context)}")}
    if split.position not in present:
        raise SkipError("no row of the split has a group")
    if min(present) == split.position:
        raise SkipError("no row of an earlier split has a group")
