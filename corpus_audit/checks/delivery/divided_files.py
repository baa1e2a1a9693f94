"""The rows that `where` leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_audit.checks.delivery.readings import LeftOut, Reading, findings_at, grouped
from corpus_audit.contract.parts import Part
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import counted, listed
from corpus_audit.readers.batches import fold_header
from corpus_audit.readers.formats import read_batches
from corpus_audit.readers.naming import ColumnNames
from corpus_audit.readers.shaping import Shaper, is_among
from corpus_audit.store.records import Card
from corpus_audit.store.results import Unaudited

Conditions = Mapping[str, Sequence[str]]


def left_by_where(context: CheckContext, readings: Sequence[Reading]) -> Iterator[LeftOut]:
    """Yield the rows that no split takes: as findings where splits divide the file, else only as a count."""
    for same_table in grouped(readings, _table_of):
        parts, record = [reading.part for reading in same_table], same_table[0].record
        if not all(part.where for part in parts):
            continue
        is_divided = len({reading.split.name for reading in same_table}) > 1
        count = record.records - sum(reading.record.rows for reading in same_table)
        if not _counts_add_up(context, parts) or (count and is_divided):
            count = 0
            for left_out, strays in _read_again(context, same_table):
                count += left_out
                if is_divided and len(strays):
                    yield strays
        if count:
            name = f"{counted(count, 'row')} of {record.name}"
            yield Unaudited(kind="rows", name=name, reason="no split's `where` takes them")


def _table_of(reading: Reading) -> tuple[str, str | None, str]:
    """Return what two readings share if they see the same rows before `where`."""
    settings = reading.part.model_dump_json(include={"field", "unnest", "sentence_id", "join", "rename"})
    return reading.record.name, reading.record.sheet, settings


def _counts_add_up(context: CheckContext, parts: Sequence[Part]) -> bool:
    """Return whether each record of the file is one row of at most one of the parts."""
    if parts[0].unnest or (context.contract.spans and context.contract.spans.is_inline):
        return False
    return all(
        any(_folded(values).isdisjoint(_folded(other.where.get(name, values))) for name, values in one.where.items())
        for one, other in combinations(parts, 2)
    )


def _folded(values: Sequence[str]) -> set[str]:
    return set(map(fold_header, values))


def _read_again(context: CheckContext, readings: Sequence[Reading]) -> Iterator[tuple[int, pa.Table]]:
    """Yield for each batch how many rows no split takes, and the findings among them.

    A condition that every split has is a filter, and a row that fails it is no finding.
    """
    first, parts = readings[0], [reading.part for reading in readings]
    columns = list(dict.fromkeys(name for part in parts for name in part.where))
    shared = {
        name: values
        for name, values in first.part.where.items()
        if all(_folded(part.where.get(name, [])) == _folded(values) for part in parts)
    }
    dividing = [name for name in columns if name not in shared] or columns
    names = ColumnNames([*columns, *first.part.unnest])
    classes = (context.source.card or Card()).config(context.contract.config).class_names
    unfiltered = first.part.model_copy(update={"where": {}, "set": {}})
    shaper = Shaper(first.record.name, unfiltered, names, None, classes, context.database)
    expected = {name for reading in readings for name in reading.requests[0].expected}
    for batch in read_batches([replace(request, expected=expected) for request in first.requests]):
        rows = shaper.shape(batch)
        absent = pa.chunked_array([pa.nulls(len(rows), pa.string())])
        cells = {
            name: rows[stored] if stored in rows.column_names else absent for name, stored in names.stored_as.items()
        }
        is_left_out = ~np.logical_or.reduce([_meets(cells, part.where, part) for part in parts])
        is_stray = is_left_out & _meets(cells, shared, first.part)
        values = pc.binary_join_element_wise(*(cells[name].filter(is_stray).fill_null("") for name in dividing), " | ")
        reason = f"no split takes a row with this value of {listed(dividing)}"
        lines = rows["_line"].filter(is_stray)
        yield (
            int(is_left_out.sum()),
            findings_at(readings, first.record.name, batch.unit, reason, line=lines, value=values),
        )


def _meets(cells: Mapping[str, pa.ChunkedArray], conditions: Conditions, part: Part) -> NDArray[np.bool_]:
    """Return for each row whether it meets all the conditions, with the columns that the part sets."""
    meets = np.ones(len(next(iter(cells.values()))), bool)
    for name, values in conditions.items():
        if name in part.set:
            meets &= fold_header(part.set[name]) in _folded(values)
        else:
            meets &= is_among(cells[name], values).to_numpy()
    return meets
