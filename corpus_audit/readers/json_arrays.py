"""JSON whose rows are lists of cells, as in [["a text", "a label"], ...]."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, table_of
from corpus_audit.sources.cells import as_cell


def is_row_of_cells(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not isinstance(value[0], dict)


def column_names(request: Request, first_row: Sequence[Any]) -> list[str]:
    """Return the contract's `header`, else a numbered name for each cell of the first row."""
    return request.part.header or [f"column_{index + 1}" for index in range(len(first_row))]


def batch_of_arrays(request: Request, names: list[str], rows: Sequence[Any], places: Numbers, unit: str) -> Batch:
    """Return a row for each list that has a cell for each name, and a reject for every other element."""
    fits = np.array([isinstance(row, list) and len(row) == len(names) for row in rows], bool)
    reason = f"it is not a list of {len(names)} cells"
    rejects = [Reject.of(places[n], reason, str(as_cell(rows[n])).encode()) for n in np.flatnonzero(~fits).tolist()]
    objects = [dict(zip(names, rows[index], strict=True)) for index in np.flatnonzero(fits).tolist()]
    return Batch(table_of(objects, request.name), places[fits], rejects, unit)
