"""Queries that give stored findings their ids, and the places and texts of their rows."""

from collections.abc import Callable, Sequence
from pathlib import Path

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.finding_columns import COLUMNS
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal, parquet

FindingFiles = Sequence[tuple[str, Path]]
"""Files of findings, each with the name of its check."""
FINDINGS_AT_ONCE = 200_000
_STORED_COLUMNS = {
    **dict.fromkeys(("check_name", "partner_split"), "varchar"),
    **dict.fromkeys(("result_no", "finding_no", "row_no", "partner_row_no"), "bigint"),
    "waived": "boolean",
}
_KEY_COLUMNS = ("split", "row_no")
_PLACE_COLUMNS = (*_KEY_COLUMNS, "file", "sheet", "unit", "line", "id")
_OWN_COLUMNS = (*_PLACE_COLUMNS, "text", "label", "reference", "output", "over_text", "dialect")
_OWN_KEYS = "select split, row_no from found"
_OWN_AND_PARTNER_KEYS = f"{_OWN_KEYS} union all select partner_split, partner_row_no from found"
# An id is the check's name and a hash of the split, the row's content and what is at fault in it. Findings that are
# alike in all these are numbered, so that a waiver for two copies of a row does not cover a third.
_IDS = """
    select check_name || '-' || left(md5(subject || chr(31) || nth), 12) as finding, result_no, finding_no
    from (
        select *, row_number() over (partition by result_no, subject order by finding_no) as nth from (
            select check_name, result_no, finding_no, concat_ws(chr(31), found.split, identity, span_no,
                       case when identity is null
                            then concat(if(found.line is null, found.file, ''), value, reason) end) as subject
            from found left join own using (split, row_no)
        )
    )
"""


def first_findings(context: CheckContext, check: str, path: Path, count: int) -> str:
    """A query for the first findings of one file, with the columns of `store_located_findings`."""
    found = f"from ({_stored([(check, path)])}) where finding_no < {count}"
    rows = context.fetch(f"select split, row_no, partner_split, partner_row_no from ({found})")
    named = {place for row in rows for place in (row[:2], row[2:])}
    # Naming the few rows lets DuckDB pass over most of each Parquet file.
    numbers = {name: [row_no for split, row_no in named if split == name and row_no is not None] for name, _ in named}
    wanted = {name: ", ".join(map(str, own)) for name, own in numbers.items() if own}
    return f"""
        with found as materialized ({found}), own as materialized ({_rows(context, wanted.get, _OWN_COLUMNS)})
        {_located(context, "found", f"({_IDS})", "own", "own")}
    """


def store_finding_ids(context: CheckContext, files: FindingFiles, table: str) -> None:
    """Make a temporary table of each finding's id, check, split, waiver and number, in order. It holds no texts."""
    _find_own_rows(context, files, _KEY_COLUMNS, _OWN_KEYS)
    context.database.execute(
        f"""
        create or replace temp table {table} as
        select finding, check_name, split, waived is true as waived, result_no, finding_no
        from found join ({_IDS}) using (result_no, finding_no) order by result_no, finding_no;
        drop table found; drop table own
        """
    )


def store_located_findings(context: CheckContext, files: FindingFiles, table: str) -> None:
    """Make a temporary table of the findings, in order, with the id, place and texts of each and of its partner."""
    _find_own_rows(context, files, _OWN_COLUMNS, _OWN_AND_PARTNER_KEYS)
    context.database.execute(f"create or replace temp table ids as {_IDS}")
    # Joining and sorting a million findings with their texts at once would pass DuckDB's memory limit.
    [(count,)] = context.fetch("select count(*) from found")
    for start in range(0, max(count, 1), FINDINGS_AT_ONCE):
        some = f"(from found where rowid >= {start} and rowid < {start + FINDINGS_AT_ONCE})"
        own = partners = "own"
        if count > FINDINGS_AT_ONCE:
            own = f"(from own semi join {some} using (split, row_no))"
            partner_keys = f"(select partner_split as split, partner_row_no as row_no from {some})"
            partners = f"(from own semi join {partner_keys} using (split, row_no))"
        write = f"insert into {table}" if start else f"create or replace temp table {table} as"
        context.database.execute(f"{write} {_located(context, some, 'ids', own, partners)}")
    context.database.execute("drop table found; drop table own; drop table ids")


def _stored(files: FindingFiles) -> str:
    """A query for the findings in these files, in order."""
    names = ", ".join(literal(name) for name, _ in files)
    written = f"""
        select *, [{names}][file_index::bigint + 1] as check_name,
               file_index::bigint as result_no, file_row_number as finding_no
        from {parquet(path for _, path in files)} union all by name
    """
    # An audit may have no findings, and a file from a store of format 1 lacks some of the columns.
    no_rows = ", ".join(f"null::{kind} as {name}" for name, kind in (COLUMNS | _STORED_COLUMNS).items())
    return f"from ({written if files else ''} (select {no_rows} limit 0))"


def _find_own_rows(context: CheckContext, files: FindingFiles, columns: Sequence[str], keys: str) -> None:
    """Make the tables `found`, of the findings, and `own`, of the rows whose split and number `keys` selects."""
    context.database.execute(f"create or replace temp table found as {_stored(files)}")
    rows = _rows(context, lambda name: f"select row_no from ({keys}) where split = {literal(name)}", columns)
    context.database.execute(f"create or replace temp table own as {rows}")


def _rows(context: CheckContext, numbers: Callable[[str], str | None], columns: Sequence[str]) -> str:
    """A query for these columns and the identity of some rows. `numbers` gives SQL for those of a split, if any."""

    def of_split(split: Split, wanted: str) -> str:
        return split.narrowed_to(wanted).role_query({"identity": split.identity()}, only=columns)

    queries = [of_split(split, wanted) for name, split in context.splits.items() if (wanted := numbers(name))]
    nulls = [f"null::{'bigint' if name in ('row_no', 'line') else 'varchar'} as {name}" for name in columns]
    return " union all ".join(queries) or f"select {', '.join(nulls)}, '' as identity limit 0"


def _located(context: CheckContext, findings: str, ids: str, own: str, partners: str) -> str:
    """A query for these findings, in order, each with its id and the place and texts of its row and of its partner."""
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
        join {ids} using (result_no, finding_no)
        left join {own} own using (split, row_no)
        left join {partners} other on other.split = partner_split and other.row_no = partner_row_no
        order by result_no, finding_no
    """
