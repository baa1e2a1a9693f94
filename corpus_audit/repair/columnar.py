"""Edit Parquet and Arrow files, keeping their schema and its metadata."""

from bisect import bisect_left
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.readers.columnar import typed_batches
from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.streams import unpacked
from corpus_audit.repair.edits import CannotEditError, Edit
from corpus_audit.repair.json_text import anchored_value, column_steps


def edit_columnar(request: Request, edits: list[Edit], fields: Spans | None, target: Path) -> None:
    edits = sorted(edits, key=lambda edit: edit.record)
    records, kind, first = [edit.record for edit in edits], declared_format(request), 0
    with unpacked(request) as path:
        schema, batches = typed_batches(path, kind, with_media=True)
        with _writer(path, kind, schema, target) as writer:
            for batch in batches:
                here = edits[bisect_left(records, first) : bisect_left(records, first + len(batch))]
                rows, kept = pa.Table.from_batches([batch]), np.ones(len(batch), bool)
                if fields and (mended := [edit for edit in here if not edit.drop]):
                    rows = _anchored(rows, {edit.record - first: edit for edit in mended}, fields)
                kept[[edit.record - first for edit in here if edit.drop]] = False
                writer.write_table(rows.filter(kept))
                first += len(batch)


def _writer(
    path: Path, kind: str, schema: pa.Schema, target: Path
) -> "pq.ParquetWriter | pa.ipc.RecordBatchStreamWriter":
    if kind == "parquet":
        codec = pq.read_metadata(path).row_group(0).column(0).compression
        return pq.ParquetWriter(target, schema, compression=codec.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW"))
    with path.open("rb") as file:
        return (pa.ipc.new_file if file.read(6) == b"ARROW1" else pa.ipc.new_stream)(target, schema)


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
