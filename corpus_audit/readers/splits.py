"""Read the files of a split into the store."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.errors import AuditError, UnreadableError, listed
from corpus_audit.progress import progress
from corpus_audit.readers.batches import Batch, Request, fold_header
from corpus_audit.readers.doubtful import write_doubtful_rows
from corpus_audit.readers.formats import read_batches
from corpus_audit.readers.inline_spans import merge_lines
from corpus_audit.readers.naming import OWN_COLUMNS
from corpus_audit.readers.shaping import Shaper, prefixes
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.typed.columns import RowParser
from corpus_audit.readers.writing import REJECTS, ROWS, ParquetFolder, write_rows
from corpus_audit.sources.cells import as_cell
from corpus_audit.store.database import Connection, connect
from corpus_audit.store.home import Store
from corpus_audit.store.records import FileRecord, SplitRecord

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 5, 200
_BYTES_TYPED_AT_ONCE = 2 << 20


def read_split(inputs: SplitInputs, store: Store) -> SplitRecord:
    if record := store.splits.get(inputs.key):
        return record
    with connect(store.scratch) as database, store.splits.building(inputs.key) as folder:
        reading = _Reading(inputs, folder, database)
        with reading.rows, reading.rejects:
            for requests in (files := inputs.requests(store, database)):
                try:
                    reading.add_file(requests)
                except UnreadableError as error:
                    # A file that was being written to is not the delivery's fault, and neither is the owner's own.
                    next(files, None)
                    if requests[0].part.source:
                        raise AuditError(f"{requests[0].part.source}: {error}") from None
                    raise
            reading.store_waiting_rows()
        # Arrow's allocator would keep the buffers of the last batches while the checks run.
        pa.default_memory_pool().release_unused()
        record = reading.record()
        if inputs.inline and inputs.typing and record.rows:
            record = merge_lines(inputs.inline, record, folder, database, inputs.typing)
        return store.splits.seal(folder, record)


def first_rows(inputs: SplitInputs, store: Store, count: int) -> dict[str, list[str | None]]:
    """The first cells of each mapped column that the split's first file has."""
    names = inputs.column_names()
    with connect(store.scratch) as database:
        requests = next(inputs.requests(store, database))
        shaper = Shaper(requests[0].name, requests[0].part, names, None, inputs.classes, database)
        rows = next(filter(len, map(shaper.shape, read_batches(requests))), pa.table({}))
    present = {name: stored for name, stored in names.stored_as.items() if stored in rows.column_names}
    return {name: rows[stored][:count].to_pylist() for name, stored in present.items()}


