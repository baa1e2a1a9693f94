"""Edit Parquet and Arrow files, keeping their schema and its metadata."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_audit.readers.columnar import typed_batches
from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.streams import unpacked
from corpus_audit.repair.anchoring import anchored_value, spans_path, value_at
from corpus_audit.repair.edits import Edit, Job


def edit_columnar(jobs: Sequence[Job], target: Path) -> None:
    request, edits = jobs[0].request, [edit for job in jobs for edit in job.edits]
    kind = declared_format(request)
    with unpacked(request) as path:
        schema, batches = typed_batches(path, kind, with_media=True)
        if next(typed_batches(path, kind, with_media=False)[1]).num_columns < len(schema):
            for edit in edits:
                if edit.is_repeat:
                    edit.refuse("the file has audio or images, which are not compared")
        _write(_edited(batches, jobs[0]._replace(edits=edits)), schema, kind, like=path, target=target)


def _edited(batches: Iterable[pa.RecordBatch], job: Job) -> Iterator[pa.Table]:
    edits = sorted(job.edits, key=lambda edit: edit.record)
    records, first = [edit.record for edit in edits], 0
    for batch in batches:
        here = edits[bisect_left(records, first) : bisect_left(records, first + len(batch))]
        rows, kept = pa.Table.from_batches([batch]), np.ones(len(batch), bool)
        if rewritten := {edit.record - first: edit for edit in here if not edit.drop}:
            rows = _rewritten(rows, rewritten, job)
        kept[[edit.record - first for edit in here if edit.drop]] = False
        columns = [_without_unused_values(column.combine_chunks()) for column in rows.filter(kept)]
        yield pa.Table.from_arrays(columns, schema=rows.schema)
        first += len(batch)


def _rewritten(rows: pa.Table, edits: dict[int, Edit], job: Job) -> pa.Table:
    """The rows with their spans moved and their personal data masked. A column that does not change is not touched."""
    edited = rows.take(list(edits))
    old_rows, new_rows = edited.to_pylist(), edited.to_pylist()
    for row, edit in zip(new_rows, edits.values(), strict=True):
        if edit.anchors:
            with edit.attempt():
                path = spans_path(rows.column_names, job)
                value_at(row, path[:-1])[path[-1]] = anchored_value(value_at(row, path), edit.anchors, job)
        if edit.masks:
            row.update(edit.masks.in_value(row))
    # The new cells are put after the old, and each edited row takes its cell from there.
    order = np.arange(len(rows))
    order[list(edits)] = len(rows) + np.arange(len(edits))
    for index, field in enumerate(rows.schema):
        cells = [row[field.name] for row in new_rows]
        if cells != [row[field.name] for row in old_rows]:
            both = pa.chunked_array([*rows[index].chunks, pa.array(cells, field.type)])
            rows = rows.set_column(index, field, both.take(order))
    return rows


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
