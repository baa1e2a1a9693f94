"""Store every offending row, and find its file, line and text again."""

from collections.abc import Sequence
from pathlib import Path

from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.records import Finding, Result

FINDINGS_FILE = "findings.parquet"
EXAMPLES = 10
COLUMNS = {
    "seq": "bigint",  # The offending row; without one, give what there is of the next four.
    "split": "varchar",
    "file": "varchar",
    "unit": "varchar",
    "line": "bigint",
    "reason": "varchar",  # It never quotes the partner, which may be private.
    "value": "varchar",
    "suggestion": "varchar",
    "partner": "bigint",  # The seq of the row that this one repeats or contradicts.
    "warn_only": "boolean",  # It warns, whatever the check's severity.
    "item": "bigint",  # Findings with the same item count as one.
    "span_no": "bigint",
    "span_start": "bigint",
    "span_end": "bigint",
    "true_start": "bigint",
}
_ROW_MASK = (1 << ROW_BITS) - 1
_LONGEST_EXAMPLE = 500
_NAMED_ROWS = 1000


def store_findings(context: CheckContext, found: Query, split: Split | None, folder: Path) -> Result:
    """A finding keeps its row's number, not its text, which the split already holds."""
    context.database.execute(f"create or replace temp table flagged as {found.sql}", dict(found.parameters))
    given = set(context.database.table("flagged").columns)
    cells = ", ".join(f"{name if name in given else 'null'}::{kind} as {name}" for name, kind in COLUMNS.items())
    typed = f"(select {cells}, rowid as given_no from flagged)"
    [(listed, count, failing_count, firm_rows)] = context.fetch(
        f"""
        select count(*), count(*) filter (item is null) + count(distinct item),
               count(*) filter (warn_only is not true),
               count(distinct seq) filter (warn_only is not true) + count(*) filter (seq is null and line is not null)
        from {typed}
        """
    )
    if not count:
        return Result()
    path = folder / FINDINGS_FILE
    context.database.execute(
        f"""
        copy (
            select coalesce($names[(seq >> {ROW_BITS}) + 1], split, $split) as split, seq & {_ROW_MASK} as row_no,
                   $names[(partner >> {ROW_BITS}) + 1] as partner_split, partner & {_ROW_MASK} as partner_row_no,
                   * exclude (seq, split, partner, given_no)
            from {typed}
            order by warn_only is true, item, seq, span_no, given_no
        ) to {literal(str(path))} (format parquet, compression lz4)
        """,
        {"names": list(context.contract.splits) or [""], "split": split and split.name},
    )
    context.database.execute("drop table flagged")
    rows = sum(s.record.rows for s in ([split] if split else context.splits.values()))
    rejected = split.record.rejected if split and "seq" not in given else 0
    first = context.database.sql(located(context, [("", path)], EXAMPLES)).to_arrow_table().to_pylist()
    examples = [Finding.model_validate({key: _short(cell) for key, cell in row.items()}) for row in first]
    share = 100 * firm_rows / (rows + rejected) if firm_rows else None
    return Result(count=count, listed=listed, failing_count=failing_count, share=share, examples=examples)


def stored(files: Sequence[tuple[str, Path]], limit: int | None = None) -> str:
    """A query for the findings in these files, each file with the name of its check."""
    names = ", ".join(literal(name) for name, _ in files)
    return f"""
        select *, [{names}][file_index::bigint + 1] as check_name,
               file_index as result_no, file_row_number as finding_no
        from {parquet(path for _, path in files)} {f"where file_row_number < {limit}" if limit else ""}
    """


def located(context: CheckContext, files: Sequence[tuple[str, Path]], limit: int | None = None) -> str:
    """A query for the first findings of each file, or all, with the place and text of each row and of its partner."""
    columns = "split, row_no, file, sheet, unit, line, id, text" + ", over_text" * bool(context.contract.spans)
    places = f"select {columns} from rows semi join wanted using (split, row_no)"
    wanted = "select split, row_no from found union select partner_split, partner_row_no from found"
    if context.splits and limit and limit * len(files) <= _NAMED_ROWS:
        # Naming the few rows lets DuckDB pass over most of each Parquet file.
        named = context.fetch(
            f"""
            with found as ({stored(files, limit)})
            select split, list(row_no) from ({wanted}) where row_no is not null group by all
            """
        )
        places = " union all ".join(
            f"select {columns} from {context.splits[split].view} where row_no in ({', '.join(map(str, numbers))})"
            for split, numbers in named or [(next(iter(context.splits)), [-1])]
        )
    return f"""
        with found as materialized ({stored(files, limit)}), wanted as ({wanted}), places as materialized ({places})
        select check_name, result_no, finding_no, found.split, coalesce(found.file, own.file) as file, own.sheet,
               coalesce(own.unit, found.unit) as unit, coalesce(found.line, own.line) as line, own.id,
               reason, value, suggestion,
               {"if(span_no is null, own.text, own.over_text)" if context.contract.spans else "own.text"} as text,
               partner_split, other.file as partner_file, other.sheet as partner_sheet, other.unit as partner_unit,
               other.line as partner_line, other.id as partner_id, other.text as partner_text,
               span_start, span_end, true_start
        from found
        left join places own using (split, row_no)
        left join places other on other.split = partner_split and other.row_no = partner_row_no
        order by result_no, finding_no
    """


def _short(value: object) -> object:
    return value[:_LONGEST_EXAMPLE] + "…" if isinstance(value, str) and len(value) > _LONGEST_EXAMPLE else value
