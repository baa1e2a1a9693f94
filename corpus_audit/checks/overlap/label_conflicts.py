"""Texts, and groups, that have several labels."""

from collections.abc import Iterator

from corpus_audit.checks.overlap import GROUP
from corpus_audit.contract.check_settings import PerOptions
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import copies, grouped, input_key
from corpus_audit.engine.specs import SkipError, check, measure
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Texts with several labels",
    scope="all",
    applies=has_roles("label"),
    severity="warn",
    counts="text",
    problem="with more than one label",
    remedy="Have the labels of each text judged again, and keep one.",
    options=PerOptions,
    uses=("checks.unique_text",),
)
def label_conflicts(context: CheckContext) -> Query:
    """No text has different labels in different rows, over all splits. Different raters and outputs may differ, and
    so may rows that a column of `unique_text`'s `per` other than the dialect tells apart.
    """
    telling_apart = [
        column for column in context.compared_within("unique_text") if column not in ("dialect", "label", "group_id")
    ]
    key = [*input_key(context, "normalized"), *telling_apart, *context.compared_within("label_conflicts", "rater")]
    if "output" in context.contract.roles():
        key.append("normalized_output")
    if "choices" in context.contract.roles():
        # A key such as B means another answer once the choices are in another order.
        key.append("choice_order")
    key = list(dict.fromkeys(key))
    return query(_conflicts(context, copies(context, "normalized"), key, "the same text has another label elsewhere"))


@check(
    group=GROUP,
    title="Groups with several labels",
    scope="all",
    applies=has_roles("group", "label"),
    severity="warn",
    counts="group",
    problem="with more than one label",
    remedy="Have the rows of each group judged side by side.",
    advice="Turn the check off if they may differ.",
    options=PerOptions,
)
def group_labels(context: CheckContext) -> Query:
    """The rows of one group have one label, over all splits."""
    key = ["group_id", *context.compared_within("group_labels")]
    return query(_conflicts(context, grouped(context), key, "another row of its group has another label"))


@measure(group=GROUP, scope="all", applies=has_roles("label"), parent_check="label_conflicts")
def conflicting_texts(context: CheckContext) -> Iterator[Figure]:
    """Yield the number of texts that have several labels."""
    yield _conflict_figure(
        context,
        "label_conflicts",
        copies(context, "normalized"),
        ["normalized", *context.compared_within(None, "rater")],
    )


@measure(group=GROUP, scope="all", applies=has_roles("group", "label"), parent_check="group_labels")
def conflicting_groups(context: CheckContext) -> Iterator[Figure]:
    """Yield the number of groups that have several labels."""
    yield _conflict_figure(context, "group_label_conflicts", grouped(context), ["group_id"])


def _conflicts(context: CheckContext, table: str, key: list[str], reason: str) -> str:
    """Return a query for each row of a key with several labels. Its partner is the first row with another label."""
    if not any(split.has("label") for split in context.splits.values()):
        raise SkipError("no split has labels")
    return f"""
        with first_labels as (
            select *, min(seq) over same as item, arg_min(label, seq) over same as first_label
            from {table} where label is not null
            window same as (partition by {", ".join(key)})
        )
        select seq, item, label as value, '{reason}' as reason,
               case when label <> first_label then item
                    else min(seq) filter (label <> first_label) over (partition by item) end as partner
        from first_labels
        qualify partner is not null
    """


def _conflict_figure(context: CheckContext, name: str, table: str, key: list[str]) -> Figure:
    [(count,)] = context.fetch(f"select count(distinct item) from ({_conflicts(context, table, key, '')})")
    return Figure(name=name, value=count)
