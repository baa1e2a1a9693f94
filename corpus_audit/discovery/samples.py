"""The first rows of a table, and what their columns look like."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

from corpus_audit.contract.columns import Shape
from corpus_audit.discovery import vocabulary
from corpus_audit.readers.batches import fold_header
from corpus_audit.readers.shapes import shape_of
from corpus_audit.readers.typed.lists import parse_cell

EXAMINED = 100
"""How many cells of a column are looked at closely."""
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?\s*")
_LETTER = re.compile(r"[^\W\d_]")
_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_CODE = re.compile(r"(?=.*[\d/])[!-~]+|[\d\s:/.+TZ-]+")


@dataclass(frozen=True, eq=False)
class Column:
    """The sampled cells of one column. Lists and objects are in them as text."""

    name: str
    cells: Sequence[str | None]

    @property
    def plain_name(self) -> str:
        return vocabulary.plain(self.name)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell and not cell.isspace()]

    @property
    def filled_share(self) -> float:
        return len(self.filled) / max(len(self.cells), 1)

    @cached_property
    def values(self) -> set[str]:
        """The distinct cells that are not blank."""
        return set(self.filled)

    @cached_property
    def examined(self) -> list[str]:
        """Some filled cells from all over the sample, since a file may be sorted."""
        return _spread(self.filled)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the examined cells, from 0 to 1, that pass a test."""
        return sum(bool(test(cell)) for cell in self.examined) / max(len(self.examined), 1)

    @cached_property
    def length(self) -> float:
        """The mean count of characters in a filled cell."""
        return sum(map(len, self.examined)) / max(len(self.examined), 1)

    @cached_property
    def words(self) -> float:
        """The mean count of words in a filled cell, counting no more than 50 in each."""
        return sum(len(cell.split(maxsplit=49)) for cell in self.examined) / max(len(self.examined), 1)

    @cached_property
    def nested(self) -> list[Any]:
        """Some of the lists and objects that hold something; none unless most cells are lists or objects."""
        if self.share(lambda cell: cell.lstrip().startswith(("[", "{", "(", "array("))) <= 0.5:
            return []
        some = _spread([cell for cell in self.filled if cell not in ("[]", "{}")])
        values = [value for cell in some if (value := parse_cell(cell)) and isinstance(value, list | tuple | dict)]
        return values if len(values) * 2 > len(some) else []

    @cached_property
    def lists(self) -> list[list[Any]]:
        return [list(value) for value in self.nested if not isinstance(value, dict)]

    @cached_property
    def items(self) -> list[Any]:
        """The first elements of each of the lists."""
        return [item for value in self.lists for item in value[:20]]

    @cached_property
    def shape(self) -> Shape | None:
        return shape_of([json.dumps(value, default=str, skipkeys=True) for value in self.lists[:20]])

    @cached_property
    def is_flat_list(self) -> bool:
        """Whether the cells are lists of words or numbers."""
        return bool(self.items) and not any(isinstance(item, list | tuple | dict) for item in self.items)

    @cached_property
    def is_scalar(self) -> bool:
        return not self.nested and self.share(lambda cell: cell in ("[]", "{}")) < 1

    @cached_property
    def numbers(self) -> list[float]:
        """The examined cells that are numbers; none unless most are."""
        numbers = [float(cell) for cell in self.examined if len(cell) < 40 and _NUMBER.fullmatch(cell)]
        return numbers if len(numbers) * 2 > len(self.examined) else []

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it holds a few short values again and again."""
        if not (self.filled and self.is_scalar):
            return False
        variety = len(self.values) / len(self.filled)
        if self.words <= 3 and self.length <= 35:
            return variety <= 0.67 or (self.length <= 2 and len(self.values) <= 10)
        return self.words <= 6 and self.length <= 50 and variety <= 0.1

    @cached_property
    def has_words(self) -> bool:
        """Whether the cells hold words, and not numbers, ids, dates, addresses or objects."""
        if not self.is_scalar:
            return self.is_flat_list and all(isinstance(item, str) for item in self.items)
        return self.share(lambda cell: _LETTER.search(cell) and not _CODE.fullmatch(cell)) > 0.3

    @property
    def is_text(self) -> bool:
        """Whether the cells hold words that are no categories."""
        return self.has_words and not self.is_categorical

    @property
    def is_prose(self) -> bool:
        """Whether the cells are phrases or longer, in a script with or without spaces."""
        is_long = self.words >= 2.5 or (self.length >= 10 and self.share(str.isascii) < 0.5)
        return self.is_scalar and self.is_text and is_long

    @property
    def is_arabic(self) -> bool:
        return self.share(_ARABIC_LETTER.search) > 0.5

    def inner(self, key: str) -> "Column":
        """The column of one field of the objects in this one."""
        objects = (parse_cell(cell) if cell else None for cell in self.cells)
        return Column(f"{self.name}.{key}", [_as_cell(o.get(key)) if isinstance(o, dict) else None for o in objects])

    @cached_property
    def keys(self) -> list[str]:
        """The fields of the objects in this column."""
        return list(dict.fromkeys(str(key) for value in self.nested if isinstance(value, dict) for key in value))


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows of a table, by column."""

    columns: dict[str, Column]
    class_names: Mapping[str, list[str]] = field(default_factory=dict)
    rejected: int = 0
    """How many lines among them could not be read."""
    is_cut_short: bool = False
    """Whether the table may have further rows."""

    @cached_property
    def rows(self) -> int:
        return max((len(column.cells) for column in self.columns.values()), default=0)

    @cached_property
    def _by_folded_name(self) -> dict[str, Column]:
        return {fold_header(column.name): column for column in self.columns.values()}

    def get(self, name: str) -> Column | None:
        """A column as the readers would find it, or the field that a dotted name reaches."""
        if found := self.columns.get(name) or self._by_folded_name.get(fold_header(name)):
            return found
        outer_name, _, key = name.rpartition(".")
        outer = self.get(outer_name) if outer_name else None
        if outer and key in outer.keys:
            return self._by_folded_name.setdefault(fold_header(name), outer.inner(key))
        return None

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns with these plain names, in the order of the names."""
        by_plain_name = {column.plain_name: column for column in reversed(self.columns.values())}
        return [by_plain_name[name] for name in dict.fromkeys(names) if name in by_plain_name]

    def matching(self, pattern: str) -> list[Column]:
        """The columns whose plain name is matched by a regular expression."""
        return [column for column in self.columns.values() if re.fullmatch(pattern, column.plain_name)]

    def fields(self, column: Column) -> list[Column]:
        """The first fields of a column of objects, each as a column with a dotted name."""
        return [found for key in column.keys[:30] if (found := self.get(f"{column.name}.{key}"))]

    def keys(self, names: Sequence[str]) -> list[tuple[str | None, ...]]:
        """Each row's cells in those of these columns that are there."""
        return list(zip(*(column.cells for name in names if (column := self.get(name))), strict=True))

    def repeats(self, names: Sequence[str]) -> int:
        """How many rows have the same cells in these columns as an earlier row, blank rows aside."""
        keys = list(filter(any, self.keys(names)))
        return len(keys) - len(set(keys))

    def head(self, rows: int) -> "Sample":
        if rows >= self.rows:
            return self
        return replace(self._with({name: c.cells[:rows] for name, c in self.columns.items()}), is_cut_short=True)

    def where(self, name: str, values: Sequence[str]) -> "Sample":
        kept = [(cell or "") in values for cell in (self.get(name) or Column(name, [])).cells]
        return self._with({name: list(compress(column.cells, kept)) for name, column in self.columns.items()})

    def renamed(self, names: Mapping[str, str]) -> "Sample":
        return self._with({names.get(name, name): column.cells for name, column in self.columns.items()})

    def with_values(self, values: Mapping[str, str]) -> "Sample":
        """The sample with further columns, each of one value."""
        added = {name: Column(name, [value] * self.rows) for name, value in values.items()}
        return replace(self, columns=self.columns | added)

    def unnested(self, names: Sequence[str]) -> "Sample":
        """The sample with a row for each element of these list columns, which go in step."""
        lists = {column.name: [as_list(cell) for cell in column.cells] for column in filter(None, map(self.get, names))}
        counts = [max(1, *map(len, row)) for row in zip(*lists.values(), strict=True)]
        if not counts:
            return self
        cells: dict[str, list[str | None]] = {name: [] for name in self.columns}
        for name, column in self.columns.items():
            for row, count in enumerate(counts):
                if name in lists:
                    elements = lists[name][row]
                    cells[name] += [*map(_as_cell, elements), *[None] * (count - len(elements))]
                else:
                    cells[name] += [column.cells[row]] * count
        return self._with(cells)

    def _with(self, cells: Mapping[str, Sequence[str | None]]) -> "Sample":
        return replace(self, columns={name: Column(name, each) for name, each in cells.items()})


def joined(samples: Sequence[Sample]) -> Sample:
    """The rows of several samples, one after the other."""
    if len(samples) == 1:
        return samples[0]
    names: dict[str, str] = {}
    for sample in samples:
        for name in sample.columns:
            names.setdefault(fold_header(name), name)
    columns = {}
    for name in names.values():
        cells: list[str | None] = []
        for sample in samples:
            column = sample.get(name)
            cells += column.cells if column else [None] * sample.rows
        columns[name] = Column(name, cells)
    classes = {name: classes for sample in samples for name, classes in sample.class_names.items()}
    rejected = sum(sample.rejected for sample in samples)
    return Sample(columns, classes, rejected, any(sample.is_cut_short for sample in samples))


def as_list(cell: str | None) -> list[Any]:
    """The list in a cell; an empty one if it holds anything else."""
    value = parse_cell(cell) if cell else None
    return list(value) if isinstance(value, list | tuple) else []


def _spread(cells: list[str]) -> list[str]:
    # An odd step does not fall in with rows that alternate.
    step = len(cells) // EXAMINED | 1
    return cells[::step][: EXAMINED * 2]


def _as_cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
