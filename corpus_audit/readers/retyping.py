"""Typed columns for a split that was stored with its cells alone, such as a submission or one from an older store."""

from pathlib import Path

import pyarrow.parquet as pq

from corpus_audit.readers.typed.columns import RowParser, Typing
from corpus_audit.readers.writing import row_files, write_rows
from corpus_audit.store.database import Connection, connect
from corpus_audit.store.home import Store
from corpus_audit.store.keys import READING_LAYERS, code_digest, digest
from corpus_audit.store.records import SplitRecord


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
    """Write each file of rows again with its typed columns."""
    mapped = (column for columns in typing.roles.values() for column in columns)
    stored_as = {column: column for column in mapped if column in record.columns} | record.stored_as
    parser = RowParser(typing, stored_as, database)
    for path in row_files(source):
        write_rows(parser.screened(parser.typed(pq.ParquetFile(path).read())), target / path.name)
    return record.model_copy(update={"typed": sorted(parser.names), "stored_as": stored_as})
