"""The table in which runs of slipped references or answers are handed to the check `alignment`."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import ROW_BITS, Split

_SLIPS = pa.schema({"seq": "int64", "place": "int64", "offset": "int64", "first": "int64", "column_name": "string"})


def slipped_run(split: Split, column: str, rows: NDArray[np.int64], offset: int) -> pa.Table:
    """Return a row for each cell of one run: its `seq` and `column_name`, the row (`place`) that it belongs to, the
    `offset` to that row, and the `first` row of the run. A place outside the split is null.
    """
    first_seq, places = split.position << ROW_BITS, rows + offset
    is_outside = (places < 0) | (places >= split.record.rows)
    constants = [[value] * len(rows) for value in (offset, first_seq + rows[0], column)]
    return pa.table([first_seq + rows, pa.array(first_seq + places, mask=is_outside), *constants], schema=_SLIPS)


def slip_table(context: CheckContext, name: str, runs: Iterable[pa.Table]) -> str:
    """Store these runs as the shared table of this name, and return the name."""
    context.database.register("slipped", pa.concat_tables([_SLIPS.empty_table(), *runs]))
    return context.shared_table(name, "from slipped")
