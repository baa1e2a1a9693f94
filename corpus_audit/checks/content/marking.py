"""Collect findings that mark words in a cell, and keep one for each row."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.prose import ProseColumn


class Mark(NamedTuple):
    """A finding at `cell[start:end]` in one row of a batch."""

    row: int
    reason: str
    start: int
    end: int
    warn_only: bool = False


def marked_cells(batch: pa.RecordBatch, column: ProseColumn, marks: Iterable[Mark]) -> pa.Table | None:
    """Return the findings in a batch of `seq` and `cell`, or None if it has none."""
    if not (found := list(marks)):
        return None
    rows, reasons, starts, ends, warn_only = (pa.array(values) for values in zip(*found, strict=True))
    cells = batch["cell"].take(rows) if column.marked_in == "value" else pa.nulls(len(rows), batch["cell"].type)
    return pa.table(
        {
            "seq": batch["seq"].take(rows),
            "reason": reasons,
            "value": cells,
            "marked_in": pa.repeat(column.marked_in, len(rows)),
            "span_start": starts,
            "span_end": ends,
            "warn_only": warn_only,
        }
    )


def first_of_each_row(context: CheckContext, tables: Iterable[pa.Table | None]) -> Query:
    """Return a query for each row's first finding that can fail, or else its first."""
    if not (found := [table for table in tables if table is not None]):
        return context.findings_from_rows([])
    findings = pa.concat_tables(found)
    every = context.findings_from_rows(findings.append_column("place", pa.arange(0, len(findings))))
    return query(f"select distinct on (seq) * exclude (place) from ({every.sql}) order by seq, warn_only, place")
