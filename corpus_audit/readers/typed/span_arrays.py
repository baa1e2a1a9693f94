"""Spans that a file already holds in types, and a quick screen of all spans against their texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.typed.spans import span_fields
from corpus_audit.text.code_points import Array, kernel, utf8

_LARGEST_OFFSET = 2 * 10**9


def native_spans(cells: pa.ListArray, spans: Spans) -> pa.ListArray | None:
    """A list of objects as typed spans, with no copy. None unless each has plain offsets, and a text if any has."""
    objects, names = cells.flatten(), span_fields(spans)
    found = dict(zip(objects.type.names, objects.flatten(), strict=True))
    spellings = {*found, *names.values()}
    if len({name.lower() for name in spellings}) < len(spellings):
        return None  # DuckDB would take two such fields for one.
    fields = {}
    for key, name in names.items():
        values = found.get(name, pa.nulls(len(objects), pa.string()))
        if key in ("first", "last"):
            if not pa.types.is_integer(values.type) or values.null_count:
                return None
            if any(abs(extreme or 0) >= _LARGEST_OFFSET for extreme in pc.min_max(values).as_py().values()):
                return None
        fields[key] = values.cast(pa.int64() if key in ("first", "last") else pa.string())
    if pc.min(pc.binary_length(fields["text"])).as_py() == 0:
        return None
    return pa.ListArray.from_arrays(_firsts(cells), pa.StructArray.from_arrays(fields.values(), list(fields)))


def spans_hold(spans: pa.ListArray, texts: pa.Array) -> pa.Array:
    """For each row, whether all its spans are sure to hold. SQL judges the other rows, and says why they do not."""
    each = spans.flatten()
    starts, ends = (each.field(name).fill_null(-1).to_numpy() for name in ("first", "last"))
    if "flaw" in each.type.names:
        starts = np.where(each.field("flaw").is_valid().to_numpy(zero_copy_only=False), -1, starts)
    holds = _rows_that_hold(*utf8(texts), _firsts(spans), starts.copy(), ends.copy(), *utf8(each.field("text")))
    return pc.and_(holds, spans.is_valid())


def _firsts(lists: pa.ListArray) -> Array:
    """Where each row's elements start among all of them."""
    firsts = np.zeros(len(lists) + 1, np.int32)
    np.cumsum(lists.value_lengths().fill_null(0), out=firsts[1:])
    return firsts


@kernel
def _after(content: Array, at: int, end: int, characters: int) -> int:
    """The offset that lies this many characters on from `at`, or -1 if the text ends before it."""
    for offset in range(np.uint64(at), np.uint64(end)):
        characters -= content[offset] & 0xC0 != 0x80
        if characters < 0:
            return np.int64(offset)  # type: ignore[return-value]
    return -1 if characters else end


@kernel
def _rows_that_hold(
    content: Array, rows: Array, firsts: Array, starts: Array, ends: Array, marked: Array, pieces: Array
) -> Array:
    holds = np.ones(len(rows) - 1, np.bool_)
    for row in range(len(holds)):
        for span in range(firsts[row], firsts[row + 1]):
            start = _after(content, rows[row], rows[row + 1], starts[span]) if 0 <= starts[span] <= ends[span] else -1
            end = _after(content, start, rows[row + 1], ends[span] - starts[span]) if start >= 0 else -1
            size = pieces[span + 1] - pieces[span]
            # With no text to compare, offsets past a character of two UTF-16 units may have been counted in those.
            if end < 0 or (size != end - start if size else (content[rows[row] : end] >= 0xF0).any()):
                holds[row] = False
                break
            for offset in range(size):
                holds[row] &= content[start + offset] == marked[pieces[span] + offset]
    return holds
