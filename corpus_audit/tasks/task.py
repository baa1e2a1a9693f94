"""What every kind of task has: its rows with a gold answer, its baselines, and its way of reading a submission."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import copies
from corpus_audit.engine.dialect_counts import MAX_SLICES
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.tallies import Scorer, Statistics, Tally
from corpus_audit.tasks.items import rated_items
from corpus_audit.tasks.slicing import Scores, score_systems


class OtherTaskError(SkipError):
    """The roles fit this kind of task, but the data or the submission is of another kind."""


class Prediction(NamedTuple):
    """How a submission's column becomes predictions."""

    sql: str
    """SQL over `sent`, a row of the submission, and `own`, its row of the split. Null stands for a bad prediction.

    `sent.cell` is the column as it was written, and the column also has the role that the task predicts.
    """
    fault: str = "not readable"
    """What a bad prediction is, to follow "3 rows are"."""


class Task(ABC):
    """The gold answers of one split. It raises `SkipError` if the split has none."""

    scorer: Scorer
    has_gold: str
    """SQL that is true of a row with a gold answer."""
    tally = Tally
    scores_each_item_once = False
    """Whether the rows of one item are scored as one, so that they cannot have different predictions."""

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        """`predictions` is a table of seq and predicted, which is then scored in the place of the baselines."""
        self.context, self.split, self.predictions = context, split, predictions
        self.train = context.splits[next(iter(context.contract.splits))]
        if split.record.blind:
            raise SkipError("the split is blind")
        if not context.fetch(f"from {split.view} where not blind and {self.has_gold} limit 1"):
            raise SkipError("the split has no gold answers")

    def scores(self) -> dict[str, Scores]:
        """Return the scores of each baseline, or of the predictions under the name `predicted`."""
        if self.predictions:
            sql = f"select gold.*, predicted from ({self.rows()}) gold join {self.predictions} using (seq)"
        else:
            sql = self.with_baselines()
        return score_systems(self.context, self.split, sql, self.scorer, self._systems, self.own_scorers(), self.tally)

    @abstractmethod
    def rows(self) -> str:
        """Return a query for seq, row_no, dialect and the gold of each row that is scored."""

    @abstractmethod
    def prediction(self, pairs: str) -> Prediction:
        """Return how to read a submission. `pairs` is a FROM clause with each `sent` row beside its `own`."""

    @abstractmethod
    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        """Return the scorer's statistics of a column of predictions against the gold."""

    @abstractmethod
    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        """Yield each baseline's name and statistics, the simplest first, for some rows of `with_baselines`."""

    def with_baselines(self) -> str:
        """Return `rows` with whatever more the baselines need."""
        return self.rows()

    def own_scorers(self) -> Mapping[str, Scorer]:
        """Return the scorer of each baseline that does not use the task's."""
        return {}

    def remarks(self) -> Iterator[Measured]:
        """Yield what a reader of the floors must know, such as a metric that is missing."""
        yield from ()

    def items(self) -> str | None:
        """Return a table of each row's seq and item, if several rows may need only one prediction."""
        return rated_items(self.context, self.split) if self.split.has("rater") else None

    def _systems(self, batch: pa.RecordBatch) -> dict[str, Statistics]:
        return {"predicted": self.statistics(batch, "predicted")} if self.predictions else dict(self.baselines(batch))

    def _rows(self, columns: str) -> str:
        return f"select seq, row_no, dialect, {columns} from {self.split.view} where not blind and {self.has_gold}"

    def _classes(self, *queries: str) -> list[str]:
        """Return the values in the first columns of these queries, with '' for null."""
        values = " union all ".join(f"select #1 from ({query})" for query in queries)
        found = self.context.fetch(
            f"select distinct coalesce(#1, '') from ({values}) order by 1 limit {MAX_SLICES + 1}"
        )
        if len(found) > MAX_SLICES:
            raise SkipError(f"there are more than {MAX_SLICES:,} classes")
        return [name for (name,) in found]

    def _in_train(self, where: str, *same: str) -> str:
        """Return a query for each row whose text is in train, with the first such row there as its partner."""
        table, key = copies(self.context, "normalized"), ["normalized", *same]
        return f"""
            select own.seq, partner from {table} own join (
                select {", ".join(key)}, min(seq) as partner from {table}
                where seq in (select seq from {self.train.view} where {where}) group by all
            ) train on {" and ".join(f"own.{name} is not distinct from train.{name}" for name in key)}
            where position = {self.split.position}
        """
