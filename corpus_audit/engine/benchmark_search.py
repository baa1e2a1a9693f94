"""Stream a split past an index of the contract's benchmarks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split, stored_rows
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.progress import progress
from corpus_audit.readers.attached import read_attached
from corpus_audit.store.database import identifier
from corpus_audit.text.containment import ContainmentIndex, Hits, item_grams, word_spans
from corpus_audit.text.containment_kernels import Grams

_ITEMS_PER_BATCH = 20_000


class Contamination(NamedTuple):
    findings: pa.Table
    """One for each row that contains an item."""
    items: dict[str, int]
    """How many items of each benchmark some row contains."""


class _Benchmarks:
    """The items of some benchmarks in one index, with the benchmark and the place of each."""

    def __init__(self, context: CheckContext, names: Sequence[str], *, private: bool) -> None:
        self.names, self.private = names, private
        grams, places, sizes = list[Grams](), list[pa.Array](), []
        for name in names:
            for batch in _items(context, name):
                grams.append(item_grams(batch["text"]))
                places.append(batch["place"])
            sizes.append(sum(map(len, places)))
        self.index = ContainmentIndex(grams)
        self._places, self._ends = pa.concat_arrays(places), np.array(sizes)

    def found_items(self) -> dict[str, int]:
        parts = np.split(self.index.found, self._ends[:-1])
        return {name: int(part.sum()) for name, part in zip(self.names, parts, strict=True)}

    def reasons(self, hits: Hits) -> list[str]:
        """Return what each hit is, in words that quote nothing of the item."""
        names = [self.names[index] for index in np.searchsorted(self._ends, hits.items, "right")]
        return [
            f"it holds {percent}% of an item of {name} ({place})"
            for percent, name, place in zip(
                hits.percents, names, self._places.take(hits.items).to_pylist(), strict=True
            )
        ]


def search_split(context: CheckContext, split: Split) -> Contamination:
    """Return the rows of a split that contain a benchmark's item, and the number of such items."""
    groups = context.memoize("benchmarks", lambda: _indexed(context))
    progress.info("Looking for benchmark items in %s", split.name)
    for benchmarks in groups:
        benchmarks.index.forget_found()
    tables = []
    for batch in context.batches(f"select seq, {_cells(split)} as cells from {split.view}", split):
        flagged = np.empty(0, np.int64)
        for benchmarks in groups:
            hits = benchmarks.index.search(*_flattened(batch["cells"]))
            rows, first = np.unique(hits.rows, return_index=True)
            if len(first := first[~np.isin(rows, flagged)]):
                tables.append(_findings(batch, benchmarks, Hits(*(column[first] for column in hits))))
            flagged = rows
    counts = {name: count for benchmarks in groups for name, count in benchmarks.found_items().items()}
    findings = pa.concat_tables(tables) if tables else pa.table({})
    return Contamination(findings, {name: counts[name] for name in context.contract.benchmarks})


def _indexed(context: CheckContext) -> list[_Benchmarks]:
    """Index the private benchmarks apart and first, so that a row with both kinds of item is kept private."""
    groups = []
    for private in (True, False):
        if names := [name for name, benchmark in context.contract.benchmarks.items() if benchmark.private == private]:
            groups.append(_Benchmarks(context, names, private=private))
    return groups


def _items(context: CheckContext, name: str) -> Iterator[pa.RecordBatch]:
    """Yield the `text` and `place` of a benchmark's items. One that has none could never be found, and is an error."""
    benchmark, title = context.contract.benchmarks[name], f"benchmarks.{name}"
    record, folder = read_attached(title, benchmark, context.pin.benchmarks[name], benchmark.text, context.store)
    for file in record.files:
        if missing := [column for column in benchmark.text if record.stored_as.get(column) not in file.columns]:
            raise ContractError(
                f"{title}: {file.name} has no column {listed(missing)}. Its columns are: {listed(file.columns)}. "
                "Name those of an item under `text`."
            )
    cells = ", ".join(identifier(record.stored_as[column]) for column in benchmark.text)
    units = [file.unit for file in record.files]
    items = f"""
        select concat_ws(chr(10), {cells}) as text, _file || ', ' || {units}[_part + 1] || ' ' || _line as place
        from {stored_rows(record, folder)}
    """
    if not (record.rows and context.fetch(f"from ({items}) where not blank(text) limit 1")):
        raise AuditError(f"{title}: it has no items, so nothing could be found. Check its `files` and `text`.")
    yield from context.database.sql(items).to_arrow_reader(_ITEMS_PER_BATCH)


def _cells(split: Split) -> str:
    """Return SQL for the list of a row's cells, in the order in which a prompt would have them."""
    roles = split.contract.roles()
    lists = [f"[{', '.join(f'text_{index}' for index in range(len(roles['text'])))}]"]
    by_role = {
        "choices": "[array_to_string(choices, chr(10))]",
        "reference": "answers",
        "chosen": "[chosen]",
        "rejected": "[rejected]",
        "output": "[output]",
    }
    lists += [sql for role, sql in by_role.items() if split.has(role)]
    if "chat" in split.record.shapes.values():
        lists.append("list_transform(turns, lambda turn: turn.content)")
    return lists[0] if len(lists) == 1 else f"list_concat({', '.join(lists)})"


def _flattened(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    starts = cells.offsets.to_numpy()
    return cells.flatten(), starts - starts[0]


def _findings(batch: pa.RecordBatch, benchmarks: _Benchmarks, hits: Hits) -> pa.Table:
    cells, row_starts = _flattened(batch["cells"].take(hits.rows))
    cell, start, end = word_spans(cells, row_starts, hits)
    is_text = pa.array(cell == row_starts[:-1])
    return pa.table(
        {
            "seq": batch["seq"].take(hits.rows),
            "reason": benchmarks.reasons(hits),
            "value": pc.if_else(is_text, None, cells.take(cell)),
            "marked_in": pc.if_else(is_text, "text", "value"),
            "span_start": start,
            "span_end": end,
            "private": pa.repeat(benchmarks.private, len(cell)),
        }
    )
