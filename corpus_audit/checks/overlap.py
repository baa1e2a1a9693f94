"""Texts and groups that repeat within a split, leak across splits, or carry several labels."""

from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import copies, duplicate_figure, grouped, leakage_figures, leaks, repeat_key, repeats
from corpus_audit.engine.specs import CheckGroup, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure

_LEVELS = {"exact": ["normalized", "exact"], "normalized": ["normalized"]}


@check(
    problem="with the text of an earlier row",
    remedy="Remove the repeats. If a text is meant to recur in each dialect, set `unique_text: {per: [dialect]}`.",
    options=("max_share", "per"),
)
def unique_text(context: CheckContext, split: Split) -> Query:
    """No text repeats within a split, whitespace and Unicode form aside. Where they are mapped, a text is taken with
    its output, and may appear once for each system and rater.
    """
    found = repeats(copies(context, "normalized"), split, repeat_key(context, "normalized"))
    what = "text and output are" if context.contract.columns.output else "text is"
    return query(f"select *, 'the same {what} in an earlier row' as reason from ({found})")


@check(
    reach="later",
    problem="with a text that is in an earlier split",
    remedy="Remove each text from one of the splits. A model can score on these rows from memory.",
    options=("max_share", "per"),
)
def leakage(context: CheckContext, split: Split) -> Query:
    """No text is in an earlier split too, whitespace and Unicode form aside."""
    found = leaks(copies(context, "normalized"), split, ["normalized", *context.scope("leakage")])
    return query(f"select seq, partner, 'the same text is in an earlier split' as reason from ({found})")


@check(
    reach="later",
    needs="group",
    problem="from a group that is in an earlier split",
    remedy="Split by group, so that all the rows of one group are on one side.",
    options=("max_share", "per"),
)
def group_leakage(context: CheckContext, split: Split) -> Query:
    """No group, such as a document or the renderings of one review, has rows in an earlier split too."""
    _need_groups(context, split)
    found = leaks(grouped(context), split, list(dict.fromkeys(["group_id", *context.scope("group_leakage")])))
    return query(
        f"""
        select seq, partner, group_id as value, 'its group is in an earlier split' as reason
        from ({found}) join {grouped(context)} using (seq)
        """
    )


@check(
    reach="all",
    needs="label",
    severity="warn",
    counts="text",
    problem="with more than one label",
    remedy="Have the labels of each text judged again, and keep one.",
    options=("max_share", "per"),
)
def label_conflicts(context: CheckContext) -> Query:
    """No text has different labels in different rows, over all splits."""
    key = ["normalized", *context.scope("label_conflicts")]
    return query(_conflicts(context, copies(context, "normalized"), key, "the same text has another label elsewhere"))


@check(
    reach="all",
    needs="group label",
    severity="warn",
    counts="group",
    problem="with more than one label",
    remedy="Have the rows of each group judged side by side. Turn the check off if they may differ.",
    options=("max_share", "per"),
)
def group_labels(context: CheckContext) -> Query:
    """The rows of one group have one label, over all splits."""
    key = ["group_id", *context.scope("group_labels")]
    return query(_conflicts(context, grouped(context), key, "another row of its group has another label"))


@check(
    needs="reference",
    severity="warn",
    problem="with a reference that was copied",
    remedy="Have these references written anew. A system that changes nothing gets full marks on them.",
)
def copied_reference(context: CheckContext, split: Split) -> Query:
    """No reference is equal to its own text, or to another dialect's reference for that text, whitespace and Unicode
    form aside.
    """
    if split.record.blind or not split.has("reference"):
        raise SkipError("the split is blind" if split.record.blind else "the split has no references")
    references = ", ".join(f"reference_{index}" for index in range(len(context.contract.columns.reference)))
    each = f"select * from (select *, unnest([{references}]) as value from {split.view}) where not blank(value)"
    return query(
        f"""
        with unchanged as (select seq, value from ({each}) where normalized(value) = normalized(text)),
        recurring as (
            select seq, dialect, normalized, fingerprint(normalized(value)) as answer, value
            from ({each}) join (select seq, normalized from {copies(context, "normalized")}) using (seq)
            where dialect is not null
        ),
        borrowed as (
            select seq, value, min(seq) over same as partner from recurring
            window same as (partition by normalized, answer) qualify dialect <> arg_min(dialect, seq) over same
        )
        select distinct on (seq) * from (
            select seq, value, null as partner, 'the reference is its own text' as reason from unchanged
            union all
            select *, 'another dialect has the same reference for this text' from borrowed
        ) order by seq, partner nulls first, value
        """
    )


@measure(beside="unique_text")
def duplicates(context: CheckContext, split: Split) -> Iterator[Figure]:
    for level, key in _LEVELS.items():
        yield duplicate_figure(context, copies(context, "normalized"), split, level, key)


@measure(reach="later", beside="leakage")
def leaked_texts(context: CheckContext, split: Split) -> Iterator[Figure]:
    for level, key in _LEVELS.items():
        yield from leakage_figures(context, split, level, leaks(copies(context, "normalized"), split, key))


@measure(reach="later", needs="group", beside="group_leakage")
def leaked_groups(context: CheckContext, split: Split) -> Iterator[Figure]:
    _need_groups(context, split)
    return leakage_figures(context, split, "group", leaks(grouped(context), split, ["group_id"]))


@measure(reach="all", needs="label", beside="label_conflicts")
def conflicting_texts(context: CheckContext) -> Iterator[Figure]:
    yield _conflict_figure(context, "label_conflicts", copies(context, "normalized"), "normalized")


@measure(reach="all", needs="group label", beside="group_labels")
def conflicting_groups(context: CheckContext) -> Iterator[Figure]:
    yield _conflict_figure(context, "group_label_conflicts", grouped(context), "group_id")


def _need_groups(context: CheckContext, split: Split) -> None:
    present = {position for (position,) in context.fetch(f"select distinct position from {grouped(context)}")}
    if split.position not in present:
        raise SkipError("no row of the split has a group")
    if min(present) == split.position:
        raise SkipError("no row of an earlier split has a group")


def _conflicts(context: CheckContext, table: str, key: list[str], reason: str) -> str:
    """Every labelled row of a key with several labels. Its partner is the first row that has another label."""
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


def _conflict_figure(context: CheckContext, name: str, table: str, key: str) -> Figure:
    [(count,)] = context.fetch(f"select count(distinct item) from ({_conflicts(context, table, [key], '')})")
    return Figure(name=name, value=count)


TABLE = CheckGroup(
    "overlap",
    "Texts and groups that repeat within a split, leak across splits or carry several labels.",
    (
        *(unique_text, leakage, group_leakage, label_conflicts, group_labels, copied_reference),
        *(duplicates, leaked_texts, leaked_groups, conflicting_texts, conflicting_groups),
    ),
)
