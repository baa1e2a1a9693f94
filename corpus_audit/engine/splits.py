"""A stored split under fixed role names, so that no check sees a user's column name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.names import tagged_name
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.spans import INLINE_COLUMN
from corpus_audit.readers.batches import fold_header
from corpus_audit.readers.doubtful import SPANS_HOLD, files_with_doubtful_rows
from corpus_audit.readers.naming import TYPED
from corpus_audit.readers.typed.columns import NATIVE_SPANS
from corpus_audit.readers.typed.spans import typed_spans_of
from corpus_audit.readers.writing import REJECTS, row_files
from corpus_audit.store.database import identifier, literal, parquet
from corpus_audit.store.records import SplitRecord

ROW_BITS = 40
"""A row's `seq` is its split's position, shifted by this many bits, plus its number in the split."""
ROW_MASK = (1 << ROW_BITS) - 1
_BATCH_BYTES = 16 << 20
SCOPE_COLUMNS = {"dialect": "dialect", "label": "label", "group": "group_id", "system": "system", "rater": "rater"}

_TURNS = "struct(speaker varchar, content varchar, has_call boolean)[]"
_SPANS = "struct(first bigint, last bigint, text varchar, category varchar, severity varchar)[]"
_INDEX_COLUMN = re.compile(r"column 1|unnamed: \d+|__index_level_\d+__|index")


def scope_column(name: str, roles: Collection[str]) -> str:
    """The column of a split's view that stands for a role or column in `per`."""
    return SCOPE_COLUMNS[name] if name in SCOPE_COLUMNS and name in roles else f"per_{tagged_name(name)}".lower()


def stored_rows(record: SplitRecord, folder: Path) -> str:
    """A split as it is stored, with the user's column names."""
    if record.rows:
        return parquet(row_files(folder))
    own = "0::bigint as _row, 0::bigint as _part, 0::bigint as _record, '' as _file, 0::bigint as _line"
    return f"(select {own} limit 0)"


