"""Read the start of a file with the product's own readers."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from corpus_audit.contract.parts import Part
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.samples import Sample, joined
from corpus_audit.readers.batches import Batch, Request, fold_header
from corpus_audit.readers.formats import read_batches
from corpus_audit.readers.naming import ColumnNames
from corpus_audit.readers.streams import chunks
from corpus_audit.sources.compression import without_compression
from corpus_audit.sources.listing import Listing, format_of
from corpus_audit.store.artifacts import Scratch
from corpus_audit.store.database import Connection

_EXPECTED = {spelling for name in vocabulary.ALL for spelling in (name, name.replace("_", " "))} - {"tokens"}
_LINE_FORMATS = ("csv", "tsv", "jsonl", "conll", "conllu", "txt")
_MAX_CELLS = 300_000
_PEEK_BYTES, _PEEK_ROWS = 100_000, 500
_SAMPLE_BYTES, _SAMPLE_ROWS = 4_000_000, 30_000
_MAX_KEPT_WHOLE = 6


@dataclass(frozen=True)
class Sampler:
    """Reads samples of a source's files. A file that is read line by line is cut short first."""

    listing: Listing
    source_name: str
    """The name of the folder, archive or repo."""
    database: Connection
    scratch: Scratch
    _complete: dict[str, Sample] = field(default_factory=dict)
    """By part, the samples that a second reading would not add to."""

    def request(self, name: str, part: Part | None = None) -> Request:
        path = self.listing.fetch(name)
        return Request(name, path, part or Part(files=[name]), _EXPECTED, self.database, self.scratch)

    def size(self, part: Part) -> int:
        """The bytes in a part's files."""
        return sum(self.listing.fetch(name).stat().st_size for name in part.patterns)

    def peek(self, part: Part) -> Sample:
        """A few hundred rows, which tell what kind of table a part is."""
        # Other formats are parsed in large pieces, so a peek costs what a sample does.
        if not self._is_read_by_line(part) and len(self._complete) < _MAX_KEPT_WHOLE:
            return self.sample(part).head(_PEEK_ROWS)
        sample = self._read(part, _PEEK_BYTES, _PEEK_ROWS)
        has_long_rows = sample.rows < 5 and self.size(part) > _PEEK_BYTES
        return self.sample(part) if has_long_rows else sample

    def sample(self, part: Part) -> Sample:
        """Some thousands of rows, which show how texts and ids repeat."""
        key = part.model_dump_json()
        if key not in self._complete:
            self._complete[key] = self._read(part, _SAMPLE_BYTES, _SAMPLE_ROWS)
        return self._complete[key]

    def values(self, part: Part, column: str) -> list[str]:
        """Every distinct value of a column, however late in the file it comes."""
        found: dict[str, None] = {}
        for batch in read_batches([self.request(name, part) for name in part.patterns]):
            for name, cells in zip(batch.cells.column_names, batch.cells, strict=True):
                if fold_header(name) == fold_header(column):
                    found |= dict.fromkeys(cells.fill_null("").unique().to_pylist())
        return list(found)

    def _is_read_by_line(self, part: Part) -> bool:
        return bool(part.lines) or (part.format or format_of(part.files[0])) in _LINE_FORMATS

    def _read(self, part: Part, max_bytes: int, max_rows: int) -> Sample:
        if part.lines:
            return self._read_line_files(part, max_bytes, max_rows)
        requests = [self.request(name, part) for name in part.patterns]
        is_long = requests[0].path.stat().st_size > max_bytes
        with ExitStack() as stack:
            if is_long and self._is_read_by_line(part) and not part.join:
                requests = [_cut_short(requests[0], max_bytes, stack.enter_context(self.scratch.folder()))]
            sample = joined(list(_samples(read_batches(requests), max_rows)))
        return replace(sample, is_cut_short=is_long or sample.rows >= max_rows)

    def _read_line_files(self, part: Part, max_bytes: int, max_rows: int) -> Sample:
        """Each file is read alone, since their starts differ in length."""
        samples = [
            self._read(Part(files=[name], format="txt", header=[column], encoding=part.encoding), max_bytes, max_rows)
            for column, name in part.lines.items()
        ]
        rows = min(sample.rows for sample in samples)
        columns = {name: column for sample in samples for name, column in sample.head(rows).columns.items()}
        return Sample(columns, is_cut_short=any(sample.is_cut_short for sample in samples))


def _cut_short(request: Request, max_bytes: int, folder: Path) -> Request:
    """A request for a copy of the file's first lines."""
    start = next(chunks(request))
    end = start.find(b"\n", max_bytes) + 1
    is_a_json_list = start[:100].lstrip().startswith(b"[") and format_of(request.name) in ("jsonl", "json")
    if not end or is_a_json_list:
        return request
    (folder / "start").write_bytes(start[:end])
    part = request.part.model_copy(update={"encoding": "utf-8"})
    return replace(request, name=without_compression(request.name), path=folder / "start", part=part)


def _samples(batches: Iterator[Batch], max_rows: int) -> Iterator[Sample]:
    names, count = ColumnNames([]), 0
    for batch in batches:
        header = _column_names(batch.cells.column_names, names)
        rows = min(max_rows, _MAX_CELLS // max(len(header), 1))
        columns = {
            name: Column(name, cells[:rows].to_pylist()) for name, cells in zip(header, batch.cells, strict=True)
        }
        yield Sample(columns, batch.class_names, len(batch.rejects))
        count += len(batch.lines)
        if count >= rows or batch.cells.nbytes > _SAMPLE_BYTES:
            return


def _column_names(header: Sequence[str], names: ColumnNames) -> list[str]:
    """The name by which a contract reaches each column: its own, unless that is blank or comes twice."""
    stored = names.of_header(header, "")
    return [
        cell.strip() if header.count(cell) == 1 and cell.strip() else name
        for cell, name in zip(header, stored, strict=True)
    ]
