"""Texts that repeat within a split."""

from collections.abc import Iterator

from corpus_audit.checks.overlap import GROUP
from corpus_audit.contract.check_settings import PerOptions
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import EXACT_KEYS, copies, repeat_key, repeats
from corpus_audit.engine.copy_figures import duplicate_figure
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.results import Figure, ReportTable

_TOP_TEXTS, _SHOWN_CHARACTERS = 10, 300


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
    its output, its choices in their order and its chosen and rejected answers, and may appear once for each system and
    rater.
    """
    found = repeats(copies(context, "normalized"), split, repeat_key(context, "normalized"))
    what = "text and output are" if context.contract.columns.output else "text is"
    return query(f"select *, 'the same {what} in an earlier row' as reason from ({found})")


@measure(group=GROUP, parent_check="unique_text")
def duplicates(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the number of repeats at the exact and normalized levels."""
    for level, key in EXACT_KEYS.items():
        yield duplicate_figure(context, copies(context, "normalized"), split, level, key)


@measure(group=GROUP, parent_check="unique_text")
def most_repeated(context: CheckContext, split: Split) -> Iterator[Figure | ReportTable]:
    """Yield how often the commonest text stands, and a table of the commonest texts."""
    top = context.fetch(
        f"""
        select min(seq) & {(1 << ROW_BITS) - 1} as row_no, count(*) as size from {copies(context, "normalized")}
        where position = {split.position} group by normalized having size > 1
        order by size desc, row_no limit {_TOP_TEXTS}
        """
    )
    yield Figure(name="most_repeated", split=split.name, value=top[0][1] if top else 1)
    if top:
        numbers = ", ".join(str(row_no) for row_no, _ in top)
        sql = f"select row_no, left(text, {_SHOWN_CHARACTERS}), place from {split.view} where row_no in ({numbers})"
        first = {row_no: (text, place) for row_no, text, place in context.fetch(sql)}
        yield ReportTable(
            name="most_repeated",
            title="The most repeated texts",
            split=split.name,
            columns=["Rows", "Text", "First at"],
            rows=[[size, *first[row_no]] for row_no, size in top],
        )
