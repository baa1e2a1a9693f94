"""Merge a table that has a row for each token into a row for each sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.readers.batches import Batch, Numbers, Request, column_indices
from corpus_audit.readers.json_lists import json_lists
from corpus_audit.readers.streams import LONGEST_LINE, too_long


def merged_sentences(request: Request, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Yield a row for each run of rows with the same `sentence_id`. The other columns become lists."""
    waiting: Batch | None = None
    for batch in batches:
        if waiting:
            cells = _one_after_another(waiting.cells, batch.cells)
            batch = replace(batch, cells=cells, lines=np.concatenate([waiting.lines, batch.lines]))
        if not len(batch.lines):
            yield batch
            continue
        # The last sentence may go on in the next batch.
        starts = _sentence_starts(request, batch)
        yield _merged(request, batch, starts)
        waiting = replace(batch, cells=batch.cells[starts[-1] :], lines=batch.lines[starts[-1] :], rejects=[])
        if waiting.cells.nbytes > LONGEST_LINE:
            raise too_long(request, int(waiting.lines[0]))
    if waiting:
        yield _merged(request, waiting, np.array([0, len(waiting.lines)]))


def _one_after_another(first: pa.Table, second: pa.Table) -> pa.Table:
    # Only JSON's batches differ in their columns, and only the other formats' names may repeat.
    return pa.concat_tables([first, second], promote_options="none" if first.schema == second.schema else "default")


def _sentence_starts(request: Request, batch: Batch) -> Numbers:
    """Return the first row of each sentence. An empty cell repeats the one above it, as merged cells do."""
    is_first = np.zeros(len(batch.lines), bool)
    is_first[0] = True
    for index in column_indices(request, batch, request.part.sentence_id, "sentence_id"):
        cells = batch.cells[index].combine_chunks()
        cells = pc.fill_null_forward(pc.if_else(pc.equal(cells, ""), None, cells)).fill_null("")
        is_first[1:] |= pc.not_equal(cells[1:], cells[:-1]).to_numpy(zero_copy_only=False)
    return np.flatnonzero(is_first)


def _merged(request: Request, batch: Batch, offsets: Numbers) -> Batch:
    """Return the sentences between each offset and the next."""
    part, starts = request.part, offsets[:-1]
    filtered = [name for name in part.where if name not in part.set]
    single = column_indices(request, batch, [*part.sentence_id, *filtered], "sentence_id")
    columns = [
        cells.take(starts) if index in single else json_lists(cells.combine_chunks(), offsets)
        for index, cells in enumerate(batch.cells)
    ]
    return replace(batch, cells=pa.table(columns, names=batch.cells.column_names), lines=batch.lines[starts])
