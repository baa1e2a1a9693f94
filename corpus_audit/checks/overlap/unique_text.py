"""Texts that repeat within a split."""

from collections.abc import Iterator

from corpus_audit.checks.overlap import GROUP
from corpus_audit.contract.check_settings import PerOptions
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import (
    EXACT_KEYS,
    copies,
    duplicate_figure,
    repeat_key,
    repeats,
)
from corpus_audit.engine.specs import (
    check,
    measure,
)
from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure


@check(
    group=GROUP,
    title="Repeated texts",
    problem="with the text of an earlier row",
    remedy="Remove the repeats, and deliver new rows in their place.",
    advice="If a text is meant to recur in each dialect, set `unique_text: {per: [dialect]}`.",
    options=PerOptions,
)
def unique_text(context: CheckContext, split: Split) -> Query:
    """No text repeats within a split, whitespace and Unicode form aside. Where they are mapped, a text is taken with
    its output, its set of choices and its chosen and rejected answers, and may appear once for each system and rater.
    """
    found = repeats(copies(context, "normalized"), split, repeat_key(context, "normalized"))
    what = "text and output are" if context.contract.columns.output else "text is"
    return query(f"select *, 'the same {what} in an earlier row' as reason from ({found})")


@measure(group=GROUP, parent_check="unique_text")
def duplicates(context: CheckContext, split: Split) -> Iterator[Figure]:
    for level, key in EXACT_KEYS.items():
        yield duplicate_figure(context, copies(context, "normalized"), split, level, key)
