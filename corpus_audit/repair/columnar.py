"""Edit Parquet and Arrow files, keeping their schema and its metadata."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.readers.columnar import typed_batches
from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.streams import unpacked
from corpus_audit.repair.edits import CannotEditError, Edit
from corpus_audit.repair.json_text import anchored_value, column_steps


def edit_columnar(request: Request, edits: list[Edit], fields: Spans | None, target: Path) -> None:
    kind = declared_format(request)
    with unpacked(request) as path:
        schema, batches = typed_batches(path, kind, with_media=True)
        if next(typed_batches(path, kind, with_media=False)[1]).num_columns < len(schema):
            for edit in edits:
                if edit.is_repeat:
                    edit.refused = "the file has audio or images, which are not compared"
        tables = _edited(batches, [edit for edit in edits if not edit.refused], fields)
        _write(tables, schema, kind, like=path, target=target)


def _edited(batches: Iterable[pa.RecordBatch], edits: list[Edit], fields: Spans | None) -> Iterator[pa.Table]:
    edits = sorted(edits, key=lambda edit: edit.record)
    records, first = [edit.record for edit in edits], 0
    for batch in batches:
        here = edits[bisect_left(records, first) : bisect_left(records, first + len(batch))]
        rows, kept = pa.Table.from_batches([batch]), np.ones(len(batch), bool)
        if fields and (mended := [edit for edit in here if not edit.drop]):
            rows = _anchored(rows, {edit.record - first: edit for edit in mended}, fields)
        kept[[edit.record - first for edit in here if edit.drop]] = False
        columns = [_without_unused_values(column.combine_chunks()) for column in rows.filter(kept)]
        yield pa.Table.from_arrays(columns, schema=rows.schema)
        first += len(batch)


def _without_unused_values(column: pa.Array) -> pa.Array:
    """A dictionary or a string view keeps the values of the rows that were filtered out, and would write them."""
    if pa.types.is_dictionary(column.type):
        if column.type.ordered:
            return column  # Its values are the levels of a scale, used or not.
        used = column.indices.drop_null().unique().sort()
        indices = pc.index_in(column.indices, used).cast(column.type.index_type)
        return pa.DictionaryArray.from_arrays(indices, column.dictionary.take(used))
    if re.search("dictionary<|_view", str(column.type)):
        return pa.array(column.to_pylist(), column.type)
    return column


def _write(tables: Iterable[pa.Table], schema: pa.Schema, kind: str, like: Path, target: Path) -> None:
    """Write the rows as the file `like` has them: Parquet with its compression, an Arrow file or an Arrow stream."""
    with like.open("rb") as file:
        is_arrow_file = file.read(6) == b"ARROW1"
    if kind == "parquet":
        codec = pq.read_metadata(like).row_group(0).column(0).compression
        compression = codec.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW")
        writer = pq.ParquetWriter(target, schema, compression=compression)
    elif is_arrow_file:
        writer = pa.ipc.new_file(target, schema)
        if "dictionary<" in str(schema):
            # An Arrow file has room for only one dictionary for each column.
            tables = [pa.concat_tables(tables).unify_dictionaries()]
    else:
        writer = pa.ipc.new_stream(target, schema)
    with writer:
        for table in tables:
            writer.write_table(table)


def _anchored(rows: pa.Table, edits: dict[int, Edit], fields: Spans) -> pa.Table:
    name, *inner = column_steps(rows.column_names, str(fields.column))
    index = rows.column_names.index(name)
    column = rows.column(index)
    cells = column.take(list(edits)).to_pylist()
    for number, edit in enumerate(edits.values()):
        holder, key = cells, number
        for step in inner:
            holder, key = holder[key], step  # type: ignore[assignment]
        try:
            holder[key] = anchored_value(holder[key], edit.anchors, fields)
        except CannotEditError as reason:
            edit.refused = str(reason)
    order = np.arange(len(rows))
    order[list(edits)] = len(rows) + np.arange(len(edits))
    both = pa.chunked_array([*column.chunks, pa.array(cells, column.type)])
    return rows.set_column(index, rows.schema.field(index), both.take(order))
