"""The fast way through JSON Lines: one pass over a whole block, which expects the keys of the file's first lines.

It gives up on a block unless the result is sure to be what the careful reader would give, cell for cell.
"""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.readers.batches import MAX_COLUMNS, Request, is_native
from corpus_audit.readers.json_cells import Cells, Keys, cells_of
from corpus_audit.readers.streams import Block, pieces_of
from corpus_audit.text.code_points import utf8

_SAMPLED_BYTES = 1 << 17
_MEMBER_TYPES = {str: pa.string(), int: pa.int64()}


def schema_of(request: Request, block: Block) -> pa.Schema | None:
    """The columns of the first records, if none is nested but the request's native one."""
    try:
        records = [json.loads(line) for line in block.data[:_SAMPLED_BYTES].split(b"\n")[:-1]]
        fields = [pa.field(name, _column_type(values)) for name, values in _values_by_key(records).items()]
    except ValueError, TypeError, RecursionError:
        return None
    nested = [field for field in fields if pa.types.is_nested(field.type)]
    if 0 < len(fields) <= MAX_COLUMNS and len(nested) <= 1:
        return pa.schema(fields) if all(is_native(request, field.name, field.type) for field in nested) else None
    return None


def parsed_block(block: Block, schema: pa.Schema) -> pa.Table | None:
    """A row for each line of the block, or None if any line is not one whole object of this schema."""
    if block.damaged or not (cells := cells_of(block.data, _keys_of(schema))):
        return None
    values = pieces_of(cells.content.data, cells.starts).view(pa.string())
    columns = []
    for kind, numbers in zip(schema.types, cells.numbers.T, strict=True):
        try:
            if pa.types.is_nested(kind):
                columns.append(_lists(cells, values, numbers, kind.value_type))
            else:
                columns.append(values.take(pa.array(numbers, mask=numbers < 0)))
        except pa.ArrowInvalid:  # A member that was a whole number in the first lines is none here.
            return None
    return pa.table(columns, schema=schema)


def _keys_of(schema: pa.Schema) -> Keys:
    list_column, members = -1, []
    for index, kind in enumerate(schema.types):
        if pa.types.is_nested(kind):
            list_column, members = index, list(kind.value_type)
    return Keys(
        columns=utf8(pa.array(schema.names)),
        list_column=list_column,
        members=utf8(pa.array([member.name for member in members], pa.string())),
        is_text=np.array([pa.types.is_string(member.type) for member in members], bool),
    )


def _lists(cells: Cells, values: pa.Array, lengths: np.ndarray, kind: pa.StructType) -> pa.ListArray:
    members = [pc.cast(values.take(cells.objects + index), member.type) for index, member in enumerate(kind)]
    offsets = np.concatenate([[0], np.cumsum(np.maximum(lengths, 0))]).astype(np.int32)
    objects = pa.StructArray.from_arrays(members, fields=list(kind))
    return pa.ListArray.from_arrays(offsets, objects, mask=pa.array(lengths < 0))


def _values_by_key(objects: list[Any]) -> dict[str, list[Any]]:
    """The values that are not null."""
    if not all(isinstance(each, dict) for each in objects):
        raise TypeError("these are not all objects")
    values: dict[str, list[Any]] = {name: [] for each in sorted(objects, key=len, reverse=True) for name in each}
    for each in objects:
        for name, value in each.items():
            if value is not None:
                values[name].append(value)
    return values


def _column_type(values: list[Any]) -> pa.DataType:
    if not any(isinstance(value, list | dict) for value in values):
        return pa.string()
    if not all(isinstance(value, list) for value in values):
        raise TypeError("these are not all lists")
    members = _values_by_key([item for value in values for item in value])
    if not members:
        raise TypeError("these lists do not show their members")
    return pa.list_(pa.struct({name: _member_type(own) for name, own in members.items()}))


def _member_type(values: list[Any]) -> pa.DataType:
    [kind] = set(map(type, values)) or {str}
    if kind not in _MEMBER_TYPES:
        raise TypeError("a member is neither a text nor a whole number")
    return _MEMBER_TYPES[kind]
