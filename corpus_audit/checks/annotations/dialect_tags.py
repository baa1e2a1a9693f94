"""Dialect tags that are missing or unknown, and the count of each tag."""

from collections.abc import Iterable

from corpus_audit.checks.annotations import GROUP
from corpus_audit.checks.annotations.allowed_values import ALLOWED_SPELLING, SPELLING_HINT, count_figures
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Missing dialect tags",
    applies=has_roles("dialect"),
    uses=("dialects",),
    problem="with a missing or unknown dialect tag",
    remedy="Give every row one of the dialect tags that were ordered.",
    advice="Where a whole file is one dialect, give the tag with `set` in the contract.",
)
def dialect_tags(context: CheckContext, split: Split) -> Query:
    """Every row has a dialect tag, in a blind split too, and it is one of `dialects` where the contract lists them."""
    column = context.contract.roles()["dialect"][0]
    is_allowed = "list_contains($allowed::varchar[], value)" if context.contract.dialects else "value is not null"
    return query(
        f"""
        select seq, value, {ALLOWED_SPELLING} as suggestion,
               case when lacking then $no_column when value is null then 'the dialect tag is blank'
                    else 'the tag is not in `dialects`' || {SPELLING_HINT} end as reason
        from (select seq, dialect as value, {split.lacks(column)} as lacking from {split.view})
        where not coalesce({is_allowed}, false)
        """,
        allowed=list(context.contract.dialects),
        no_column=f"the file has no column '{column}'",
    )


@measure(group=GROUP, applies=has_roles("dialect"), parent_check="dialect_tags", uses=("dialects",))
def dialect_rows(context: CheckContext, split: Split) -> Iterable[Figure]:
    """Return the number of rows with each dialect tag."""
    return count_figures("dialect_rows", split, context.contract.dialects, dialect_counts(context, split))
