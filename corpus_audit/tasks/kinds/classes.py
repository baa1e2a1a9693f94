"""Classes: each row has a label."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import copies
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.label_scores import ChanceScorer, LabelScorer
from corpus_audit.scoring.tallies import Scorer, Statistics
from corpus_audit.store.database import literal
from corpus_audit.tasks.task import Prediction, Task


class Classes(Task):
    """The task of classifying. A row's class is its label, or its whole set of labels."""

    answer = "label"
    """SQL for a row's class."""
    guess = "sent.label"
    """SQL for a submission's class."""
    scorer: LabelScorer

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        self.has_gold = f"{self.answer} is not null"
        super().__init__(context, split, predictions)
        self._own_classes = self._classes(f"select gold from ({self.rows()})")
        others = (
            f"select predicted from {predictions}" if predictions else f"select {self.answer} from {self.train.view}"
        )
        self.scorer = LabelScorer(sorted({*self._own_classes, *self._classes(others)}))
        self._chance = ChanceScorer(self._own_classes)

    def rows(self) -> str:
        return self._rows(f"{self.answer} as gold")

    def prediction(self, pairs: str) -> Prediction:
        """Predictions of which none is a class, such as ids in the place of names, would all count as wrong."""
        known = f"select {self.answer} from rows where position <= {self.split.position}"
        [(share,)] = self.context.fetch(
            f"select avg(({self.guess} in ({known}) is true)::integer) from {pairs} where {self.guess} is not null"
        )
        if share == 0:
            return Prediction(f"case when {self.guess} is null then '' end", "none of the data's labels")
        return Prediction(f"coalesce({self.guess}, '')")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self.scorer.statistics(batch[column], batch["gold"])

    def with_baselines(self) -> str:
        rows = f"select *, {self._commonest(self.split)} as constant from ({self.rows()})"
        if not (majority := self._commonest(self.train)):
            return rows
        rows = f"select *, {majority} as majority from ({rows})"
        if not self.split.position:
            return rows
        table = copies(self.context, "normalized")
        return f"""
            select gold.*, coalesce(remembered, majority) as lookup from ({rows}) gold left join (
                select seq, remembered from {table} join (
                    select normalized, arg_min(answer, (-size, first)) as remembered from (
                        select normalized, answer, count(*) as size, min(seq) as first from {table}
                        join (select seq, {self.answer} as answer from {self.train.view}) using (seq)
                        where answer is not null group by all
                    ) group by all
                ) using (normalized) where position = {self.split.position}
            ) using (seq)
        """

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        for name in ("majority", "constant", "chance", "lookup"):
            if name == "chance":
                yield name, self._chance.statistics(batch["gold"])
            elif name in batch.column_names:
                yield name, self.statistics(batch, name)

    def own_scorers(self) -> Mapping[str, Scorer]:
        return {"chance": self._chance}

    def _commonest(self, split: Split) -> str | None:
        """Return the split's commonest class as SQL, or None if it has no classes."""
        sql = f"""
            select {self.answer} from {split.view} where not blind and {self.has_gold}
            group by all order by -count(*), min(seq) limit 1
        """
        found = self.context.memoize(sql, lambda: self.context.fetch(sql))
        return literal(found[0][0]) if found else None


TASK = Classes
