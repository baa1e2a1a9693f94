"""Which rows to drop or to mask, and which spans to move."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.specs import SkipError
from corpus_audit.repair.duplicates import whole_repeats
from corpus_audit.repair.edits import Anchor, Change
from corpus_audit.repair.leaks import LeakSide, contained_rows, contaminated_rows, leaked_rows
from corpus_audit.repair.masking import moved_span, rows_to_mask
from corpus_audit.repair.masks import Masks
from corpus_audit.tasks.span_tables import all_spans, judged_spans

_REPEAT = "it repeats an earlier row"
_MOVED = pa.schema(dict.fromkeys(["seq", "span_no", "true_start", "true_end"], "int64") | {"new_text": "string"})


@dataclass(frozen=True)
class RepairOptions:
    """What to do beside moving the spans whose right place is certain."""

    drop_duplicates: bool = False
    drop_leaked: LeakSide | None = None
    """Which of two splits loses the row that both have."""
    mask_personal: bool = False


def choose_changes(plan: Plan, context: CheckContext, options: RepairOptions) -> tuple[list[Change], pa.Table]:
    """The changes in the order of their rows, and a table that describes each for the log."""
    spans, masks = _spans(context), rows_to_mask(context) if options.mask_personal else {}
    placeholders = [" ".join(sorted(set(each.placeholders.values()))) for each in masks.values()]
    masked = {"seq": pa.array(masks, pa.int64()), "placeholders": pa.array(placeholders, pa.string())}
    context.database.register("masked_rows", pa.table(masked))
    context.database.register("moved_spans", _spans_after_masks(context, spans, masks))
    table = context.database.sql(
        f"""
        with changes as (
            select *, 'drop' as change from ({_drops(plan, context, options, spans)})
            union all by name
            select seq, 'mask' as change, 'personal data became ' || placeholders as reason from masked_rows
            union all by name
            select seq, 're-anchor' as change, coalesce(cause, 'personal data was masked') as reason,
                   span_no, span_start, span_end, span_text, new_text,
                   coalesce(moved.true_start, spans.true_start) as true_start,
                   coalesce(moved.true_end, spans.true_end) as true_end
            from {spans} spans left join moved_spans moved using (seq, span_no)
            where coalesce(moved.true_start, spans.true_start) is not null
        )
        select changes.* exclude (partner), own.split, own.part, own.record, own.file, own.sheet, own.line, own.id,
               own.text, own.label, other.split as partner_split, other.place as partner,
               changes.seq in (select seq from masked_rows) as is_masked
        from changes join rows own using (seq) left join rows other on other.seq = changes.partner
        order by changes.seq, change, span_no
        """
    ).to_arrow_table()
    changes = []
    for row in table.drop_columns(["text", "label", "file", "sheet", "id", "partner"]).to_pylist():
        change = Change(
            row["change"], (row["split"], row["part"]), row["record"], row["line"], row["reason"] == _REPEAT
        )
        if change.kind == "re-anchor":
            change.anchor = Anchor(
                row["span_no"], row["span_start"], row["true_start"], row["true_end"], row["new_text"]
            )
        elif change.kind == "mask":
            change.masks = masks[row["seq"]]
        changes.append(change)
    return changes, table


def _drops(plan: Plan, context: CheckContext, options: RepairOptions, spans: str) -> str:
    """A query for the seq, partner and reason of each row to drop. A row with two reasons is given the graver."""
    drops = ["select 0::bigint as seq, 0::bigint as partner, '' as reason where false"]
    if options.drop_leaked:
        drops += leaked_rows(context, options.drop_leaked)
        drops += contained_rows(context, options.drop_leaked)
        drops += contaminated_rows(plan)
    if options.drop_duplicates:
        filled = [split for split in context.splits.values() if split.record.rows]
        drops += [f"select seq, partner, '{_REPEAT}' from ({whole_repeats(split, spans)})" for split in filled]
    return f"""
        select distinct on (seq) * from ({" union all ".join(drops)})
        order by seq, reason = '{_REPEAT}', partner nulls first
    """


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


def _spans_after_masks(context: CheckContext, spans: str, masks: Mapping[int, Masks]) -> pa.Table:
    """The new offsets of each span that masking moves, and its new text if that changes."""
    sql = f"""
        select seq, span_no, coalesce(true_start, span_start) as first, coalesce(true_end, span_end) as last, over_text
        from {spans} semi join masked_rows using (seq) join rows using (seq)
        where first is not null and last is not null and over_text is not null and (cause is null or true_start >= 0)
    """
    moved = []
    for seq, number, start, end, text in context.fetch(sql) if masks else []:
        new_start, new_end = moved_span(masks[seq], text, start, end)
        new_text = Masks(masks[seq].placeholders).in_text(text)[new_start:new_end]
        if (new_start, new_end, new_text) != (start, end, text[start:end]):
            cells = (seq, number, new_start, new_end, new_text if new_text != text[start:end] else None)
            moved.append(dict(zip(_MOVED.names, cells, strict=True)))
    return pa.Table.from_pylist(moved, _MOVED)
