"""A cell of spans, in any of its layouts, as one SQL row for each span."""

import ast
import json

import pyarrow as pa

from corpus_audit.contract.schema import Spans
from corpus_audit.store.database import Connection, add_function, literal, pointer


def add_span_cells(database: Connection, fields: Spans) -> None:
    """Adds `span_list(cell)`, null for a cell that is no list of spans, and what `spans_of` needs."""
    add_function(database, "python_as_json", _python_as_json, ["varchar"], "varchar")
    roles = {"start": fields.start, "end": fields.end, "text": fields.text, "category": fields.category}
    from_columns = ", ".join(
        f"{literal(field)}, json_extract(cell, {pointer(field)} || '/' || n)" for field in dict.fromkeys(roles.values())
    )
    # An object gives its fields by name, and [start, end, category] by position.
    paths = ", ".join([*map(pointer, roles.values()), "'/0'", "'/1'", "'/2'"])
    database.execute(
        f"""
        create macro json_spans(cell) as try(case
            when starts_with(cell, '[') then from_json(cell, '["json"]')
            when json_type(cell) = 'ARRAY' then from_json(cell, '["json"]')
            when json_type(cell) = 'NULL' then []
            -- `datasets` keeps a list of objects as an object of lists.
            when json_type(cell, {pointer(fields.start)}) = 'ARRAY' then list_transform(
                range(greatest(json_array_length(cell, {pointer(fields.start)}),
                               json_array_length(cell, {pointer(fields.text)}))::bigint),
                lambda n: json_object({from_columns}))
            when json_type(cell) = 'OBJECT' then [cell::json] end);
        create macro span_list(cell) as
            case when blank(cell) or cell = '[]' then []::json[]
                 else coalesce(json_spans(cell), list_transform([python_as_json(cell)], lambda c: json_spans(c))[1])
            end;
        create macro span_fields(span) as json_extract_string(span, [{paths}]);
        create macro whole_number(number) as
            case when number = trunc(number) and abs(number) < 2e9 then number::bigint end;
        """
    )


def spans_of(rows: str) -> str:
    """A query with a row for each span of `rows`. A cell that cannot be read gives one row, with `unread` set."""
    return f"""
        with listed as (select seq, over_text, spans, span_list(spans) as list from {rows}),
        each_span as (
            select seq, over_text, case when list is null then spans end as unread,
                   generate_subscripts(coalesce(list, [null]), 1) - 1 as span_no,
                   unnest(coalesce(list, [null])) as span
            from listed
        ),
        fields as (select * exclude (span), span_fields(span) as field from each_span),
        named as (
            select * exclude (field), coalesce(field[1], field[5]) as given_start,
                   coalesce(field[2], field[6]) as given_end, nullif(field[3], '') as span_text,
                   coalesce(field[4], field[7]) as category
            from fields
        ),
        numbered as (
            select *, try_cast(given_start as double) as start_number, try_cast(given_end as double) as end_number
            from named
        )
        select seq, coalesce(over_text, '') as over_text, unread, span_no, span_text, category,
               whole_number(start_number) as span_start,
               case when given_end is null then span_start + coalesce(length(span_text), 0)
                    else whole_number(end_number) end as span_end
        from numbered
    """


def read_python(cell: str) -> object:
    """A list or dict as pandas writes one into a CSV cell; None if the cell holds neither."""
    try:
        return ast.literal_eval(cell) if cell.lstrip().startswith(("[", "{", "(")) else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _python_as_json(cells: pa.Array) -> pa.Array:
    values = (read_python(cell or "") for cell in cells.to_pylist())
    texts = [None if value is None else json.dumps(value, skipkeys=True, default=str) for value in values]
    return pa.array(texts, pa.string())
