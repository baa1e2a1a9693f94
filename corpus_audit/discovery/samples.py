"""The first rows of a file, and what their columns look like."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.parts import Part
from corpus_audit.discovery import vocabulary
from corpus_audit.readers.batches import Batch, Request, fold_header
from corpus_audit.readers.formats import read_batches
from corpus_audit.readers.naming import ColumnNames
from corpus_audit.readers.shapes import SAMPLE, parsed, shape_of
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.sources.listing import Listing
from corpus_audit.store.artifacts import Scratch
from corpus_audit.store.database import Connection

_ROWS = 20_000
_CELLS = 400_000
_EXPECTED = {spelling for name in vocabulary.ALL for spelling in (name, name.replace("_", " "))}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: list[str | None]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell and not cell.isspace()]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.filled))

    @cached_property
    def length(self) -> float:
        """The mean count of letters in a cell."""
        some = self.filled[:SAMPLE]
        return sum(sum(map(str.isalpha, cell[:2000])) for cell in some) / max(len(some), 1)

    @cached_property
    def shape(self) -> Shape | None:
        return shape_of(self.filled[:SAMPLE])

    @cached_property
    def nested(self) -> list[Any]:
        """The lists and objects among the first cells that hold something."""
        some = [cell for cell in self.filled if cell not in ("[]", "{}")][:SAMPLE]
        values = [value for cell in some if (value := parsed(cell) or parse_cell(cell))]
        return values if len(values) * 2 > len(some) else []

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it holds numbers, or a few short values again and again."""
        if self.shape or not self.filled:
            return False
        some = self.filled[:SAMPLE]
        is_short = sum(len(cell.split()) for cell in some) <= 3 * len(some) and self.length <= 30
        return self.length <= 1 or (is_short and self.distinct <= len(self.filled) * 0.67)


@dataclass(frozen=True)
class Sample:
    columns: dict[str, Column]
    class_names: Mapping[str, list[str]]

    @property
    def rows(self) -> int:
        return max((len(column.cells) for column in self.columns.values()), default=0)

    def get(self, name: str) -> Column | None:
        """A column as the readers would find it. A dotted name gives its outer column."""
        by_folded_name = {fold_header(column.name): column for column in self.columns.values()}
        return (
            self.columns.get(name)
            or by_folded_name.get(fold_header(name))
            or by_folded_name.get(fold_header(name.split(".")[0]))
        )

    def named(self, names: Iterable[str]) -> list[Column]:
        """The columns with these names, in the order of the names."""
        by_plain_name = {vocabulary.plain(column.name): column for column in reversed(self.columns.values())}
        return [by_plain_name[name] for name in names if name in by_plain_name]

    def where(self, name: str, values: Sequence[str]) -> "Sample":
        kept = [(cell or "") in values for cell in (self.get(name) or Column(name, [])).cells]
        columns = {name: Column(name, list(compress(column.cells, kept))) for name, column in self.columns.items()}
        return Sample(columns, self.class_names)

    def distinct(self, names: Sequence[str]) -> int:
        return len(set(zip(*(column.cells for name in names if (column := self.get(name))), strict=True)))


def joined(samples: Sequence[Sample]) -> Sample:
    columns: dict[str, Column] = {}
    for name in (name for sample in samples for name in sample.columns):
        if not any(fold_header(name) == fold_header(known) for known in columns):
            cells = [c for sample in samples for c in (sample.get(name) or Column("", [None] * sample.rows)).cells]
            columns[name] = Column(name, cells)
    return Sample(columns, {name: names for sample in samples for name, names in sample.class_names.items()})


@dataclass(frozen=True)
class Sampler:
    listing: Listing
    database: Connection
    scratch: Scratch

    def requests(self, part: Part) -> list[Request]:
        names = list(part.lines.values()) or part.files[:1]
        return [Request(n, self.listing.fetch(n), part, _EXPECTED, self.database, self.scratch) for n in names]

    def sample(self, part: Part) -> Sample:
        samples: list[Sample] = []
        for names, batch in self._batches(part):
            rows = min(_ROWS, _CELLS // max(len(names), 1))
            columns = {
                name: Column(name, cells[:rows].to_pylist()) for name, cells in zip(names, batch.cells, strict=True)
            }
            samples.append(Sample(columns, batch.class_names))
            if sum(sample.rows for sample in samples) >= SAMPLE * 5:
                break
        return samples[0] if len(samples) == 1 else joined(samples)

    def values(self, part: Part, column: str) -> list[str]:
        """Every distinct value of a column, however late in the file it comes."""
        found: dict[str, None] = {}
        for names, batch in self._batches(part):
            for name, cells in zip(names, batch.cells, strict=True):
                if fold_header(name) == fold_header(column):
                    found |= dict.fromkeys(cells.fill_null("").unique().to_pylist())
        return list(found)

    def _batches(self, part: Part) -> Iterator[tuple[list[str], Batch]]:
        names = ColumnNames([])
        for batch in read_batches(self.requests(part)):
            header = batch.cells.column_names
            # A name that the store would change is still the contract's way to the column.
            stored = names.of_header(header, "")
            yield (
                [
                    cell.strip() if header.count(cell) == 1 and cell.strip() else name
                    for cell, name in zip(header, stored, strict=True)
                ],
                batch,
            )
