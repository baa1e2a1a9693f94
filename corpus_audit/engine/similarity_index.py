"""The folded texts of all splits in an index, and what is looked up in it: near copies and shifted runs."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import SimilarityOptions, copies, key_expression, repeats
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.progress import progress
from corpus_audit.text.alignment import DialectRows, find_runs
from corpus_audit.text.code_points import Array, in_threads
from corpus_audit.text.folding import folded
from corpus_audit.text.grams import similarities
from corpus_audit.text.near import NearIndex

_MAX_DIALECTS, _ALIGNED_BYTES, _ALIGNED_GRAM = 200, 1200, 3
_SHIFTS = pa.schema({"seq": "int64", "place": "int64", "dialect": "string", "offset": "int64", "first": "int64"})


def _with_texts_folded(batch: pa.RecordBatch) -> list[pa.Array]:
    """The first column stays as it is."""
    return [batch[0], *map(folded, batch.columns[1:])]


class SimilarityIndex:
    """Rows are numbered from 0 across the splits. It lasts as long as the context, so each text is folded once."""

    def __init__(self, context: CheckContext) -> None:
        self._context, self._splits = context, list(context.splits.values())
        self._starts = np.cumsum([0, *(split.record.rows for split in self._splits)])
        rows, columns = int(self._starts[-1]), len(context.contract.columns.text)
        self._blank = np.zeros(rows, bool)
        context.use_folding()
        threshold = context.options(SimilarityOptions, "similar_text").threshold
        index = NearIndex(self._folded(columns), rows, columns, threshold, context.store.scratch.root)
        self._index = context.resources.enter_context(closing(index))
        self.copies = copies(context, "folded")

    def near(self, scope: Sequence[str]) -> str:
        """A table of each row's closest earlier row in each split, among those that agree in these columns."""
        context, name = self._context, "_".join(["near", *scope])
        if context.has_table(name):
            return name
        progress.info("Looking for near copies")
        again = " union all ".join(f"({repeats(self.copies, split, ['folded', *scope])})" for split in self._splits)
        again, active = context.shared_table(f"{name}_again", again), ~self._blank
        active[self._numbers(context.database.sql(f"select seq from {again}").fetchnumpy()["seq"])] = False
        scopes = np.zeros(len(active), np.int64)
        if scope:
            key = ", ".join(key_expression(context, column) for column in scope)
            found = context.database.sql(f"select seq, hash({key}) as code from rows").fetchnumpy()
            scopes[self._numbers(found["seq"])] = np.asarray(found["code"]).view(np.int64)
        pairs = self._index.closest(active, scopes, self._starts)
        cells = [self._seqs(pairs.rows), self._seqs(pairs.partners), pairs.similarities]
        context.database.register("near_pairs", pa.table(cells, names=["seq", "partner", "similarity"]))
        return context.shared_table(
            name,
            f"""
            select *, seq >> {ROW_BITS} as position, partner >> {ROW_BITS} as partner_position from (
                from near_pairs
                union all
                select seq, partner, 1 from {again}
                union all
                select again.seq, pair.partner, similarity from {again} again join near_pairs pair
                    on pair.seq = again.partner and pair.partner >> {ROW_BITS} < pair.seq >> {ROW_BITS}
            )
            """,
        )

    def shifts(self, split: Split) -> tuple[list[str], str]:
        """The dialects that could be judged, and a table of each shifted row with its run and the row it belongs to."""
        return self._context.memoize(f"shifts {split.name}", partial(self._shifts, split))

    def _shifts(self, split: Split) -> tuple[list[str], str]:
        context, dialects = self._context, list(dialect_counts(self._context, split))[:_MAX_DIALECTS]
        shared = f"from {split.view} where group_id is not null group by group_id having min(dialect) <> max(dialect)"
        if not context.fetch(f"select group_id {shared} limit 1"):
            raise SkipError("no group has renderings in two dialects")
        progress.info("Aligning the dialects of %s", split.name)
        found = context.database.execute(
            f"""
            select seq, coalesce(list_position($dialects, dialect), 0) - 1 as dialect,
                   if(group_id is null, -1, (hash(group_id) >> 1)::bigint) as group_id
            from {split.view}
            """,
            {"dialects": dialects},
        ).fetchnumpy()
        numbers, columns = self._numbers(found["seq"]), {}
        for index, name in enumerate(dialects):
            own = np.asarray(found["dialect"]) == index
            columns[name] = DialectRows(numbers[own], np.asarray(found["group_id"])[own], self._blank[numbers[own]])
        if not (runs := find_runs(columns, self._similarity)):
            raise SkipError("the renderings resemble neither their own group nor a neighbour's")
        parts = [_SHIFTS.empty_table()]
        for name, run in [(dialect, each) for dialect, own in runs.items() for each in own]:
            seqs, places = self._seqs(columns[name].rows), np.arange(run.start, run.end) + run.offset
            part = {
                "seq": seqs[run.start : run.end],
                "place": pa.array(seqs.take(places, mode="clip"), mask=(places < 0) | (places >= len(seqs))),
                "dialect": [name] * len(places),
                "offset": [run.offset] * len(places),
                "first": [seqs[run.start]] * len(places),
            }
            parts.append(pa.table(part))
        context.database.register("shifted", pa.concat_tables(parts))
        return list(runs), context.shared_table(f"shifts_{split.position}", "from shifted")

    def _similarity(self, left: Array, right: Array) -> Array:
        """Of the first text columns."""
        left, right = left * self._index.columns, right * self._index.columns

        def share(start: int, end: int) -> Array:
            return similarities(*self._index.texts, left[start:end], right[start:end], _ALIGNED_GRAM, _ALIGNED_BYTES)

        return np.concatenate(in_threads(share, len(left)) if len(left) > 1000 else [share(0, len(left))])

    def _folded(self, columns: int) -> Iterator[list[pa.Array]]:
        cells, done = ", ".join(f"text_{index}" for index in range(columns)), 0
        for split in self._splits:
            sql = f"select blank(text), {cells} from {split.view}"
            for is_blank, *texts in self._context.map_batches(_with_texts_folded, sql, split):
                self._blank[done : done + len(is_blank)] = is_blank
                done += len(is_blank)
                yield texts

    def _seqs(self, numbers: Array) -> Array:
        index = np.searchsorted(self._starts, numbers, "right") - 1
        seqs: Array = (np.array([s.position for s in self._splits])[index] << ROW_BITS) + numbers - self._starts[index]
        return seqs

    def _numbers(self, seqs: object) -> Array:
        positions, rows = np.divmod(np.asarray(seqs, np.int64), 1 << ROW_BITS)
        numbers: Array = self._starts[np.searchsorted([split.position for split in self._splits], positions)] + rows
        return numbers
