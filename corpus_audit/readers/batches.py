"""What every reader is given, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_audit.contract.parts import Part
from corpus_audit.errors import UnreadableError, listed
from corpus_audit.sources.cells import as_cell
from corpus_audit.store.artifacts import Scratch
from corpus_audit.store.database import Connection

Numbers = NDArray[np.int64]
MAX_COLUMNS = 5_000


@dataclass(frozen=True)
class Request:
    name: str
    path: Path
    part: Part
    expected: Collection[str]
    """Column names, folded, by which the header can be told from a title."""
    database: Connection
    scratch: Scratch
    native_column: str | None = None
    """The folded name of a column that the reader may give as an Arrow list, and not as JSON text."""

    @cached_property
    def header_names(self) -> set[str]:
        """The expected names, with those that the part's own settings speak of."""
        part = self.part
        named = [*part.rename, *part.sentence_id, *(part.join.on if part.join else [])]
        return {*self.expected, *map(fold_header, named)}


class Reject(NamedTuple):
    line: int
    reason: str
    text: str

    @classmethod
    def of(cls, line: int, reason: str, content: bytes) -> Reject:
        return cls(int(line), reason, content[:2000].decode(errors="replace").rstrip("\r\n"))


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one file. But for the request's native column, a cell is text or null, and a list is JSON."""

    cells: pa.Table
    lines: Numbers
    rejects: list[Reject] = field(default_factory=list)
    unit: str = "line"
    sheet: str | None = None
    first_column: int = 0
    """How many empty columns of the sheet lie to the left of the table."""
    class_names: Mapping[str, list[str]] = field(default_factory=dict)
    integer_columns: Collection[str] | None = None
    """The columns that the file itself types as integers, or lists of them. None in a format with no types."""


def fold_header(name: str) -> str:
    """Return a column name without the case, stray spaces and invisible marks that spreadsheets add."""
    return " ".join(name.strip("\ufeff\u200e\u200f\u200b\u202a\u202b\u202c").split()).casefold()


def renamed(column: str, new_names: Mapping[str, str]) -> str:
    """Return a column's new name, whatever the case and spacing of its old one."""
    return next((new for old, new in new_names.items() if fold_header(old) == fold_header(column)), column)


def column_indices(request: Request, batch: Batch, names: Sequence[str], key: str) -> list[int]:
    """Return the position of each column that the contract names under `key`."""
    header = [fold_header(name) for name in batch.cells.column_names]
    if missing := [name for name in names if fold_header(name) not in header]:
        raise UnreadableError(
            f"{request.name} has no column {listed(missing)}. Deliver the column.",
            advice=f"If it has another name, correct `{key}` in the contract, or `rename` it.",
            missing_columns=missing,
        )
    return [header.index(fold_header(name)) for name in names]


def is_native(request: Request, name: str, kind: pa.DataType) -> bool:
    """Return whether a column may stay as it is: the request's native one, if it is a list of flat objects."""
    is_list_of_objects = pa.types.is_list(kind) and pa.types.is_struct(kind.value_type)
    if not is_list_of_objects or fold_header(name) != request.native_column:
        return False
    return all(pa.types.is_string(member.type) or pa.types.is_integer(member.type) for member in kind.value_type)


def refuse_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UnreadableError(f"{name} has more than {MAX_COLUMNS:,} columns. Deliver one row for each text.")


def without_empty_rows(batch: Batch) -> Batch:
    filled = np.zeros(len(batch.lines), bool)
    for column in batch.cells:
        filled |= pc.binary_length(column).to_numpy() > 0
        if filled.all():
            return batch
    return replace(batch, cells=batch.cells.filter(filled), lines=batch.lines[filled])


def table_of(rows: Sequence[Mapping[str, Any]], name: str) -> pa.Table:
    """Return parsed JSON objects as cells."""
    columns = dict.fromkeys(column for row in rows for column in row)
    refuse_width(name, len(columns))
    return pa.table({column: pa.array([as_cell(row.get(column)) for row in rows], pa.string()) for column in columns})
