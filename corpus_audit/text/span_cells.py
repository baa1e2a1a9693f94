"""A cell of spans, in any of its layouts, as one SQL row for each span."""

import ast
import json
from collections.abc import Callable

import pyarrow as pa

from corpus_audit.contract.spans import Spans
from corpus_audit.store.database import Connection, add_function, literal, pointer

_PLACES = {0: 0, 1: 1, 3: 2, 4: 3}


def add_span_cells(database: Connection, fields: Spans) -> None:
    """Adds `placed_spans(cell)`: a list of {first, last, text, category, severity}, or null if it is none."""
    add_function(database, "python_as_json", _python_as_json, ["varchar"], "varchar")
    inline = {name: name for name in ("file", "line", "flaw")} if fields.is_inline else {}
    fields = Spans(layout="inline") if inline else fields
    names = {"first": fields.start, "last": fields.end, "text": fields.text, "category": fields.category}
    names |= {"severity": fields.severity, **inline}
    layout = literal(json.dumps([dict.fromkeys(names.values(), "varchar")]))

    def span(value: Callable[[str, int], str]) -> str:
        return (
            "{" + ", ".join(f"'{key}': {value(name, index)}" for index, (key, name) in enumerate(names.items())) + "}"
        )

    of_struct = span(lambda name, _: f"span[{literal(name)}]")
    of_columns = span(lambda name, _: f"json_extract_string(cell, {pointer(name)} || '/' || n)")
    # An object gives its fields by name, and [start, end, category, severity] by position.
    of_json = span(lambda name, index: f"coalesce(span->>{pointer(name)}, span->>'/{_PLACES.get(index, 99)}')")
    database.execute(
        f"""
        create macro span_objects(cell) as list_transform(from_json(cell, {layout}), lambda span: {of_struct});
        create macro any_spans(cell) as try(case
            when json_type(cell) = 'ARRAY' then list_transform(from_json(cell, '["json"]'), lambda span: {of_json})
            when json_type(cell) = 'NULL' then []
            -- `datasets` keeps a list of objects as an object of lists.
            when json_type(cell, {pointer(fields.start)}) = 'ARRAY' then list_transform(
                range(greatest(json_array_length(cell, {pointer(fields.start)}),
                               json_array_length(cell, {pointer(fields.text)}))::bigint),
                lambda n: {of_columns})
            when json_type(cell) = 'OBJECT' then span_objects('[' || cell || ']') end);
        create macro span_list(cell) as case
            when cell = '[]' or blank(cell) then []
            else coalesce(
                case when starts_with(cell, '[{{"') then try(span_objects(cell)) end,
                any_spans(cell),
                list_transform([python_as_json(cell)], lambda respelt: any_spans(respelt))[1]
            ) end;
        create macro whole_number(number) as
            case when number = trunc(number) and abs(number) < 2e9 then number::bigint end;
        create macro offset_in(cell) as whole_number(try_cast(cell as double));
        create macro placed_spans(cell) as list_transform(span_list(cell), lambda span: struct_update(
            span,
            first := offset_in(span.first),
            last := case when span.last is null then offset_in(span.first) + coalesce(length(span.text), 0)
                         else offset_in(span.last) end,
            text := nullif(span.text, '')
        ));
        """
    )


def spans_of(rows: str, is_inline: bool = False) -> str:
    """A query with a row for each span of `rows`. A cell that cannot be read gives one row, with `unread` set."""
    origin = ", ".join(f"{f'span.{n}' if is_inline else 'null::varchar'} as {n}" for n in ("file", "line", "flaw"))
    return f"""
        with listed as (select seq, over_text, spans, placed_spans(spans) as list from {rows}),
        padded as (
            select seq, over_text, case when list is null then spans end as unread, coalesce(list, [null]) as list
            from listed
        ),
        each_span as (
            select * exclude (list), unnest(range(len(list))) as span_no, unnest(list) as span from padded
        )
        select seq, coalesce(over_text, '') as over_text, unread, span_no,
               span.text as span_text, span.category, span.severity,
               span.first as span_start, span.last as span_end, {origin}
        from each_span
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
