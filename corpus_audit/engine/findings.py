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
    "seq": "bigint",  # The offending row; without one, give what there is of the next five.
    "split": "varchar",
    "file": "varchar",
    "unit": "varchar",
    "line": "bigint",
    "stands_for": "bigint",  # How many rows it counts for in the share, if that is not the one that it names.
    "reason": "varchar",  # It never quotes the partner, which may be private.
    "value": "varchar",
    "suggestion": "varchar",
    "partner": "bigint",  # The seq of the row that this one repeats or contradicts.
    "warn_only": "boolean",  # It warns, whatever the check's severity.
    "private": "boolean",  # It quotes something private. So does one with no place, unless it says otherwise.
    "item": "bigint",  # Findings with the same item count as one.
    "span_no": "bigint",  # The place in its row's list of the annotated span that is at fault.
    "span_start": "bigint",
    "span_end": "bigint",
    "true_start": "bigint",
    "marked_in": "varchar",  # Without a span_no: whether the offsets mark the text, reference, output or value.
}
"""What a check's query may select. Only `reason` is needed."""
_ROW_MASK = (1 << ROW_BITS) - 1
_LONGEST_EXAMPLE = 500
_NAMED_ROWS = 1000
_STORED_COLUMNS = {
    **dict.fromkeys(("check_name", "partner_split"), "varchar"),
    **dict.fromkeys(("result_no", "finding_no", "row_no", "partner_row_no"), "bigint"),
    "waived": "boolean",
}
_PLACE_COLUMNS = (
    "split, row_no, file, sheet, unit, line, id, text, reference, output, over_text, label, dialect, identity"
)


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
            select coalesce($names[(seq >> {ROW_BITS}) + 1], split, $split) as split, seq & {_ROW_MASK} as row_no,
                   $names[(partner >> {ROW_BITS}) + 1] as partner_split, partner & {_ROW_MASK} as partner_row_no,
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
    first = database.sql(located(context, [(check, path)], EXAMPLES, skip_waived=True)).to_arrow_table().to_pylist()
    return Result(
        count=count,
        listed=listed,
        failing_count=failing_count,
        failing_rows=failing_rows,
        share=100 * rows / size if rows else None,
        failing_share=100 * failing_rows / size if failing_rows else None,
        decided=found.decided,
        waived=waived,
        examples=[Finding.model_validate({key: _short(cell) for key, cell in row.items()}) for row in first],
    )


def _waive(context: CheckContext, check: str, path: Path, waivers: list[str]) -> list[str]:
    """Mark in their file the findings that have one of these ids, and return the ids that were found."""
    context.database.execute(
        f"""
        create or replace temp table covered as
        select finding, finding_no from ({located(context, [(check, path)])}) where finding in (select unnest($waivers))
        """,
        {"waivers": waivers},
    )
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


def stored(files: Sequence[tuple[str, Path]], limit: int | None = None, skip_waived: bool = False) -> str:
    """A query for the findings in these files, each file with the name of its check. `limit` is for each file."""
    names = ", ".join(literal(name) for name, _ in files)
    written = f"""
        select *, [{names}][file_index::bigint + 1] as check_name,
               file_index::bigint as result_no, file_row_number as finding_no
        from {parquet(path for _, path in files)} union all by name
    """
    # An audit may have no findings, and a file from a store of format 1 lacks some of the columns.
    no_rows = ", ".join(f"null::{kind} as {name}" for name, kind in (COLUMNS | _STORED_COLUMNS).items())
    counted = "count(*) filter (waived is not true)" if skip_waived else "count(*)"
    first = f"qualify {counted} over (partition by result_no order by finding_no) <= {limit}" if limit else ""
    return f"from ({written if files else ''} (select {no_rows} limit 0)) {first}"


def located(
    context: CheckContext, files: Sequence[tuple[str, Path]], limit: int | None = None, skip_waived: bool = False
) -> str:
    """A query for the first findings of each file, or all, with the id, place and text of each and of its partner.

    An id is the check's name and a hash of the split, the row's content and what is at fault in it. Findings that
    are alike in all these are numbered, so that a waiver for two copies of a row does not cover a third.
    """
    found = stored(files, limit, skip_waived)
    private = ", ".join(map(literal, filter(context.contract.is_private, context.contract.splits))) or "null"
    return f"""
        with found as materialized ({found}), places as materialized ({_places(context, found, limit, len(files))}),
        placed as (
            select check_name, result_no, finding_no, found.split, coalesce(found.file, own.file) as file, own.sheet,
                   coalesce(own.unit, found.unit) as unit, coalesce(found.line, own.line) as line, own.id,
                   waived is true as waived, warn_only is true as warn_only,
                   coalesce(private or found.split in ({private}) or partner_split in ({private}), false) as private,
                   reason, value, suggestion,
                   case when span_no is not null then own.over_text when marked_in = 'reference' then own.reference
                        when marked_in = 'output' then own.output else own.text end as text,
                   own.text as input, own.reference, own.label, own.dialect,
                   partner_split, other.file as partner_file, other.sheet as partner_sheet, other.unit as partner_unit,
                   other.line as partner_line, other.id as partner_id, other.text as partner_text,
                   other.label as partner_label, marked_in, span_start, span_end, true_start,
                   concat_ws(chr(31), found.split, own.identity, span_no, case when own.identity is null
                       then concat(if(found.line is null, found.file, ''), value, reason) end) as subject
            from found
            left join places own using (split, row_no)
            left join places other on other.split = partner_split and other.row_no = partner_row_no
        ),
        numbered as (
            select *, row_number() over (partition by result_no, subject order by finding_no) as nth from placed
        )
        select check_name || '-' || left(md5(subject || chr(31) || nth), 12) as finding, * exclude (subject, nth)
        from numbered {"where not waived" if skip_waived else ""}
        order by result_no, finding_no
    """


def _places(context: CheckContext, found: str, limit: int | None, files: int) -> str:
    """A query for the rows that the findings point at."""
    if not context.splits:
        numbers = ("row_no", "line")
        cells = [f"null::{'bigint' if name in numbers else 'varchar'} as {name}" for name in _PLACE_COLUMNS.split(", ")]
        return f"select {', '.join(cells)} limit 0"
    wanted = "select split, row_no from found union select partner_split, partner_row_no from found"
    filters = {name: f"select row_no from ({wanted}) where split = {literal(name)}" for name in context.splits}
    if limit and limit * files <= _NAMED_ROWS:
        # Naming the few rows lets DuckDB pass over most of each Parquet file.
        by_split = f"select split, list(row_no) from ({wanted}) where row_no is not null group by all"
        named = context.fetch(f"with found as ({found}) {by_split}") or [(next(iter(context.splits)), [-1])]
        filters = {name: ", ".join(map(str, numbers)) for name, numbers in named}
    queries = []
    for name, rows in filters.items():
        split = context.splits[name]
        with_identity = split.role_query({"identity": split.identity()}, f"_row in ({rows})")
        queries.append(f"select {_PLACE_COLUMNS} from ({with_identity})")
    return " union all ".join(queries)


def _short(value: object) -> object:
    return value[:_LONGEST_EXAMPLE] + "…" if isinstance(value, str) and len(value) > _LONGEST_EXAMPLE else value
