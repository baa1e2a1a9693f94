"""The typed columns that are stored beside a split's cells, so that no check parses a cell again."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.spans import Spans
from corpus_audit.readers.naming import TYPED
from corpus_audit.readers.typed.lists import as_json
from corpus_audit.readers.typed.spans import span_macros
from corpus_audit.readers.typed.turns import TURN_MACROS
from corpus_audit.store.database import THREADS, Connection, identifier, literal
from corpus_audit.text.text_hash import text_hashes
from corpus_audit.text.text_keys import NOTHING_VISIBLE, add_text_keys

NATIVE_SPANS = "native_spans"
"""The typed column that stands for the cells of the spans, where the file held them in types."""
KERNELS_FROM_BYTES = 1 << 17
"""A smaller batch is screened sooner than Numba is loaded. SQL then judges all its spans."""
_MACROS = r"""
    -- The texts in a list, in a list of objects, in an object of lists, or in an object keyed by letter or rater.
    create macro elements(cell) as case
        when json_type(cell) = 'ARRAY' and not regexp_matches(cell, '^\[\s*\{') then json_extract_string(cell, '$[*]')
        when json_type(cell) = 'ARRAY' then list_transform(
            json_extract(cell, '$[*]'), lambda item: coalesce(item->>'text', item->>'label', item->>'$'))
        when json_type(cell, '$.text') = 'ARRAY' then json_extract_string(cell, '$.text[*]')
        when json_type(cell) = 'OBJECT' then json_extract_string(cell, '$.*') end;
    -- Three or more zeros and ones cannot be a set. They say which classes the row has, by position.
    -- So do fewer, and booleans, where the whole column has that shape.
    create macro label_set(cell, are_flags) as list_sort(list_distinct(case
        when regexp_full_match(cell, '\[\s*[01](\.0)?(\s*,\s*[01](\.0)?){2,}\s*\]')
            or (are_flags and regexp_full_match(cell, '\[(\s*([01](\.0)?|true|false)\s*,?)+\]'))
        then list_transform(elements(cell), lambda flag, n: if(flag[1] in ('1', 't'), (n - 1)::varchar, null))
        when json_type(cell) = 'ARRAY' then elements(cell) end));
    create macro words(cell) as case when blank(cell) then [] else string_split(normalized(cell), ' ') end;
    create macro delimited(cell) as case
        when blank(cell) then []
        when regexp_full_match(cell, '[-\d.\s]+') then words(cell)
        else regexp_split_to_array(trim(cell), '\s*[,;|،]\s*') end;
"""


class Typing(NamedTuple):
    """All that decides how a data set's cells are parsed."""

    roles: dict[str, list[str]]
    spans: Spans | None
    shapes: Mapping[str, Shape]
    """Of the columns that are not plain text."""

    @classmethod
    def of(cls, contract: Contract, shapes: Mapping[str, Shape]) -> Self:
        return cls(contract.roles(), contract.spans, shapes)


