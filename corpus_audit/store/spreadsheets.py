"""Query results as CSV and as workbook rows, made in SQL, with no cell that a spreadsheet would run or refuse."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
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
    create or replace macro inert(text) as if(regexp_matches(text, '^\s*[=+@-]|^\t'), '''' || text, text);
    create or replace macro in_xml(text) as case when regexp_matches(text, '[&<>]|_x') then regexp_replace(
        replace(replace(replace(text, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'),
        '_(x[0-9a-fA-F]{{4}}_)', '_x005F_\1', 'g')
        else text end;
"""


def write_csv(database: Connection, sql: str, path: Path) -> None:
    """With a byte-order mark, without which Excel garbles Arabic."""
    texts = _shown(database, sql)
    cells = ", ".join(f"inert({name}) as {name}" if is_text else name for name, is_text in texts.columns.items())
    batches = database.sql(f"select {cells} from ({texts.sql})").to_arrow_reader(_BATCH_ROWS)
    with path.open("wb") as file:
        file.write("\ufeff".encode())
        with csv.CSVWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write(batch)


def sheet_rows(database: Connection, sql: str, style: int) -> Iterator[bytes]:
    """The <row> elements of a sheet from its second row on. Inline strings are never formulas."""
    texts = _shown(database, sql)
    cells = []
    for letter, (name, is_text) in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", texts.columns.items(), strict=False):
        text = f"""' t="inlineStr"><is><t xml:space="preserve">' || in_xml({name}) || '</t></is></c>'"""
        content = text if is_text else f"'><v>' || {name} || '</v></c>'"
        cells.append(f"""'<c r="{letter}' || n || '" s="{style}"' || {content}""")
    rows = f"""
        select concat('<row r="', n, '">', {", ".join(cells)}, '</row>')
        from (select *, (row_number() over () + 1)::varchar as n from ({texts.sql}))
    """
    for batch in database.sql(rows).to_arrow_reader(_BATCH_ROWS):
        offsets = pa.array([0, len(batch)], pa.int32())
        yield pc.binary_join(pa.ListArray.from_arrays(offsets, batch[0].cast(pa.binary())), b"")[0].as_py()


class _Shown(NamedTuple):
    sql: str
    columns: Mapping[str, bool]
    """Each quoted name, and whether it is text."""


def _shown(database: Connection, sql: str) -> _Shown:
    database.execute(_MACROS)
    rows = database.sql(sql)
    columns = {identifier(name): str(kind) == "VARCHAR" for name, kind in zip(rows.columns, rows.types, strict=True)}
    # One macro inside another is expanded at each use of its argument, and is slow to plan.
    for macro in ("visible", "cut_to_fit"):
        cells = ", ".join(f"{macro}({name}) as {name}" if is_text else name for name, is_text in columns.items())
        sql = f"select {cells} from ({sql})"
    return _Shown(sql, columns)
