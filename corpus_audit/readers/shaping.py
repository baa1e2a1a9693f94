"""Apply a part's settings to its rows: `unnest`, dotted names, class names, `set` and `where`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.contract.parts import Part
from corpus_audit.readers.batches import Batch, fold_header, renamed
from corpus_audit.readers.naming import ColumnNames
from corpus_audit.store.database import Connection, identifier, pointer

NO_CLASS = "-1"


def columns_wanted(part: Part, role_columns: Iterable[str]) -> list[str]:
    return [*role_columns, *part.where, *part.unnest, *part.set]


def prefixes(name: str) -> list[str]:
    """Return the columns that a dotted name could be a field of, longest first."""
    steps = name.split(".")
    return [".".join(steps[:length]) for length in range(len(steps) - 1, 0, -1)]


def _are_names(cells: pa.ChunkedArray, names: Sequence[str], is_typed_as_text: bool) -> bool:
    """Return whether the cells hold class names that look like ids, such as -1, 0 and 1, and not the ids.

    Where either fits, `datasets` takes text for a name, and a number in a CSV file for an id.
    """
    ids = {NO_CLASS, *map(str, range(len(names)))}
    if not any(name in ids and name != str(index) for index, name in enumerate(names)):
        return False
    numbers = {number for cell in cells.unique().drop_null().to_pylist() for number in re.findall(r"-?[\d.]+", cell)}
    as_names, as_ids = len(numbers & set(names)), len(numbers & (ids - {NO_CLASS}))
    return as_names > as_ids or (as_names == as_ids and is_typed_as_text)


def is_among(cells: pa.Array | pa.ChunkedArray, values: Iterable[str]) -> pa.Array | pa.ChunkedArray:
    """Return for each cell whether it is one of the values, in any letter case or spacing."""
    cells, wanted = cells.fill_null(""), set(map(fold_header, values))
    spellings = [cell for cell in cells.unique().to_pylist() if fold_header(cell) in wanted]
    return pc.is_in(cells, pa.array(spellings, pa.string()))


@dataclass
class Shaper:
    """Shapes the batches of one file."""

    file: str
    part: Part
    names: ColumnNames
    label: str | None
    card_classes: Mapping[str, list[str]]
    database: Connection
    records: int = 0

    def __post_init__(self) -> None:
        self.columns: dict[str, None] = {}
        self._holds_names: dict[str, bool] = {}
        self.card_classes = {renamed(name, self.part.rename): names for name, names in self.card_classes.items()}

    def shape(self, batch: Batch) -> pa.Table:
        count = len(batch.lines)
        places = {"_line": batch.lines, "_record": np.arange(self.records, self.records + count)}
        self.records += count
        stored = self.names.of_header(batch.cells.column_names, self.file)
        rows = pa.table(dict(zip(stored, batch.cells, strict=True)) | places)
        self.columns |= dict.fromkeys(stored)
        if self.part.unnest:
            rows = self._unnested(rows)
        rows = self._with_fields(rows)
        rows = self._with_class_names(rows, {**self.card_classes, **batch.class_names}, batch.integer_columns)
        for name, value in self.part.set.items():
            rows = self._with(rows, self.names.stored_as[name], pa.repeat(value, len(rows)))
        for name, values in self.part.where.items():
            column = self.names.stored_as[name]
            cells = rows[column] if column in rows.column_names else pa.nulls(len(rows), pa.string())
            rows = rows.filter(is_among(cells, values))
        return rows

    def _with(self, rows: pa.Table, column: str, cells: pa.Array) -> pa.Table:
        self.columns[column] = None
        if column in rows.column_names:
            return rows.set_column(rows.column_names.index(column), column, cells)
        return rows.append_column(column, cells)

    def _select(self, rows: pa.Table, expressions: str, **parameters: object) -> pa.Table:
        self.database.register("batch", rows)
        return self.database.sql(f"select {expressions} from batch", params=parameters or None).to_arrow_table()

    def _unnested(self, rows: pa.Table) -> pa.Table:
        """Return a row for each element. An empty list gives an empty row and a short one is padded, to be found."""
        rows = self._with_fields(rows, self.part.unnest)
        lists = [identifier(c) for c in map(self.names.stored_as.get, self.part.unnest) if c and c in rows.column_names]
        if not lists:
            return rows
        elements = ", ".join(
            f"unnest(coalesce(nullif(try(json_extract_string({name}, '$[*]')), []), [null])) as {name}"
            for name in lists
        )
        return self._select(rows, f"* replace ({elements})")

    def _with_fields(self, rows: pa.Table, only: Iterable[str] | None = None) -> pa.Table:
        by_folded_name = {fold_header(column): column for column in rows.column_names}
        for name in self.names.stored_as if only is None else only:
            stored = self.names.stored_as[name]
            outer = next((prefix for prefix in prefixes(name) if fold_header(prefix) in by_folded_name), None)
            if outer and stored not in rows.column_names:
                column, fields = identifier(by_folded_name[fold_header(outer)]), name[len(outer) + 1 :].split(".")
                cells = self._select(rows, f"try(json_extract_string({column}, {pointer(*fields)}))")[0]
                if cells.null_count < len(cells):
                    rows = self._with(rows, stored, cells)
        return rows

    def _with_class_names(
        self, rows: pa.Table, classes: Mapping[str, list[str]], integer_columns: Collection[str] | None
    ) -> pa.Table:
        """Return the rows with each class id replaced by its name, and -1 by nothing."""
        by_folded_name = {fold_header(column): column for column in rows.column_names}
        for name, names in classes.items():
            if not (column := by_folded_name.get(fold_header(name))):
                continue
            if column not in self._holds_names:
                is_integer = fold_header(name) in map(fold_header, integer_columns or ())
                is_text = integer_columns is not None and not is_integer
                self._holds_names[column] = not is_integer and _are_names(rows[column], names, is_text)
            if self._holds_names[column]:
                continue
            cell, known = identifier(column), {str(index): label for index, label in enumerate(names)}
            named, unlabelled = self._select(
                rows,
                f"""
                case when {cell} = $none then null
                     when starts_with({cell}, '[') then coalesce(try(to_json(list_transform(
                        json_extract_string({cell}, '$[*]'), lambda id: coalesce(map($ids, $names)[id], id)
                     ))::varchar), {cell})
                     else coalesce(map($ids, $names)[regexp_replace({cell}, '\\.0$', '')], {cell}) end,
                coalesce({cell} = $none, false)
                """,
                none=NO_CLASS,
                ids=list(known),
                names=list(known.values()),
            )
            rows = self._with(rows, column, named)
            if column == self.label:
                rows = rows.append_column("_unlabelled", unlabelled)
        return rows
