"""Scores: each row has a number, such as how alike its two texts are."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.correlations import CorrelationScorer, RankingTally
from corpus_audit.scoring.ngrams import word_overlaps
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.tasks.numbers import gold_score, number_of
from corpus_audit.tasks.task import Prediction, Task
from corpus_audit.text.folding import folded


class NumericAnswers(Task):
    """The task of predicting a number. A row whose score is no number is not scored."""

    scorer = CorrelationScorer()
    tally = RankingTally

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        self.answer = self.number(context, split)
        self.has_gold = f"{self.answer} is not null"
        super().__init__(context, split, predictions)

    @staticmethod
    def number(context: CheckContext, split: Split) -> str:
        """Return SQL for a row's gold number."""
        return gold_score(context, split)

    def rows(self) -> str:
        return self._rows(f"{self.answer} as gold")

    def prediction(self, pairs: str) -> Prediction:
        return Prediction(number_of(self.context, "sent.cell", pairs), "not a number")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return np.column_stack([batch[column].to_numpy(), batch["gold"].to_numpy()])

    def with_baselines(self) -> str:
        if len(self.context.contract.columns.text) != 2:
            raise SkipError("a score's only floor is the overlap of two text columns")
        return self._rows(f"{self.answer} as gold, text_0, text_1")

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        overlaps = word_overlaps(folded(batch["text_0"].fill_null("")), folded(batch["text_1"].fill_null("")))
        yield "overlap", np.column_stack([overlaps, batch["gold"].to_numpy()])


TASK = NumericAnswers
