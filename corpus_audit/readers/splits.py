"""Read the files of a split into the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_audit.contract.parts import Part
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import AuditError, MissingInputError, UnreadableError, listed
from corpus_audit.progress import progress
from corpus_audit.readers.batches import Batch, Request, fold_header
from corpus_audit.readers.formats import read_batches
from corpus_audit.readers.inline_spans import merge_lines
from corpus_audit.readers.naming import OWN_COLUMNS, ColumnNames
from corpus_audit.readers.shaping import Shaper, columns_wanted, prefixes
from corpus_audit.readers.typed.columns import RowParser, Typing
from corpus_audit.readers.writing import REJECTS, ROWS, ParquetFolder, write_rows
from corpus_audit.sources.cells import as_cell
from corpus_audit.sources.hashing import as_pinned, confirm_unchanged
from corpus_audit.sources.patterns import Pinned, file_groups, files_of
from corpus_audit.store.database import Connection, connect
from corpus_audit.store.home import Store
from corpus_audit.store.keys import READING_LAYERS, code_digest, digest
from corpus_audit.store.records import FileRecord, InputSnapshot, PinnedFile, SplitRecord

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 5, 200


class SplitInputs:
    """The pinned files of one split, submission or table, and the settings that they are read with."""

    def __init__(
        self,
        name: str,
        parts: Sequence[tuple[Part, Pinned]],
        mapped: Sequence[str],
        needed: Sequence[str] = (),
        label: str | None = None,
        classes: Mapping[str, list[str]] | None = None,
        inline: Contract | None = None,
        typing: Typing | None = None,
    ) -> None:
        """`inline` is the contract, if its lines are to be merged. Without `typing`, only the cells are stored."""
        self.inline, self.typing = inline, typing
        self.name, self.mapped, self.needed, self.label, self.classes = name, mapped, needed, label, classes or {}
        self.files = [group for part, pinned in parts for group in file_groups(part, pinned)]
        """Each file with its part; line-aligned files go together."""
        content = [
            (
                part.model_dump(exclude={"files", "source", "private"}),
                bool(part.source),
                [(name, file.sha256) for name, file in files],
            )
            for part, files in self.files
        ]
        self.key = digest(code_digest(READING_LAYERS), name, mapped, needed, label, self.classes, content, typing)

    @classmethod
    def of(cls, contract: Contract, pin: InputSnapshot, split: str) -> "SplitInputs":
        try:
            snapshots = [(part, pin.snapshots[contract.source_of(part)]) for part in contract.splits[split]]
            parts = [(part, [(n, at.files[n]) for n in files_of(split, part, at)]) for part, at in snapshots]
        except (KeyError, UnreadableError):
            raise MissingInputError("The contract names files that were not pinned. Materialize `source`.") from None
        roles, card = contract.roles(), pin.snapshots[contract.source].card
        mapped = [column for columns in roles.values() for column in columns]
        mapped += [name for name in contract.per_names() if name not in roles]
        typing = Typing.of(contract, pin.shapes)
        classes = card.config(contract.config).class_names if card else {}
        if not (contract.spans and contract.spans.is_inline):
            return cls(split, parts, mapped, roles["text"], contract.columns.label, classes, typing=typing)
        mapped += [contract.spans.category, contract.spans.severity]
        return cls(
            split, parts, mapped, [*roles["text"], *roles["over"]], contract.columns.label, classes, contract, typing
        )

    def column_names(self) -> ColumnNames:
        return ColumnNames(name for part, _ in self.files for name in columns_wanted(part, self.mapped))

    def requests(self, store: Store, database: Connection) -> Iterator[list[Request]]:
        """A request for each file, with a test before and after it that the file is still the pinned one."""
        expected = {
            fold_header(name) for wanted in self.column_names().stored_as for name in [wanted, *prefixes(wanted)]
        }
        for part, files in self.files:
            current = [(name, _still_pinned(name, file)) for name, file in files]
            yield [Request(name, Path(file.path), part, expected, database, store.scratch) for name, file in current]
            for name, file in current:
                confirm_unchanged(file, name)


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


def with_types(key: str, typing: Typing, store: Store) -> tuple[SplitRecord, Path]:
    """A stored split with typed columns, and its folder. One that has only cells gets a typed copy, which is kept."""
    record = store.splits.get(key)
    assert record
    if record.typed is not None:
        return record, store.splits.folder(key)
    typed_key = digest(code_digest(READING_LAYERS), key, typing)
    if not (typed := store.splits.get(typed_key)):
        with connect(store.scratch) as database, store.splits.building(typed_key) as folder:
            typed = store.splits.seal(folder, _add_types(record, store.splits.folder(key), folder, typing, database))
    return typed, store.splits.folder(typed_key)


def _add_types(record: SplitRecord, source: Path, target: Path, typing: Typing, database: Connection) -> SplitRecord:
    """Write each file of rows again with its typed columns. The two folders may be one."""
    mapped = (column for columns in typing.roles.values() for column in columns)
    stored_as = {column: column for column in mapped if column in record.columns} | record.stored_as
    parser = RowParser(typing, stored_as, database)
    for path in sorted(source.glob(f"{ROWS}-*")):
        write_rows(parser.screened(parser.typed(pq.ParquetFile(path).read())), target / path.name)
    return record.model_copy(update={"typed": list(parser.names), "stored_as": stored_as})


def _still_pinned(name: str, file: PinnedFile) -> PinnedFile:
    if current := as_pinned(file, name):
        return current
    raise AuditError(f"{name} changed after the source was pinned. Audit it again, or materialize `source`.")


class _Reading:
    def __init__(self, inputs: SplitInputs, folder: Path, database: Connection) -> None:
        self._inputs = inputs
        self._names = inputs.column_names()
        # Lines that are yet to be merged get their types afterwards.
        is_typed = inputs.typing and not inputs.inline
        self._parser = RowParser(inputs.typing, self._names.stored_as, database) if inputs.typing and is_typed else None
        self.rows = ParquetFolder(folder, ROWS, self._parser.screened if self._parser else lambda rows: rows)
        self.rejects = ParquetFolder(folder, REJECTS)
        self._files: list[FileRecord] = []
        self._preview: list[dict[str, object]] = []
        self._columns: dict[str, None] = {}
        self._count = self._unlabelled = 0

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
            typed=list(self._parser.names) if self._parser else None,
            files=self._files,
            preview=[
                {name: (cell := as_cell(row.get(name))) and cell[:_PREVIEW_CHARACTERS] for name in columns[:30]}
                for row in self._preview
            ],
        )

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
        if self._parser:
            rows = self._parser.typed(rows)
        rows = rows.append_column("_row", pa.array(np.arange(self._count, self._count + count)))
        rows = rows.append_column("_file", pa.repeat(file, count))
        self.rows.add(rows.append_column("_part", pa.repeat(len(self._files), count)))
        self._count += count
