"""Queries that give stored findings their ids, and the places and texts of their rows."""

from collections.abc import Sequence
from pathlib import Path

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.finding_columns import COLUMNS
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.keys import digest

_NAMED_ROWS = 1000
_STORED_COLUMNS = {
    **dict.fromkeys(("check_name", "partner_split"), "varchar"),
    **dict.fromkeys(("result_no", "finding_no", "row_no", "partner_row_no"), "bigint"),
    "waived": "boolean",
}
_PLACE_COLUMNS = (
    "split, row_no, file, sheet, unit, line, id, text, reference, output, over_text, label, dialect, identity"
)
FINDINGS_AT_ONCE = 100_000
_ROWS_OF = "select split, row_no from {0} union select partner_split, partner_row_no from {0}"
# An id is the check's name and a hash of the split, the row's content and what is at fault in it. Findings that are
# alike in all these are numbered, so that a waiver for two copies of a row does not cover a third.
_WITH_IDS = """
    select check_name || '-' || left(md5(subject || chr(31) || nth), 12) as finding, * exclude (subject, nth)
    from (
        select *, row_number() over (partition by result_no, subject order by finding_no) as nth from (
            select found.*, concat_ws(chr(31), found.split, identity, span_no, case when identity is null
                       then concat(if(found.line is null, found.file, ''), value, reason) end) as subject
            from found left join (select split, row_no, identity from places) using (split, row_no)
        )
    )
"""


def stored_findings(files: Sequence[tuple[str, Path]], limit: int | None = None) -> str:
    """A query for the findings in these files, each file with the name of its check. `limit` is for each file."""
    names = ", ".join(literal(name) for name, _ in files)
    written = f"""
        select *, [{names}][file_index::bigint + 1] as check_name,
               file_index::bigint as result_no, file_row_number as finding_no
        from {parquet(path for _, path in files)} union all by name
    """
    # An audit may have no findings, and a file from a store of format 1 lacks some of the columns.
    no_rows = ", ".join(f"null::{kind} as {name}" for name, kind in (COLUMNS | _STORED_COLUMNS).items())
    first = f"where finding_no < {limit}" if limit else ""
    return f"from ({written if files else ''} (select {no_rows} limit 0)) {first}"


def located_findings(context: CheckContext, files: Sequence[tuple[str, Path]], limit: int | None = None) -> str:
    """A query for the first findings of each file, or all, with the id, place and text of each and of its partner."""
    found = stored_findings(files, limit)
    places = _places(context, found, limit, len(files))
    if limit:
        return f"""
            with found as materialized ({found}), places as materialized ({places})
            {_with_places(context, f"({_WITH_IDS})", "places")}
        """
    # Joining and sorting a million findings with their texts at once would pass DuckDB's memory limit.
    database, table = context.database, f"located_{digest([str(path) for _, path in files])}"
    database.execute(
        f"""
        create or replace temp table found as {found};
        create or replace temp table places as {places};
        create or replace temp table with_ids as {_WITH_IDS} order by result_no, finding_no;
        create or replace temp table {table} as {_with_places(context, "(from with_ids limit 0)", "places")};
        """
    )
    [(count,)] = context.fetch("select count(*) from with_ids")
    for start in range(0, count, FINDINGS_AT_ONCE):
        some = f"(from with_ids where rowid >= {start} and rowid < {start + FINDINGS_AT_ONCE})"
        their_rows = f"(from places semi join ({_ROWS_OF.format(some)}) using (split, row_no))"
        database.execute(f"insert into {table} {_with_places(context, some, their_rows)}")
    database.execute("drop table found; drop table places; drop table with_ids")
    return f"from {table}"


def _with_places(context: CheckContext, findings: str, places: str) -> str:
    """A query for these findings, in order, each with the place and texts of its row and of its partner."""
    private = ", ".join(map(literal, filter(context.contract.is_private, context.contract.splits))) or "null"
    return f"""
        select finding, check_name, result_no, finding_no, stored.split, coalesce(stored.file, own.file) as file,
               own.sheet, coalesce(own.unit, stored.unit) as unit, coalesce(stored.line, own.line) as line, own.id,
               waived is true as waived, warn_only is true as warn_only,
               coalesce(private or stored.split in ({private}) or partner_split in ({private}), false) as private,
               reason, value, suggestion,
               case when span_no is not null then own.over_text when marked_in = 'reference' then own.reference
                    when marked_in = 'output' then own.output else own.text end as text,
               own.text as input, own.reference, own.label, own.dialect,
               partner_split, other.file as partner_file, other.sheet as partner_sheet, other.unit as partner_unit,
               other.line as partner_line, other.id as partner_id, other.text as partner_text,
               other.label as partner_label, marked_in, span_start, span_end, true_start
        from {findings} stored
        left join {places} own using (split, row_no)
        left join {places} other on other.split = partner_split and other.row_no = partner_row_no
        order by result_no, finding_no
    """


def _places(context: CheckContext, found: str, limit: int | None, files: int) -> str:
    """A query for the rows that the findings point at."""
    if not context.splits:
        numbers = ("row_no", "line")
        cells = [f"null::{'bigint' if name in numbers else 'varchar'} as {name}" for name in _PLACE_COLUMNS.split(", ")]
        return f"select {', '.join(cells)} limit 0"
    wanted = _ROWS_OF.format("found")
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
