"""WMT's rating files: a line for each error, marked <v>…</v> in its own copy of the text, merged into one row."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.spans import INLINE_COLUMN
from corpus_audit.contract.taxonomy import NO_ERRORS
from corpus_audit.readers.writing import ROWS, ParquetFolder
from corpus_audit.store.database import Connection, identifier, parquet
from corpus_audit.store.records import SplitRecord

_BATCH_ROWS = 20_000
_MACROS = f"""
    create macro unmarked(text) as if(contains(text, 'v>'), replace(replace(text, '<v>', ''), '</v>', ''), text);
    create macro balanced(text) as coalesce(not contains(text, 'v>') or regexp_full_match(
        array_to_string(regexp_extract_all(text, '</?v>'), ''), '(<v></v>)*'
    ), true);
    create macro spaces_at_end(text) as strlen(text) - strlen(rtrim(text, ' '));
    create macro says_none(cell) as
        coalesce(regexp_full_match(cell, '(?i)\\W*({"|".join(NO_ERRORS).replace(" ", "[ _-]?")})\\W*'), false);
    create macro marked(pieces) as list_transform(range(2, len(pieces), 2), lambda n: {{
        'start': list_sum(list_transform(pieces[:n - 1], lambda piece: length(piece)))::bigint, 'text': pieces[n]
    }});
"""


def merge_lines(contract: Contract, record: SplitRecord, folder: Path, database: Connection) -> SplitRecord:
    """Rewrite a split that was read line by line. A row is the first of its lines that is no attention check."""
    assert contract.spans
    roles, lines = contract.roles(), folder / "lines"
    lines.mkdir()
    table = parquet([path.rename(lines / path.name) for path in sorted(folder.glob(f"{ROWS}-*"))])

    def cell(column: str) -> str:
        return identifier(record.stored_as[column]) if column in record.stored_as else "null::varchar"

    over, texts = cell(roles["over"][0]), [cell(column) for column in roles["text"]]
    category, severity = (f"nullif(trim({cell(c)}), '')" for c in (contract.spans.category, contract.spans.severity))
    ids, source = [f"nullif({cell(c)}, '')" for c in roles.get("id", [])], f"unmarked({texts[0]})"
    key = [f"coalesce({each}, {source})" for each in ids] or [f"unmarked({text})" for text in texts]
    key += [cell(column) for role in ("system", "rater", "dialect") for column in roles.get(role, [])]
    is_sound = " and ".join(f"balanced({text})" for text in dict.fromkeys([over, *texts]))
    database.execute(
        f"""
        {_MACROS}
        create table merged as
        with each_line as (
            select [{", ".join(key)}] as key, _row, _file, _line, {category} as category, {severity} as severity,
                   not ({is_sound}) as unbalanced, spaces_at_end(unmarked({over})) as spaces,
                   if(balanced({over}), marked(string_split(replace({over}, '</v>', '<v>'), '<v>')), []) as marks
            from {table}
        ),
        described as (
            select key, _row, spaces, concat(category, severity) ilike '%hotw%' as is_check,
                   case when not (says_none(category) or says_none(severity))
                        and (coalesce(category, severity) is not null or len(marks) > 0 or unbalanced)
                   then array_to_string(list_transform(
                       if(len(marks) > 0, marks, [{{'start': 0, 'text': ''}}]),
                       lambda mark, n: to_json({{
                           'start': mark.start, 'end': mark.start + length(mark.text), 'text': mark.text,
                           'category': category, 'severity': severity, 'file': _file, 'line': _line,
                           'flaw': case when unbalanced then 'unbalanced' when n > 1 then 'continues' end
                       }})::varchar
                   ), ',') end as spans
            from each_line
        )
        select coalesce(min(_row) filter (not is_check), min(_row)) as _row, max(spaces) as spaces,
               '[' || array_to_string(list_transform(
                   list_sort(list({{'row': _row, 'spans': spans}})), lambda line: line.spans
               ), ',') || ']' as spans
        from described group by key
        """
    )
    # A rater who marks a missing full stop adds a space to mark. The row's copy has room for that.
    cleaned = {text: f"unmarked({text})" for text in texts}
    cleaned[over] = f"rtrim(unmarked({over}), ' ') || repeat(' ', merged.spaces)"
    sql = f"""
        select lines.* exclude (_row) replace ({", ".join(f"{value} as {name}" for name, value in cleaned.items())}),
               merged.spans as {identifier(INLINE_COLUMN)}
        from {table} lines join merged using (_row) order by lines._row
    """
    count, by_file = 0, np.zeros(len(record.files), np.int64)
    with ParquetFolder(folder, ROWS) as rows:
        for batch in database.sql(sql).to_arrow_reader(_BATCH_ROWS):
            rows.add(pa.table(batch).append_column("_row", pa.array(np.arange(count, count + len(batch)))))
            count, by_file = count + len(batch), by_file + np.bincount(batch["_part"], minlength=len(by_file))
    shutil.rmtree(lines)
    files = [
        file.model_copy(update={"rows": int(size), "columns": [*file.columns, INLINE_COLUMN]})
        for file, size in zip(record.files, by_file, strict=True)
    ]
    columns, stored_as = [*record.columns, INLINE_COLUMN], record.stored_as | {INLINE_COLUMN: INLINE_COLUMN}
    return record.model_copy(update={"rows": count, "files": files, "columns": columns, "stored_as": stored_as})
