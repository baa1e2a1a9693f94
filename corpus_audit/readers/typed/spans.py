"""A cell of spans, in any of its layouts, as SQL macros over JSON."""

import json
from collections.abc import Callable

from corpus_audit.contract.spans import Spans
from corpus_audit.store.database import identifier, literal, pointer

_POSITIONS = {"first": 0, "last": 1, "category": 2, "severity": 3}
"""The places of the fields in a span that is written as a list."""
_INLINE_FIELDS = ("file", "line", "flaw")
_OFFSET_MACROS = """
    create macro whole_number(number) as case when number = trunc(number) and abs(number) < 2e9 then number::bigint end;
    create macro offset_in(cell) as whole_number(try_cast(cell as double));
    create macro placed(spans) as list_transform(spans, lambda span: struct_update(
        span,
        first := offset_in(span.first),
        last := case when span.last is null then offset_in(span.first) + length(span.text)
                     else offset_in(span.last) end,
        text := nullif(span.text, '')
    ));
"""


def span_fields(spans: Spans) -> dict[str, str]:
    """The name in the data of each field of a typed span."""
    names = Spans(layout="inline") if spans.is_inline else spans
    fields = {"first": names.start, "last": names.end, "text": names.text}
    fields |= {"category": names.category, "severity": names.severity}
    return fields | {name: name for name in _INLINE_FIELDS if spans.is_inline}


def typed_spans_of(column: str, spans: Spans) -> str:
    """SQL for the typed spans of a column that `span_arrays.native_spans` has accepted. A field it lacks is null."""
    fields = span_fields(spans)
    kinds = dict.fromkeys(fields.values(), "varchar") | dict.fromkeys([fields["first"], fields["last"]], "bigint")
    own_type = ", ".join(f"{identifier(name)} {kind}" for name, kind in kinds.items())
    typed = ", ".join(f"'{key}': span[{literal(name)}]" for key, name in fields.items())
    return f"list_transform({column}::struct({own_type})[], lambda span: {{{typed}}})"


def span_macros(spans: Spans) -> str:
    """SQL that adds `spans_in(json)`: a list of {first, last, text, category, severity}, or null if it is none."""
    fields = span_fields(spans)

    def struct(value: Callable[[str, str], str]) -> str:
        return "{" + ", ".join(f"'{key}': {value(key, name)}" for key, name in fields.items()) + "}"

    if spans.layout == "indices":
        bounds = {"first": "start::varchar", "last": "ends[n]::varchar"}
        return f"""
            {_OFFSET_MACROS}
            create macro runs(indices) as list_transform(
                [list_transform(list_filter(indices, lambda index, n: indices[n + 1] is distinct from index + 1),
                                lambda index: index + 1)],
                lambda ends: list_transform(
                    list_filter(indices, lambda index, n: n = 1 or indices[n - 1] <> index - 1),
                    lambda start, n: {struct(lambda key, _: bounds.get(key, "null::varchar"))}
                )
            )[1];
            create macro spans_in(cell) as placed(list_transform(
                [list_sort(list_distinct(try(from_json_strict(cell, '["bigint"]'))))], lambda indices: runs(indices)
            )[1]);
        """

    def of_json(key: str, name: str) -> str:
        """A field by its name, by its dotted path, or by its position in a list."""
        paths = [pointer(name), pointer(*name.split(".")), *([f"'/{_POSITIONS[key]}'"] if key in _POSITIONS else [])]
        return f"coalesce({', '.join(f'span->>{path}' for path in dict.fromkeys(paths))})"

    # A list of flat objects is read fastest as structs. Those have no dotted names, and ignore letter case.
    names = dict.fromkeys(fields.values(), "varchar")
    flat_case = ""
    if not any("." in name for name in names) and len({name.lower() for name in names}) == len(names):
        flat_case = f"""when starts_with(cell, '[{{"') then list_transform(
            from_json(cell, {literal(json.dumps([names]))}),
            lambda span: {struct(lambda _, name: f"span[{literal(name)}]")})"""
    start, text = pointer(fields["first"]), pointer(fields["text"])
    return f"""
        {_OFFSET_MACROS}
        create macro span_of(span) as {struct(of_json)};
        create macro any_spans(cell) as case
            {flat_case}
            when json_type(cell, '/0') in ('BIGINT', 'UBIGINT') then [span_of(cell)]
            when json_type(cell) = 'ARRAY' then list_transform(json_extract(cell, '$[*]'), lambda span: span_of(span))
            -- `datasets` keeps a list of objects as an object of lists.
            when json_type(cell, {start}) = 'ARRAY' then list_transform(
                range(greatest(json_array_length(cell, {start}), json_array_length(cell, {text}))::bigint),
                lambda n: {struct(lambda _, name: f"json_extract_string(cell, {pointer(name)} || '/' || n)")})
            when cell = '{{}}' then []
            -- Spans that are keyed by name have the key as their category.
            when span_of(cell).first is null and json_type(json_extract(cell, '$.*')[1]) in ('OBJECT', 'ARRAY', 'NULL')
            then flatten(list_transform(json_extract(cell, '$.*'), lambda named, n: list_transform(
                case when json_type(named) = 'NULL' then []
                     when json_type(named, '/0') in ('OBJECT', 'ARRAY') or named::varchar = '[]'
                     then json_extract(named, '$[*]') else [named] end,
                lambda span: struct_update(span_of(span), category := json_keys(cell)[n]))))
            when json_type(cell) = 'OBJECT' then [span_of(cell)] end;
        create macro spans_in(cell) as placed(case when cell = '[]' then [] else try(any_spans(cell)) end);
    """
