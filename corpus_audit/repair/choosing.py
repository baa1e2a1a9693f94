"""Which rows to drop and which spans to move."""

from contextlib import suppress
from typing import Literal

import pyarrow as pa

from corpus_audit.checks.spans import all_spans, judged_spans
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import copies, leaks, repeat_key, repeats
from corpus_audit.engine.specs import SkipError

LeakSide = Literal["earlier", "later"]


def choose_changes(context: CheckContext, drop_duplicates: bool, drop_leaked: LeakSide | None) -> pa.Table:
    """A row for each change, with the place of its row, in order. A dropped row's spans are not moved."""
    spans = _spans(context)
    drops = ["select 0::bigint as seq, 0::bigint as partner, '' as reason where false"]
    if drop_leaked:
        drops += _leaked(context, drop_leaked)
    if drop_duplicates:
        drops += _duplicates(context, spans)
    return context.database.sql(
        f"""
        with drops as (select distinct on (seq) * from ({" union all ".join(drops)}) order by seq, reason desc),
        changes as (
            select *, 'drop' as change from drops
            union all by name
            select seq, 're-anchor' as change, cause as reason, span_no, span_start, span_end, true_start,
                   true_start + length(span_text) as true_end, span_text
            from {spans} anti join drops using (seq) where true_start is not null
        )
        select changes.* exclude (seq, partner), own.split, own.part, own.record, own.file, own.sheet, own.line, own.id,
               coalesce(span_text, own.text) as text, own.label,
               other.file || ', ' || other.unit || ' ' || other.line as partner
        from changes join rows own using (seq) left join rows other on other.seq = changes.partner
        order by changes.seq, span_no
        """
    ).to_arrow_table()


def _spans(context: CheckContext) -> str:
    numbers = ", ".join(
        f"0::bigint as {n}" for n in ("seq", "span_no", "span_start", "span_end", "true_start", "content")
    )
    tables = [f"select {numbers}, '' as cause, '' as span_text, '' as unread where false"]
    for split in context.splits.values():
        with suppress(SkipError):
            tables += [
                f"""
                select seq, span_no, span_start, span_end, content, unread, true_start, cause, span_text
                from {all_spans(context, split)} left join (
                    select seq, span_no, true_start, cause, span_text from {judged_spans(context, split)}
                ) using (seq, span_no)
                """
            ]
    return f"({' union all by name '.join(f'({table})' for table in tables)})"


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


def _duplicates(context: CheckContext, spans: str) -> list[str]:
    """A repeat goes only if it has the same answers too, so that nothing is picked between two that differ.

    Spans are compared as they will be once they are moved, or a second repair would find more to drop.
    """
    references = [f"normalized(coalesce(reference_{n}, ''))" for n in range(len(context.contract.columns.reference))]
    table = f"""(
        select copies.*, {" || chr(10) || ".join(["''", *references])} as answers, marks
        from {copies(context, "normalized")} copies join rows using (seq)
        left join (
            select seq, list_sort(list(hash(unread, content, coalesce(true_start, span_start),
                                            coalesce(true_start + length(span_text), span_end)))) as marks
            from {spans} group by seq
        ) using (seq)
    )"""
    key = [*repeat_key(context, "normalized"), "label", "dialect", "answers", "marks"]
    reason = "'it repeats an earlier row'"
    return [f"select seq, partner, {reason} from ({repeats(table, split, key)})" for split in context.splits.values()]
