"""Which rows to drop and which spans to move."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import copies, leaks
from corpus_audit.engine.specs import SkipError
from corpus_audit.repair.duplicates import whole_repeats
from corpus_audit.tasks.span_tables import all_spans, judged_spans

LeakSide = Literal["earlier", "later"]
REPEAT = "it repeats an earlier row"


@dataclass(frozen=True)
class RepairOptions:
    """What to do beside moving the spans whose right place is certain."""

    drop_duplicates: bool = False
    drop_leaked: LeakSide | None = None
    """Which of two splits loses the row that both have."""


def choose_changes(context: CheckContext, options: RepairOptions) -> pa.Table:
    """A table of the changes, in order, each with the place of its row. A dropped row's spans are not moved."""
    spans = _spans(context)
    drops = ["select 0::bigint as seq, 0::bigint as partner, '' as reason where false"]
    if options.drop_leaked:
        drops += _leaked(context, options.drop_leaked)
    if options.drop_duplicates:
        filled = [split for split in context.splits.values() if split.record.rows]
        drops += [f"select seq, partner, '{REPEAT}' from ({whole_repeats(split, spans)})" for split in filled]
    return context.database.sql(
        f"""
        with drops as (
            select distinct on (seq) * from ({" union all ".join(drops)}) order by seq, reason = '{REPEAT}', reason
        ),
        changes as (
            select *, 'drop' as change from drops
            union all by name
            select seq, 're-anchor' as change, cause as reason, span_no, span_start, span_end, true_start, true_end,
                   span_text
            from {spans} anti join drops using (seq) where true_start is not null
        )
        select changes.* exclude (seq, partner), own.split, own.part, own.record, own.file, own.sheet, own.line, own.id,
               coalesce(span_text, own.text) as text, own.label, other.split as partner_split,
               other.file || ', ' || other.unit || ' ' || other.line as partner
        from changes join rows own using (seq) left join rows other on other.seq = changes.partner
        order by changes.seq, span_no
        """
    ).to_arrow_table()


def _spans(context: CheckContext) -> str:
    """A table of every span. One that misses its text has its right offsets, where they are certain."""
    numbers = ("seq", "span_no", "span_start", "span_end", "true_start", "true_end")
    columns = ", ".join(f"0::bigint as {name}" for name in numbers)
    tables = [f"select {columns}, '' as cause, '' as span_text where false"]
    for split in context.splits.values():
        with suppress(SkipError):
            tables.append(
                f"""
                select seq, span_no, span_start, span_end, true_start, true_start + length(span_text), cause, span_text
                from {all_spans(context, split)} left join (
                    select seq, span_no, true_start, cause, span_text from {judged_spans(context, split)}
                ) using (seq, span_no)
                """
            )
    return f"({' union all '.join(tables)})"


def _leaked(context: CheckContext, side: LeakSide) -> list[str]:
    table, key = copies(context, "normalized"), ["normalized", *context.scope("leakage")]
    if side == "later":
        reason = "'its text is in an earlier split'"
        return [f"select seq, partner, {reason} from ({leaks(table, split, key)})" for split in context.splits.values()]
    return [
        f"""
        select seq, partner, 'its text is in a later split' from (
            select seq, position, max(seq) over same as partner, max(position) over same as last
            from {table} window same as (partition by {", ".join(key)})
        ) where position < last
        """
    ]