class _Reading:
    def __init__(self, inputs: SplitInputs, folder: Path, database: Connection) -> None:
        self._inputs = inputs
        self._names = inputs.column_names()
        # Lines that are yet to be merged get their types afterwards.
        is_typed = inputs.typing and not inputs.inline
        self._parser = RowParser(inputs.typing, self._names.stored_as, database) if inputs.typing and is_typed else None
        self.rows = ParquetFolder(folder, ROWS, self._write_file)
        self.rejects = ParquetFolder(folder, REJECTS, write_rows)
        self._files: list[FileRecord] = []
        self._preview: list[dict[str, object]] = []
        self._columns: dict[str, None] = {}
        self._untyped: list[pa.Table] = []
        self._count = self._unlabelled = self._untyped_bytes = 0

    def add_file(self, requests: list[Request]) -> None:
        name, part = requests[0].name, requests[0].part
        label = self._names.stored_as.get(self._inputs.label or "")
        shaper = Shaper(name, part, self._names, label, self._inputs.classes, requests[0].database)
        before, rejected, batch = self._count, 0, Batch(pa.table({}), np.zeros(0, np.int64))
        for batch in read_batches([self._with_native_column(requests[0]), *requests[1:]]):
            self._add_rows(shaper.shape(batch), name)
            if batch.rejects:
                line, reason, text = zip(*batch.rejects, strict=True)
                place = {"file": pa.repeat(name, len(line)), "unit": pa.repeat(batch.unit, len(line)), "line": line}
                self.rejects.add(pa.table(place | {"reason": reason, "value": text}))
                rejected += len(line)
            progress.info("Reading %s: %s rows", self._inputs.name, f"{self._count:,}")
        needed = [*self._inputs.needed, *part.where, *part.unnest]
        missing = [column for column in needed if self._names.stored_as[column] not in shaper.columns]
        if missing and (shaper.records or (rejected and batch.cells.num_columns)):
            file = f"{name}, sheet '{batch.sheet}'," if batch.sheet else name
            advice = "If it has another name, correct the contract."
            if batch.sheet:
                advice += " If the rows are on another sheet, name it with `sheet`."
            raise UnreadableError(
                f"Split '{self._inputs.name}': {file} has no column {listed(missing)}. Its columns are: "
                f"{listed(shaper.columns, 60)}. Deliver the column.",
                advice,
                missing,
            )
        self._files.append(
            FileRecord(
                name=name,
                sheet=batch.sheet,
                unit=batch.unit,
                columns=list(shaper.columns),
                records=shaper.records,
                rejected=rejected,
                rows=self._count - before,
                blind=part.blind,
                is_owners=bool(part.source),
            )
        )

    def record(self) -> SplitRecord:
        columns = list(self._columns)
        return SplitRecord(
            rows=self._count,
            rejected=sum(file.rejected for file in self._files),
            blind=all(file.blind for file in self._files),
            has_unlabelled=self._unlabelled > 0,
            columns=columns,
            stored_as={name: stored for name, stored in self._names.stored_as.items() if stored in columns},
            shapes=dict(self._inputs.typing.shapes) if self._inputs.typing else {},
            typed=sorted(self._parser.names) if self._parser else None,
            files=self._files,
            preview=[
                {name: (cell := as_cell(row.get(name))) and cell[:_PREVIEW_CHARACTERS] for name in columns[:30]}
                for row in self._preview
            ],
        )

    def _write_file(self, rows: pa.Table, path: Path) -> None:
        """This runs on the thread that writes, and so the rows are screened here."""
        if self._parser:
            rows = self._parser.screened(rows)
        write_rows(rows, path)
        write_doubtful_rows(rows, path)

    def _with_native_column(self, request: Request) -> Request:
        """The spans may come in their own types, unless one of the part's settings has to read them as JSON."""
        typing, part = self._inputs.typing, request.part
        if not (typing and typing.spans and typing.spans.layout == "list"):
            return request
        column = fold_header(str(typing.spans.column))
        others = [name for role, names in typing.roles.items() if role != "spans" for name in names]
        others += [prefix for name in self._names.stored_as for prefix in prefixes(name)]
        is_read = column in map(fold_header, [*others, *part.where, *part.set])
        if is_read or part.unnest or part.join or part.rename or part.sentence_id:
            return request
        return replace(request, native_column=column)

    def _add_rows(self, rows: pa.Table, file: str) -> None:
        if not (count := len(rows)):
            return
        self._columns |= dict.fromkeys(name for name in rows.column_names if name not in OWN_COLUMNS)
        self._preview += rows[: max(_PREVIEW_ROWS - len(self._preview), 0)].to_pylist()
        if "_unlabelled" in rows.column_names:
            self._unlabelled += pc.sum(rows["_unlabelled"]).as_py()
        rows = rows.append_column("_row", pa.array(np.arange(self._count, self._count + count)))
        rows = rows.append_column("_file", pa.repeat(file, count))
        rows = rows.append_column("_part", pa.repeat(len(self._files), count))
        self._count += count
        # Typing a batch takes a query, however few its rows, so those of small files wait for one another.
        if self._untyped and rows.schema != self._untyped[0].schema:
            self.store_waiting_rows()
        self._untyped.append(rows)
        self._untyped_bytes += rows.nbytes
        if self._untyped_bytes >= _BYTES_TYPED_AT_ONCE:
            self.store_waiting_rows()

    def store_waiting_rows(self) -> None:
        if not self._untyped:
            return
        rows = self._untyped[0] if len(self._untyped) == 1 else pa.concat_tables(self._untyped).combine_chunks()
        self.rows.add(self._parser.typed(rows) if self._parser else rows)
        self._untyped, self._untyped_bytes = [], 0
