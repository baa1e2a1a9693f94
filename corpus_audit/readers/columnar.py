"""Parquet, and the Arrow files that `datasets` saves."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Batch, Request, is_native, refuse_width
from corpus_audit.readers.parallel import in_order
from corpus_audit.readers.streams import BLOCK_BYTES, unpacked
from corpus_audit.sources.cells import FRAME_INDEX

_MAX_ROWS = 65_536


def read_columnar(request: Request, declared: str) -> Iterator[Batch]:
    try:
        with unpacked(request) as path:
            schema, batches = typed_batches(path, declared, with_media=False)
            refuse_width(request.name, len(schema))
            names, row = _class_names(schema), 1
            integers = [field.name for field in schema if _holds_integers(field.type)]
            for batch in in_order(_validated, batches):
                places, unit = np.arange(row, row + len(batch)), "row"
                if FRAME_INDEX in batch.schema.names:
                    places, unit = batch[FRAME_INDEX].to_numpy(), "index"
                    batch = batch.drop_columns([FRAME_INDEX])
                columns = [
                    column if is_native(request, name, column.type) else _as_text(request, column)
                    for name, column in zip(batch.schema.names, batch, strict=True)
                ]
                cells = pa.table(columns, names=batch.schema.names)
                yield Batch(cells, places, unit=unit, class_names=names, integer_columns=integers)
                row += len(batch)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        problem = " ".join(str(error).replace(str(request.path), request.name).split())[:200]
        raise UnreadableError(
            f"{request.name} is not a whole {declared.title()} file ({problem}). Export it again."
        ) from None


def typed_batches(path: Path, declared: str, with_media: bool) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    if declared == "parquet":
        file = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
        schema, metadata = file.schema_arrow, file.metadata
        size = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
        rows = min(_MAX_ROWS, max(16, 2 * BLOCK_BYTES * metadata.num_rows // max(size, 1)))
        kept = [field.name for field in schema if with_media or not _is_media(field.type)]
        return schema, file.iter_batches(rows, columns=None if len(kept) == len(schema) else kept)
    source = pa.OSFile(str(path))
    is_stream = source.read(6) != b"ARROW1"
    source.seek(0)
    reader = pa.ipc.open_stream(source) if is_stream else pa.ipc.open_file(source)
    batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
    kept = [field.name for field in reader.schema if with_media or not _is_media(field.type)]
    return reader.schema, (batch.select(kept) for batch in batches)


def _validated(batch: pa.RecordBatch) -> pa.RecordBatch:
    batch.validate(full=True)
    return batch


def _is_media(kind: pa.DataType) -> bool:
    """Return whether a column holds the audio or images of `datasets`, which are large and are not text."""
    return bool(pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0)


def _holds_integers(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(getattr(kind, "value_type", kind)))


def _without_half_floats(kind: pa.DataType) -> pa.DataType:
    """Return a type with float32 wherever it has float16, which DuckDB cannot read."""
    if pa.types.is_float16(kind):
        return pa.float32()
    if "halffloat" not in str(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_half_floats(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_without_half_floats(kind.key_type), _without_half_floats(kind.item_type))
    return pa.large_list(_without_half_floats(kind.value_type))


def _as_text(request: Request, column: pa.Array) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if (readable := _without_half_floats(column.type)) != column.type:
        column = column.cast(readable)
    kind = column.type
    if isinstance(kind, pa.UuidType):
        return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
    if not (pa.types.is_nested(kind) or pa.types.is_floating(kind) or pa.types.is_temporal(kind)):
        try:
            return column.cast(pa.string())
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            pass  # Bytes that are not text: DuckDB prints them with escapes.
    request.database.register("typed", pa.Table.from_batches(pa.table({"cell": column}).to_batches(4096)))
    cell = "to_json(cell)" if pa.types.is_nested(kind) else "cell"
    return request.database.sql(f"select {cell}::varchar from typed").to_arrow_table()[0]


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Return the names that `datasets` saved for each column of class ids, or of lists of them."""
    if b"ClassLabel" not in (schema.metadata or {}).get(b"huggingface", b""):
        return {}
    from datasets import ClassLabel, Features

    inner = {column: getattr(kind, "feature", kind) for column, kind in Features.from_arrow_schema(schema).items()}
    return {column: list(map(str, kind.names)) for column, kind in inner.items() if isinstance(kind, ClassLabel)}