class RowParser:
    """Adds the typed columns to the batches of one split. A batch gets only those that its cells call for."""

    def __init__(self, typing: Typing, stored_as: Mapping[str, str], database: Connection) -> None:
        self._typing, self._stored_as, self._database = typing, stored_as, database
        self._has_macros = False
        self.names: set[str] = set()
        """The typed columns that some screened batch has, without their prefix."""

    def typed(self, rows: pa.Table) -> pa.Table:
        """The rows with the columns that are parsed from their cells."""
        rows = self._with_native_spans(rows)
        batch = _Batch(rows, self._stored_as)
        expressions = self._expressions(batch, has_spans=f"{TYPED}spans" in rows.column_names)
        if not expressions:
            return rows
        if not self._has_macros:
            add_text_keys(self._database)
            spans = self._typing.spans
            self._database.execute(_MACROS + TURN_MACROS + (span_macros(spans) if spans else ""))
            self._has_macros = True
        cells = pa.table(batch.cells | {f"json_{name}": self._json(batch.cells[name]) for name in batch.parsed})
        turns = "".join(f", turns_in(json_{name}) as turns_{name}" for name in batch.chats)
        selected = ", ".join(f"{sql} as {identifier(name)}" for name, sql in expressions.items())
        typed = self._select(cells, f"select {selected} from (select * {turns} from cells)")
        for name, column in zip(expressions, typed.columns, strict=True):
            rows = rows.append_column(TYPED + name, column)
        return rows

    def screened(self, rows: pa.Table) -> pa.Table:
        """Typed rows with the columns that spare the checks a scan of the texts. Any thread may call this."""
        screens = pa.Table.from_batches([pa.record_batch(self._screens(batch)) for batch in rows.to_batches()])
        for name, column in zip(screens.column_names, screens.columns, strict=True):
            rows = rows.append_column(TYPED + name, column)
        if TYPED + NATIVE_SPANS in rows.column_names:
            # The view makes typed spans of the native ones. Only spans that came as text need a typed copy.
            cells = rows[self._stored_as[self._typing.roles["spans"][0]]]
            if cells.null_count == len(cells):
                rows = rows.drop_columns(f"{TYPED}spans")
        self.names.update(name.removeprefix(TYPED) for name in rows.column_names if name.startswith(TYPED))
        return rows

    def _screens(self, batch: pa.RecordBatch) -> dict[str, pa.Array]:
        def cells(*names: str | None) -> pa.Array:
            present = [name for name in names if name in batch.schema.names]
            return batch[present[0]] if present else pa.nulls(len(batch), pa.string())

        roles, is_large = self._typing.roles, batch.nbytes >= KERNELS_FROM_BYTES
        texts = [cells(f"{TYPED}text_{n}", self._stored_as.get(column)) for n, column in enumerate(roles["text"])]
        screens = {"text_hash": pa.array(text_hashes(texts, compiled=is_large))}
        for index, text in enumerate(texts):
            screens[f"blank_{index}"] = pc.match_substring_regex(text, NOTHING_VISIBLE).fill_null(True)
        if self._typing.spans:
            spans = batch[f"{TYPED}spans"]
            screens["span_count"] = spans.value_lengths()
            screens["spans_hold"] = pc.equal(screens["span_count"], 0).fill_null(False)
            if is_large:
                from corpus_audit.readers.typed.span_arrays import spans_hold

                screens["spans_hold"] = spans_hold(spans, cells(self._stored_as.get(roles["over"][0])))
        return screens

    def _with_native_spans(self, rows: pa.Table) -> pa.Table:
        """Where the file holds the spans in types they are not turned into JSON, which the view does on demand."""
        spans = self._typing.spans
        column = self._stored_as.get(str(spans and spans.column))
        if not spans or column not in rows.column_names or not pa.types.is_nested(rows[column].type):
            return rows
        from corpus_audit.readers.typed.span_arrays import native_spans

        native, index = rows[column], rows.column_names.index(column)
        typed = [native_spans(chunk, spans) for chunk in native.chunks]
        if any(chunk is None for chunk in typed):
            as_text = self._select(pa.table({"cell": native}), "select to_json(cell)::varchar from cells")[0]
            return rows.set_column(index, column, as_text)
        rows = rows.set_column(index, column, pa.nulls(len(rows), pa.string()))
        return rows.append_column(TYPED + NATIVE_SPANS, native).append_column(f"{TYPED}spans", pa.chunked_array(typed))

    def _expressions(self, batch: _Batch, has_spans: bool) -> dict[str, str]:
        roles = self._typing.roles
        expressions = self._texts(batch)
        if any(map(batch.has_lists, roles.get("label", []))):
            [column] = roles["label"]
            expressions["labels"] = f"label_set({batch.json(column)}, {self._typing.shapes.get(column) == 'flags'})"
        for role in ("tokens", "tags"):
            for column in roles.get(role, []):
                split = f"words({batch.cell(column)})"
                if self._typing.shapes.get(column):
                    split = f"coalesce(elements({batch.json(column)}), {split})"
                expressions[role] = split
        for role, otherwise in (("choices", "if(blank({}), [], null)"), ("votes", "delimited({})")):
            if len(roles.get(role, [])) == 1:
                [column] = roles[role]
                expressions[role] = f"coalesce(elements({batch.json(column)}), {otherwise.format(batch.cell(column))})"
        for role in ("chosen", "rejected"):
            for column in filter(batch.has_lists, roles.get(role, [])):
                expressions[role] = _preferred_answer(batch, column)
                turns = batch.turns(column)
                expressions[f"{role}_turns"] = f"if({turns}[-1].speaker is null, null, {turns})"
        for column in [] if has_spans else roles.get("spans", []):
            cell = f"if(blank({batch.cell(column)}) or {batch.cell(column)} = 'null', '[]', {batch.json(column)})"
            expressions["spans"] = f"spans_in({cell})"
        return expressions

    def _texts(self, batch: _Batch) -> dict[str, str]:
        """The texts, references and outputs of columns that hold lists or chats, and the first cell that does not."""
        roles, shapes = self._typing.roles, self._typing.shapes
        is_tokenized = shapes.get(roles["text"][0]) == "list"
        expressions: dict[str, str] = {}
        misfits = []
        for role in ("text", "reference", "output"):
            for index, column in enumerate(roles.get(role, [])):
                if column not in shapes:
                    continue
                cell, name = batch.cell(column), f"{role}_{index}"
                if shapes[column] == "chat":
                    parsed = batch.turns(column)
                    text = f"questions({parsed})" if role == "text" else f"last_answer({parsed})"
                    expressions.setdefault("turns", parsed)
                elif role == "reference" and not is_tokenized:
                    parsed = f"elements({batch.json(column)})"
                    text = f"list_filter({parsed}, lambda answer: not blank(answer))[1]"
                    expressions[f"answers_{index}"] = f"coalesce({parsed}, [{cell}])"
                else:
                    parsed = f"elements({batch.json(column)})"
                    text = f"array_to_string({parsed}, ' ')"
                expressions[name] = f"if({parsed} is null, {cell}, {text})"
                if role == "text" or shapes[column] == "chat":
                    misfits.append(f"when {parsed} is null and not blank({cell}) then {literal(column)}")
        return expressions | ({"misfit": f"case {' '.join(misfits)} end"} if misfits else {})

    def _json(self, cells: pa.ChunkedArray) -> pa.Array:
        """Each cell that holds a list or an object as JSON, and null for any other."""
        is_json = "regexp_matches(cell, '^[\\[{]') and json_valid(cell)"
        is_nested = r"regexp_matches(cell, '^\s*(?:[\[{(]|array\()')"
        sql = f"select coalesce({is_json}, false), coalesce({is_nested}, false) from cells"
        kinds = self._select(pa.table({"cell": cells}), sql)
        valid, looks_nested = (column.combine_chunks() for column in kinds.columns)
        printed = pc.and_not(looks_nested, valid)
        texts = pc.if_else(valid, cells.combine_chunks(), None)
        if printed.true_count:
            respelt = pa.array(map(as_json, cells.filter(printed).to_pylist()), texts.type)
            texts = pc.replace_with_mask(texts, printed, respelt)
        return texts

    def _select(self, cells: pa.Table, sql: str) -> pa.Table:
        # DuckDB gives each Arrow batch to one thread.
        pieces = cells.to_batches(max(2048, len(cells) // (2 * THREADS)))
        self._database.register("cells", pa.Table.from_batches(pieces, cells.schema))
        return self._database.sql(sql).to_arrow_table()


class _Batch:
    """Gives the SQL for a column's cell, its JSON or its turns, and notes which of them the query will need."""

    def __init__(self, rows: pa.Table, stored_as: Mapping[str, str]) -> None:
        self._rows, self._stored_as = rows, stored_as
        self.cells: dict[str, pa.ChunkedArray] = {}
        self.parsed: dict[str, None] = {}
        self.chats: dict[str, None] = {}

    def cell(self, column: str) -> str:
        name = f"cell_{column.encode(errors='replace').hex()}"
        self.cells[name] = self._column(column)
        return name

    def json(self, column: str) -> str:
        self.parsed[name := self.cell(column)] = None
        return f"json_{name}"

    def turns(self, column: str) -> str:
        self.json(column)
        self.chats[name := self.cell(column)] = None
        return f"turns_{name}"

    def has_lists(self, column: str) -> bool:
        cells = self._column(column)
        return any(pc.any(pc.starts_with(cells, start)).as_py() for start in ("[", "{", "('"))

    def _column(self, column: str) -> pa.ChunkedArray:
        stored = self._stored_as.get(column)
        if stored in self._rows.column_names:
            return self._rows[stored]
        return pa.chunked_array([pa.nulls(len(self._rows), pa.string())])


def _preferred_answer(batch: _Batch, column: str) -> str:
    """SQL for a chosen or rejected answer: a text, one turn, or the last turn of a conversation."""
    cell = batch.json(column)
    last = f"turns_in(if(json_type({cell}) = 'OBJECT', '[' || {cell} || ']', {cell}))[-1]"
    return f"if({last}.speaker is null, {batch.cell(column)}, coalesce({last}.content, ''))"
