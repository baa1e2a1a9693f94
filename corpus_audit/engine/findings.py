"""Store a check's findings, apply the waivers, and count what remains."""

from pathlib import Path

from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.finding_columns import COLUMNS, FINDINGS_FILE
from corpus_audit.engine.locating import first_findings, store_finding_ids
from corpus_audit.engine.splits import ROW_BITS, ROW_MASK, Split
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.results import Finding, Result
from corpus_audit.text.personal import shortened

EXAMPLES = 10


def store_findings(context: CheckContext, check: str, found: Query, split: Split | None, waivers: list[str]) -> Result:
    """Write a check's findings into the step's folder, and count those that none of these waivers covers.

    A finding keeps its row's number, not its text, which the split already holds.
    """
    database, path = context.database, context.folder / FINDINGS_FILE
    database.execute(f"create or replace temp table flagged as {found.sql}", dict(found.parameters))
    if not context.fetch("from flagged limit 1"):
        return Result(decided=found.decided)
    given = set(database.table("flagged").columns)
    cells = ", ".join(f"{name if name in given else 'null'}::{kind} as {name}" for name, kind in COLUMNS.items())
    reads_private = not split and any(map(context.contract.is_private, context.contract.splits))
    database.execute(
        f"""
        copy (
            select coalesce($names[(seq >> {ROW_BITS}) + 1], split, $split) as split, seq & {ROW_MASK} as row_no,
                   $names[(partner >> {ROW_BITS}) + 1] as partner_split, partner & {ROW_MASK} as partner_row_no,
                   * exclude (split, partner, given_no, private), false as waived,
                   coalesce(private, $reads_private and coalesce(seq::varchar, split, file) is null) as private
            from (select {cells}, rowid as given_no from flagged)
            order by warn_only is true, item, seq, span_no, given_no
        ) to {literal(str(path))} (format parquet, compression lz4)
        """,
        {"names": list(context.contract.splits) or [""], "split": split and split.name, "reads_private": reads_private},
    )
    database.execute("drop table flagged")
    waived = _waive(context, check, path, waivers) if waivers else []
    [(listed, count, failing_count, rows, failing_rows)] = context.fetch(
        f"""
        select count(*), count(*) filter (item is null) + count(distinct item), count(*) filter (fails),
               count(distinct own_row) + coalesce(sum(unplaced), 0)::bigint,
               count(distinct own_row) filter (fails) + coalesce(sum(unplaced) filter (fails), 0)::bigint
        from (
            select *, warn_only is not true as fails,
                   if(stands_for is null, seq, null) as own_row,
                   coalesce(stands_for, (seq is null and line is not null)::bigint) as unplaced
            from {parquet([path])} where not waived
        )
        """
    )
    size = sum(each.record.rows for each in ([split] if split else context.splits.values()))
    if "seq" not in given:
        size += split.record.rejected if split else 0
    size = max(size, rows)
    first = database.sql(first_findings(context, check, path, EXAMPLES + len(waived))).to_arrow_table()
    examples = [row for row in first.to_pylist() if not row["waived"]][:EXAMPLES]
    return Result(
        count=count,
        listed=listed,
        failing_count=failing_count,
        failing_rows=failing_rows,
        share=100 * rows / size if rows else None,
        failing_share=100 * failing_rows / size if failing_rows else None,
        decided=found.decided,
        waived=waived,
        examples=[Finding.model_validate({key: shortened(cell) for key, cell in row.items()}) for row in examples],
    )


def _waive(context: CheckContext, check: str, path: Path, waivers: list[str]) -> list[str]:
    """Mark in their file the findings that have one of these ids, and return the ids that were found."""
    store_finding_ids(context, [(check, path)], "covered")
    context.fetch("delete from covered where finding not in (select unnest($waivers))", waivers=waivers)
    marked = path.with_name("marked.parquet")
    context.database.execute(
        f"""
        copy (
            select * replace (file_row_number in (select finding_no from covered) as waived)
            from {parquet([path])} order by file_row_number
        ) to {literal(str(marked))} (format parquet, compression lz4)
        """
    )
    marked.replace(path)
    return [finding for (finding,) in context.fetch("select finding from covered order by finding_no")]
