"""The fast way through JSON Lines: Arrow parses a whole block under one schema.

It gives up on a block unless the result is sure to be what the careful reader would give, cell for cell.
"""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from corpus_audit.readers.batches import MAX_COLUMNS, Request, is_native
from corpus_audit.readers.streams import Block
from corpus_audit.text.code_points import Array, kernel

_SAMPLED_BYTES = 1 << 17
# Pieces of this size stay in the processor's cache, and are parsed nearly twice as fast as whole blocks.
_PIECE_BYTES = 1 << 18
_SCALARS = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}
_LINE_FEED, _RETURN, _OPEN, _CLOSE, _BACKSLASH, _U, _D = b"\n\r{}\\ud"


def schema_of(request: Request, block: Block) -> pa.Schema | None:
    """The types of the first records, if Arrow keeps all of them as typed. It would print 1.10 as 1.1."""
    try:
        records = [json.loads(line) for line in block.data[:_SAMPLED_BYTES].split(b"\n")[:-1]]
        fields = list(_struct_of(records))
    except ValueError, TypeError, RecursionError:
        return None
    if 0 < len(fields) <= MAX_COLUMNS and all(
        not pa.types.is_nested(field.type) or is_native(request, field.name, field.type) for field in fields
    ):
        return pa.schema(fields)
    return None


def parsed_block(block: Block, schema: pa.Schema) -> pa.Table | None:
    """A row for each line of the block, or None if any line is not one whole object of this schema."""
    lines, has_escapes = _object_lines(np.frombuffer(block.data, np.uint8))
    if block.damaged or not lines:
        return None
    try:
        rows = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=_PIECE_BYTES),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        ).combine_chunks()
        # An escape may stand for half of a character.
        rows.validate(full=has_escapes)
    except pa.ArrowInvalid:
        return None
    # Arrow cannot tell a field that an object lacks from one that is null.
    if len(rows) != lines or any(map(_has_gaps, rows.columns)):
        return None
    cells = [column if pa.types.is_nested(column.type) else column.cast(pa.string()) for column in rows.columns]
    return pa.table(cells, names=schema.names)


def _struct_of(objects: list[Any]) -> pa.StructType:
    if not all(isinstance(each, dict) for each in objects):
        raise TypeError("these are not all objects")
    names = dict.fromkeys(name for each in sorted(objects, key=len, reverse=True) for name in each)
    return pa.struct({name: _type_of([each.get(name) for each in objects]) for name in names})


def _type_of(values: list[Any]) -> pa.DataType:
    [kind] = {type(value) for value in values if value is not None} or {str}
    if kind is list:
        return pa.list_(_struct_of([item for value in values for item in value or []]))
    if kind not in _SCALARS:
        raise TypeError("Arrow would not keep this value as typed")
    return _SCALARS[kind]


def _has_gaps(column: pa.ChunkedArray) -> bool:
    if not pa.types.is_nested(column.type):
        return False
    return any(field.null_count for chunk in column.chunks for field in chunk.flatten().flatten())


@kernel
def _object_lines(data: Array) -> tuple[int, bool]:
    """The number of lines if each starts with { and ends with }, else 0; and whether a surrogate may be escaped.

    No JSON value can span two such lines.
    """
    two_before, before, here, after = data[:-3], data[1:-2], data[2:-1], data[3:]
    lines = sound = escapes = np.int32(0)
    for at in range(len(here)):
        is_end = here[at] == _LINE_FEED
        closes = (before[at] == _CLOSE) | ((before[at] == _RETURN) & (two_before[at] == _CLOSE))
        lines += np.int32(is_end)
        sound += np.int32(is_end & closes & (after[at] == _OPEN))
        escapes += np.int32((two_before[at] == _BACKSLASH) & (before[at] == _U) & (here[at] | 0x20 == _D))
    is_sound = sound == lines and data[0] == _OPEN and data[1] != _LINE_FEED
    return int(lines) + 1 if is_sound else 0, bool(escapes)
