"""A stored split under fixed role names, so that no check sees a user's column name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.schema import Contract
from corpus_audit.readers.writing import REJECTS, ROWS
from corpus_audit.store.database import identifier, literal, parquet
from corpus_audit.store.records import SplitRecord

ROW_BITS = 40
_BATCH_BYTES = 16 << 20
SCOPE_COLUMNS = {"dialect": "dialect", "label": "label", "group": "group_id", "system": "system", "rater": "rater"}

MACROS = """
    create macro elements(cell) as try(from_json(cell, '["varchar"]'));
    create macro turns(cell, speakers) as list_transform(
        list_filter(
            try(from_json(cell, '[{"role": "varchar", "from": "varchar", "content": "varchar", "value": "varchar"}]')),
            lambda turn: list_contains(speakers, lower(coalesce(turn.role, turn."from")))
        ),
        lambda turn: coalesce(turn.content, turn.value)
    );
    create macro label_set(cell) as
        coalesce(list_sort(list_distinct(elements(cell))), case when blank(cell) then [] else [cell] end);
    create macro set_name(labels, cell) as
        case when len(labels) = 1 then labels[1] when not blank(cell) then to_json(labels)::varchar end;
"""
_ASKING = "['user', 'human', 'prompter']"
_ANSWERING = "['assistant', 'gpt', 'model', 'bot', 'chatgpt']"


def stored_rows(record: SplitRecord, folder: Path) -> str:
    """A split as it is stored, with the user's column names."""
    if record.rows:
        return parquet(sorted(folder.glob(f"{ROWS}-*.parquet")))
    own = "0::bigint as _row, 0::bigint as _part, 0::bigint as _record, '' as _file, 0::bigint as _line"
    return f"(select {own} limit 0)"


@dataclass(frozen=True)
class Split:
    contract: Contract
    name: str
    record: SplitRecord
    folder: Path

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
        return self._shape(self.contract.roles()[role][0])

    def batch_rows(self) -> int:
        """How many rows make a batch of a few megabytes."""
        size = sum(path.stat().st_size for path in self.folder.glob(f"{ROWS}-*"))
        return max(16, min(100_000, _BATCH_BYTES * self.record.rows // max(size, 1)))

    def reject_files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{REJECTS}-*.parquet"))

    def lacks(self, column: str) -> str:
        """SQL that is true for a row whose file has no such column."""
        stored = self.record.stored_as.get(column)
        return self._by_file([str(stored not in file.columns) for file in self.record.files], "part")

    def role_query(self, more: Mapping[str, str] | None = None) -> str:
        """`more` adds columns, computed from the table `stored`."""
        roles, files = self.contract.roles(), self.record.files
        ids = [f"filled({self._cell(column)})" for column in roles.get("id", [])] or ["null::varchar"]
        texts = [self._text(column) for column in roles["text"]]
        label = self._first("label")
        if self.has("label") and self.shape("label"):
            labels = f"label_set({label})"
            label = f"set_name({labels}, {label})"
        else:
            label = f"filled({label})"
            labels = f"case when {label} is null then [] else [{label}] end"
        columns = {
            "seq": f"{self.position << ROW_BITS} + _row",
            "position": str(self.position),
            "split": literal(self.name),
            "row_no": "_row",
            "part": "_part",
            "record": "_record",
            "file": "_file",
            "line": "_line",
            "sheet": self._by_file([literal(file.sheet) if file.sheet else "null::varchar" for file in files]),
            "unit": self._by_file([literal(file.unit) for file in files]),
            "blind": self._by_file([str(file.blind or self.record.blind) for file in files]),
            "unlabelled": "coalesce(_unlabelled, false)" if self.record.has_unlabelled else "false",
            "id": " || ' | ' || ".join(ids),
            "id_key": " || chr(31) || ".join(ids),
            "text": texts[0] if len(texts) == 1 else f"concat_ws(chr(10), {', '.join(texts)})",
            "reference": self._answer("reference"),
            "output": self._answer("output"),
            "label": label,
            "labels": labels,
            **{name: f"filled({self._first(role)})" for role, name in SCOPE_COLUMNS.items() if role != "label"},
            "spans": self._first("spans"),
            "over_text": self._first("over"),
            **{f"id_{index}": cell for index, cell in enumerate(ids)},
            **{f"text_{index}": cell for index, cell in enumerate(texts)},
            **{
                f"reference_{index}": self._answer("reference", index)
                for index in range(len(roles.get("reference", [])))
            },
        }
        selected = ", ".join(
            f"{expression} as {identifier(name)}" for name, expression in {**columns, **(more or {})}.items()
        )
        return f"select {selected} from {self.stored_rows()} as stored"

    def stored_rows(self) -> str:
        return stored_rows(self.record, self.folder)

    def _by_file(self, values: Sequence[str], index: str = "_part") -> str:
        return values[0] if len(set(values)) == 1 else f"[{', '.join(values)}][{index} + 1]"

    def _shape(self, column: str) -> Shape | None:
        return self.record.shapes.get(self.record.stored_as.get(column, ""))

    def _cell(self, column: str) -> str:
        stored = self.record.stored_as.get(column)
        return f"stored.{identifier(stored)}" if stored else "null::varchar"

    def _first(self, role: str) -> str:
        return self._cell(self.contract.roles().get(role, [""])[0])

    def _text(self, column: str) -> str:
        cell = self._cell(column)
        match self._shape(column):
            case "chat":
                return f"array_to_string(turns({cell}, {_ASKING}), chr(10))"
            case "list":
                return f"coalesce(array_to_string(elements({cell}), ' '), {cell})"
            case _:
                return cell

    def _answer(self, role: str, index: int = 0) -> str:
        column = self.contract.roles().get(role, [""])[index]
        if self._shape(column) == "chat":
            return f"turns({self._cell(column)}, {_ANSWERING})[-1]"
        return self._text(column)
