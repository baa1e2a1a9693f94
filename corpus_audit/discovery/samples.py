"""The first rows of a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

from corpus_audit.discovery.columns import Column, as_list
from corpus_audit.readers.batches import fold_header
from corpus_audit.sources.cells import as_cell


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

    def head(self, rows: int) -> Sample:
        if rows >= self.rows:
            return self
        return replace(self._with({name: c.cells[:rows] for name, c in self.columns.items()}), is_cut_short=True)

    def where(self, name: str, values: Sequence[str]) -> Sample:
        kept = [(cell or "") in values for cell in (self.get(name) or Column(name, [])).cells]
        return self._with({name: list(compress(column.cells, kept)) for name, column in self.columns.items()})

    def renamed(self, names: Mapping[str, str]) -> Sample:
        return self._with({names.get(name, name): column.cells for name, column in self.columns.items()})

    def with_values(self, values: Mapping[str, str]) -> Sample:
        """The sample with further columns, each of one value."""
        added = {name: Column(name, [value] * self.rows) for name, value in values.items()}
        return replace(self, columns=self.columns | added)

    def unnested(self, names: Sequence[str]) -> Sample:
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
                    cells[name] += [*map(as_cell, elements), *[None] * (count - len(elements))]
                else:
                    cells[name] += [column.cells[row]] * count
        return self._with(cells)

    def _with(self, cells: Mapping[str, Sequence[str | None]]) -> Sample:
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
