"""Spans: each row has annotated stretches of its text, such as errors or slots."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.span_scores import Marks, SpanScorer, every_word, trimmed, whole_texts
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.tasks.span_tables import judged_spans
from corpus_audit.tasks.task import Prediction, Task
from corpus_audit.text.code_points import code_points


class Spans(Task):
    """The task of marking spans. A row whose cell is no list of spans is not scored."""

    has_gold = "spans is not null"
    scorer: SpanScorer

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        super().__init__(context, split, predictions)
        self._judged = judged_spans(context, split)
        in_train = "select '' as category, 0 as size, 0 as first"
        with suppress(SkipError):
            in_train = f"select category, size, first from {judged_spans(context, self.train)} where unread is null"
        others = f"select unnest(predicted).category from {predictions}" if predictions else in_train
        self.scorer = SpanScorer(self._classes(f"select category from {self._judged}", others, "select ''"))
        self._by_frequency = f"select category from ({in_train}) group by all order by -sum(size), min(first)"

    def rows(self) -> str:
        return self._rows("coalesce(over_text, '') as over_text, spans as gold")

    def with_baselines(self) -> str:
        [(commonest,)] = self.context.fetch(f"select coalesce(({self._by_frequency} limit 1), '')")
        self._commonest = int(self.scorer.classes.codes(pa.array([commonest]))[0])
        siblings = "select seq, spans as sibling from rows limit 0"
        if self.split.position:
            siblings = f"""
                select pairs.seq, list_transform(spans, lambda span: struct_update(
                    span, text := coalesce(span.text, cut(over_text, span.first, span.last))
                )) as sibling
                from ({self._in_train("true", "dialect")}) pairs join {self.train.view} train on train.seq = partner
            """
        return f"""
            select gold.*, sibling, repairs from ({self.rows()}) gold
            left join ({siblings}) using (seq)
            left join (
                select seq, list(struct_pack(span_no, first := true_start, last := true_start + length(span_text)))
                       as repairs
                from {self._judged} where true_start is not null group by seq
            ) using (seq)
        """

    def prediction(self, pairs: str) -> Prediction:
        return Prediction("sent.spans", "not a list of spans")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        predicted, gold = (Marks.of(batch[name], self.scorer.classes) for name in (column, "gold"))
        return self.scorer.statistics(predicted, gold, pc.utf8_length(batch["over_text"]).to_numpy().astype(np.int64))

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        texts, gold, none = (
            code_points(batch["over_text"]),
            Marks.of(batch["gold"], self.scorer.classes),
            np.zeros(0, int),
        )
        guesses = {
            "whole_output": whole_texts(texts, self._commonest),
            "every_word": every_word(texts, self._commonest),
            "nothing": Marks.counted(np.zeros(len(batch), int), none, none, 0),
            **({"sibling": self._siblings(batch)} if self.split.position else {}),
            "tight": trimmed(_anchored(gold, batch["repairs"]), texts),
        }
        return ((name, self.scorer.statistics(marks, gold, np.diff(texts.starts))) for name, marks in guesses.items())

    def _siblings(self, batch: pa.RecordBatch) -> Marks:
        """Return each place where the text of a span of the row's twin in train recurs."""
        rows = np.flatnonzero(batch["sibling"].value_lengths().fill_null(0))
        sizes, marks = np.zeros(len(batch), int), []
        for row, text, spans in zip(
            rows, *(batch[n].take(rows).to_pylist() for n in ("over_text", "sibling")), strict=True
        ):
            pieces = dict.fromkeys((span["text"], span["category"]) for span in spans if span["text"])
            found = [(*at.span(), category) for piece, category in pieces for at in re.finditer(re.escape(piece), text)]
            sizes[row] = len(found)
            marks += found
        starts, ends = (np.array([mark[index] for mark in marks], np.int64) for index in (0, 1))
        return Marks.counted(
            sizes, starts, ends, self.scorer.classes.codes(pa.array([m[2] for m in marks], pa.string()))
        )


def _anchored(gold: Marks, repairs: pa.Array) -> Marks:
    """Return the gold spans, with those whose right offsets are certain moved there."""
    moved, starts, ends = repairs.flatten(), gold.starts.copy(), gold.ends.copy()
    at = np.repeat(gold.firsts[:-1], repairs.value_lengths().fill_null(0)) + moved.field("span_no").to_numpy()
    starts[at], ends[at] = moved.field("first"), moved.field("last")
    return gold._replace(starts=starts, ends=ends)


TASK = Spans
