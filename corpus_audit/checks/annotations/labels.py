"""Labels that are not allowed, and the count of each label."""

from collections.abc import Iterable

from corpus_audit.checks.annotations import GROUP
from corpus_audit.checks.annotations.allowed_values import ALLOWED_SPELLING, SPELLING_HINT, count_figures
from corpus_audit.engine.conditions import NO_CHOICES, has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.dialect_counts import MAX_SLICES
from corpus_audit.engine.specs import SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Labels that are not allowed",
    applies=has_roles("label"),
    uses=("labels",),
    problem="with a label that is not allowed",
    remedy="Use only the labels that were ordered, spelt exactly.",
    advice="If these labels are right, add them to `labels` in the contract.",
)
def labels(context: CheckContext, split: Split) -> Query:
    """Every label is one of the contract's `labels`, letter for letter. In a list of labels, each one is."""
    allowed = context.contract.labels
    if split.record.blind:
        raise SkipError("the split is blind")
    if not allowed:
        raise SkipError("the contract lists no `labels`")
    if not split.has("label"):
        raise SkipError("the split has no label column")
    unknown, is_unknown = "label", "not list_contains($allowed, label)"
    if split.has_label_lists:
        unknown = "list_filter(labels, lambda one: not list_contains($allowed, one))[1]"
        is_unknown = "value is not null"
    if split.shape("label") == "flags":
        allowed = list(_names_by_position(context))
    return query(
        f"""
        select seq, value, {ALLOWED_SPELLING} as suggestion,
               'the label is not in `labels`' || {SPELLING_HINT} as reason
        from (select seq, {unknown} as value from {split.view} where not blind and {is_unknown})
        """,
        allowed=allowed,
    )


@measure(group=GROUP, applies=has_roles("label") & NO_CHOICES, parent_check="labels", uses=("labels",))
def label_rows(context: CheckContext, split: Split) -> Iterable[Figure]:
    """Return the number of rows with each label."""
    if not split.has("label"):
        return []
    counts = context.fetch(
        f"""
        select value, count(*) as size
        from (select {"unnest(labels)" if split.has_label_lists else "label"} as value from {split.view})
        where value is not null group by all order by size desc, value limit {MAX_SLICES}
        """
    )
    if split.shape("label") == "flags":
        names = _names_by_position(context)
        counts = [(names.get(position, position), count) for position, count in counts]
    return count_figures("label_rows", split, [] if split.record.blind else context.contract.labels, dict(counts))


def _names_by_position(context: CheckContext) -> dict[str, str]:
    """Return the contract's `labels` by their positions from 0, which a row of flags has as its labels."""
    return {str(position): name for position, name in enumerate(context.contract.labels)}
