"""Query results made fit for CSV files and workbooks, with no cell that a spreadsheet would run or refuse."""

from pathlib import Path

from pyarrow import csv

from corpus_audit.store.database import Connection, identifier

_BATCH_ROWS = 20_000
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{fffe}\x{ffff}]"
_TWO_UNITS = r"[\x{10000}-\x{10ffff}]"
# Excel's limit is 32,767 UTF-16 units.
_MACROS = rf"""
    create or replace macro cut_to_fit(text) as case when strlen(text) <= 32000 then text
        when length(text) > 32000 and not regexp_matches(text, '{_TWO_UNITS}') then left(text, 32000) || ' […]'
        when length(text) > 16000 and regexp_matches(text, '{_TWO_UNITS}') then left(text, 16000) || ' […]'
        else text end;
    create or replace macro visible(text) as case when regexp_matches(text, '{_CONTROL}') then
        array_to_string(list_transform(string_split(left(text, 32001), ''), lambda letter:
            if(regexp_matches(letter, '{_CONTROL}'), printf('\x%02x', unicode(letter)), letter)), '')
        else text end;
    -- All these signs come before the letters, so most texts are spared the regular expression.
    create or replace macro inert(text) as case when text >= 'A' then text
        when regexp_matches(text, '^\s*[=+@-]|^\t') then '''' || text
        else text end;
"""


def write_csv(database: Connection, sql: str, path: Path) -> None:
    """Write a query's rows with a byte-order mark, without which Excel garbles Arabic.

    A text that a spreadsheet would run as a formula gets an apostrophe first.
    """
    safe = _with_macro(database, fit_for_cells(database, sql), "inert")
    batches = database.sql(safe).to_arrow_reader(_BATCH_ROWS)
    with path.open("wb") as file:
        file.write("\ufeff".encode())
        with csv.CSVWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write(batch)


def fit_for_cells(database: Connection, sql: str) -> str:
    """A query for the same rows, with control characters as escapes and texts cut to the length of a cell."""
    database.execute(_MACROS)
    # One macro inside another is expanded at each use of its argument, and is slow to plan.
    return _with_macro(database, _with_macro(database, sql, "visible"), "cut_to_fit")


def _with_macro(database: Connection, sql: str, macro: str) -> str:
    """A query for the same rows, with a macro applied to each column of text."""
    rows, cells = database.sql(sql), []
    for name, kind in zip(map(identifier, rows.columns), rows.types, strict=True):
        cells.append(f"{macro}({name}) as {name}" if str(kind) == "VARCHAR" else name)
    return f"select {', '.join(cells)} from ({sql})"
