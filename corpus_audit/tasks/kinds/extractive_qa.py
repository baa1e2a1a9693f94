"""Extractive question answering: the spans of a row are the right answers to its question, in a passage."""

from collections.abc import Iterator

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.answer_scores import AnswerScorer
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.tasks.task import OtherTaskError, Prediction, Task


class ExtractiveQA(Task):
    """The task of quoting an answer from a passage. A row with no spans has no answer, as in SQuAD 2.0."""

    has_gold = "spans is not null"
    scorer: AnswerScorer

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        super().__init__(context, split, predictions)
        first = f"select spans[1].category from {split.view} where len(spans) > 0 limit 100"
        if not (categories := context.fetch(first)) or any(category for (category,) in categories):
            raise OtherTaskError("the spans are no answers")
        self.scorer = AnswerScorer()

    def rows(self) -> str:
        answers = "list_transform(spans, lambda span: coalesce(span.text, over_text[span.first + 1 : span.last], ''))"
        return self._rows(f"""{answers} as answers, '' as "nothing", over_text as whole_output""")

    def prediction(self, pairs: str) -> Prediction:
        [(spanned,)] = self.context.fetch(
            f"select 2 * count(sent.spans) > count(*) from {pairs} where not blank(sent.cell)"
        )
        if spanned:
            raise OtherTaskError("the predictions are spans")
        return Prediction("coalesce(sent.cell, '')")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self.scorer.statistics(batch[column], batch["answers"])

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        return ((name, self.statistics(batch, name)) for name in ("nothing", "whole_output"))


TASK = ExtractiveQA