@dataclass(frozen=True)
class Split:
    """One stored split. docs/architecture.md lists the columns of its view."""

    contract: Contract
    name: str
    record: SplitRecord
    folder: Path
    held_in: str | None = None
    """A table that holds the stored rows, and is quicker to read than their files."""

    @property
    def position(self) -> int:
        return len(self.contract.earlier(self.name))

    @property
    def view(self) -> str:
        """The name of the view of this split's rows."""
        return f"split_{self.position}"

    def has(self, role: str) -> bool:
        return any(column in self.record.stored_as for column in self.contract.roles().get(role, []))

    def shape(self, role: str) -> Shape | None:
        """What the role's first column holds, or None for plain text."""
        return self.record.shapes.get(self.contract.roles()[role][0])

    @property
    def has_label_lists(self) -> bool:
        """Whether some row may have a list of labels."""
        return "labels" in (self.record.typed or [])

    def batch_rows(self) -> int:
        """How many rows make a batch of a few megabytes."""
        return max(16, min(100_000, _BATCH_BYTES * self.record.rows // max(self.stored_bytes(), 1)))

    def stored_bytes(self) -> int:
        return sum(path.stat().st_size for path in row_files(self.folder))

    def reject_files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{REJECTS}-*.parquet"))

    def lacks(self, column: str) -> str:
        """SQL that is true for a row whose file has no such column."""
        stored = self.record.stored_as.get(column)
        return self._by_file([str(stored not in file.columns) for file in self.record.files], "part")

    def scope_columns(self) -> list[str]:
        """Every column of the view that some check may compare rows within."""
        roles = self.contract.roles()
        per = [scope_column(name, roles) for name in self.contract.per_names()]
        return list(dict.fromkeys([*SCOPE_COLUMNS.values(), *per]))

    def role_query(
        self, more: Mapping[str, str] | None = None, where: str = "true", only: Collection[str] | None = None
    ) -> str:
        """The query behind the view. `more` adds columns and `where` picks rows, both over the table `stored`.

        `only` names the view's columns that are wanted, which makes the query quicker to plan.
        """
        columns = self._place_columns() | self._text_columns() | self._answer_columns()
        columns |= self._per_columns(columns)
        if only is not None:
            columns = {name: columns[name] for name in only}
        columns |= more or {}
        # Spans that came in their own types are turned into text only for a caller who may read it.
        rows = self.held_in or stored_rows(self.record, self.folder)
        rows = self._with_spans_as_text(rows) if more else rows
        selected = ", ".join(f"{expression} as {identifier(name)}" for name, expression in columns.items())
        return f"select {selected} from {rows} as stored where {where}"

    def narrowed_to(self, numbers: str) -> Split:
        """The split, for `role_query`, with only the rows whose numbers this SQL gives.

        They are gathered first. Straight from a scan, `to_json` would also convert the lists of the rows in between.
        """
        rows = self.held_in or stored_rows(self.record, self.folder)
        picked = f"(with picked as materialized (from {rows} where _row in ({numbers})) from picked)"
        return replace(self, held_in=picked)

    def doubtful_rows(self) -> str:
        """A table of the view's rows whose spans may miss their text. Most are read from their own small files."""
        if not self.record.rows:
            return self.view
        narrowed = self if self.held_in else replace(self, held_in=parquet(files_with_doubtful_rows(self.folder)))
        return f"({narrowed.role_query(where=f'not {SPANS_HOLD}')})"

    def identity(self) -> str:
        """SQL over `stored` for a hash of a row's content, which does not change with its place or its format.

        It leaves out the id and a data frame's index, which are often only row numbers, and the columns that
        tell the splits apart.
        """
        left_out = [*self.contract.columns.id, INLINE_COLUMN]
        left_out += [name for part in self.contract.splits[self.name] for name in part.where]
        skipped = {self.record.stored_as.get(name) for name in left_out}
        cells = [
            f"{literal(fold_header(name))} || chr(30) || nullif(stored.{identifier(name)}, '')"
            for name in sorted(self.record.columns, key=fold_header)
            if name not in skipped and not _INDEX_COLUMN.fullmatch(fold_header(name))
        ]
        return f"md5(concat_ws(chr(31), {', '.join(cells or [literal('')])}))"

    def stored_rows(self) -> str:
        """A table of the split as it is stored, with the user's column names and every cell as text."""
        return self._with_spans_as_text(stored_rows(self.record, self.folder))

    def _with_spans_as_text(self, rows: str) -> str:
        if NATIVE_SPANS not in (self.record.typed or []):
            return rows
        column = identifier(self.record.stored_as[self.contract.roles()["spans"][0]])
        return (
            f"(select * replace (coalesce({column}, to_json({TYPED}{NATIVE_SPANS})::varchar) as {column}) from {rows})"
        )

    def _place_columns(self) -> dict[str, str]:
        files = self.record.files
        sheet = self._by_file([literal(file.sheet) if file.sheet else "null::varchar" for file in files])
        unit = self._by_file([literal(file.unit) for file in files])
        ids = [f"filled({cell})" for cell in self._cells("id")] or ["null::varchar"]
        return {
            "seq": f"{self.position << ROW_BITS} + _row",
            "position": str(self.position),
            "split": literal(self.name),
            "row_no": "_row",
            "part": "_part",
            "record": "_record",
            "file": "_file",
            "line": "_line",
            "sheet": sheet,
            "unit": unit,
            "place": f"_file || coalesce(', sheet ' || {sheet}, '') || ', ' || {unit} || ' ' || _line",
            "blind": self._by_file([str(file.blind or self.record.blind) for file in files]),
            "is_owners": self._by_file([str(file.is_owners) for file in files]),
            "id": " || ' | ' || ".join(ids),
            "id_key": " || chr(31) || ".join(ids),
            **{f"id_{index}": cell for index, cell in enumerate(ids)},
            **{name: self._filled(role) for role, name in SCOPE_COLUMNS.items() if role != "label"},
        }

    def _text_columns(self) -> dict[str, str]:
        texts, references, outputs = (
            [self._typed(f"{role}_{index}", cell) for index, cell in enumerate(self._cells(role))]
            for role in ("text", "reference", "output")
        )
        answers = [self._typed(f"answers_{index}", f"[{cell}]") for index, cell in enumerate(references)]
        filled_answers = f"list_filter({' || '.join(answers)}, lambda answer: not blank(answer))"
        return {
            "text": texts[0] if len(texts) == 1 else f"concat_ws(chr(10), {', '.join(texts)})",
            **{f"text_{index}": cell for index, cell in enumerate(texts)},
            "reference": references[0] if references else "null::varchar",
            **{f"reference_{index}": cell for index, cell in enumerate(references)},
            "answers": filled_answers if answers else "[]::varchar[]",
            "output": outputs[0] if outputs else "null::varchar",
            "over_text": self._first("over"),
            **{name: self._typed(name, f"null::{_TURNS}") for name in ("turns", "chosen_turns", "rejected_turns")},
            "text_hash": self._screen("text_hash", "ubigint"),
            **{f"is_blank_{index}": self._screen(f"blank_{index}", "boolean") for index in range(len(texts))},
            "misfit": self._typed("misfit", "null::varchar"),
        }

    def _answer_columns(self) -> dict[str, str]:
        label = self._filled("label")
        labels = f"case when {label} is null then [] else [{label}] end"
        if self.has_label_lists:
            listed = f"stored.{TYPED}labels"
            labels = f"coalesce({listed}, {labels})"
            label = f"case when {listed} is null then {label} when len({listed}) = 1 then {listed}[1] "
            label += f"else to_json({listed})::varchar end"
        return {
            "label": label,
            "labels": labels,
            "unlabelled": "coalesce(_unlabelled, false)" if self.record.has_unlabelled else "false",
            **{role: self._typed(role, "null::varchar[]") for role in ("tokens", "tags")},
            **{
                role: self._typed(role, f"[{', '.join(self._cells(role))}]::varchar[]") for role in ("choices", "votes")
            },
            **{role: f"coalesce({self._typed(role, 'null')}, {self._first(role)})" for role in ("chosen", "rejected")},
            "score": f"number_in({self._first('score')})" if self.has("score") else "null::double",
            "score_cell": self._first("score"),
            "spans": self._spans(),
            "span_count": self._screen("span_count", "integer") if self.contract.spans else "0",
            "spans_cell": self._first("spans"),
        }

    def _spans(self) -> str:
        """Spans that came in their own types are stored only so, and get the names of a typed span here."""
        typed = self._typed("spans", f"null::{_SPANS}")
        if not (self.contract.spans and NATIVE_SPANS in (self.record.typed or [])):
            return typed
        native = typed_spans_of(f"stored.{TYPED}{NATIVE_SPANS}", self.contract.spans)
        return f"coalesce({native}, {typed}, case when {self._first('spans')} is null then [] end)"

    def _per_columns(self, columns: Mapping[str, str]) -> dict[str, str]:
        """A role stands for its normalized value, and any other name for the cell of that column."""
        roles, per = self.contract.roles(), {}
        for name in self.contract.per_names():
            if scope_column(name, roles) not in SCOPE_COLUMNS.values():
                value = self._cell(name)
                if name == "reference":
                    value = f"array_to_string({columns['answers']}, chr(31))"
                elif name in roles:
                    value = f"({columns.get(name, self._first(name))})::varchar"
                per[scope_column(name, roles)] = f"normalized(filled({value}))"
        return per

    def _by_file(self, values: Sequence[str], index: str = "_part") -> str:
        return values[0] if len(set(values)) == 1 else f"[{', '.join(values)}][{index} + 1]"

    def _typed(self, name: str, otherwise: str) -> str:
        return f"stored.{TYPED}{name}" if name in (self.record.typed or []) else otherwise

    def _screen(self, name: str, kind: str) -> str:
        return f"stored.{TYPED}{name}" if self.record.rows else f"null::{kind}"

    def _cell(self, column: str) -> str:
        stored = self.record.stored_as.get(column)
        return f"stored.{identifier(stored)}" if stored else "null::varchar"

    def _cells(self, role: str) -> list[str]:
        return list(map(self._cell, self.contract.roles().get(role, [])))

    def _filled(self, role: str) -> str:
        return f"filled({self._first(role)})" if self.has(role) else "null::varchar"

    def _first(self, role: str) -> str:
        return next(iter(self._cells(role)), "null::varchar")
