"""The three kinds of gold answer: their rows, their baselines, and how a prediction is held against them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import MAX_SLICES, copies
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.label_scores import LabelScorer
from corpus_audit.scoring.tallies import Scorer, Statistics
from corpus_audit.store.database import literal
from corpus_audit.tasks.slicing import Scores, score_systems


class Gold(ABC):
    """`predictions` is a table of seq and predicted, in place of the baselines."""

    scorer: Scorer
    has_rows: str
    """SQL that is true of a row with this gold."""

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        self.context, self.split, self.predictions = context, split, predictions
        self.train = context.splits[next(iter(context.contract.splits))]
        if split.record.blind:
            raise SkipError("the split is blind")
        if not context.fetch(f"from {split.view} where not blind and {self.has_rows} limit 1"):
            raise SkipError("the split has no gold answers")

    def scores(self) -> dict[str, Scores]:
        """Of each baseline, or of the predictions under the name `predicted`."""
        if self.predictions:
            sql = f"select gold.*, predicted from ({self.rows()}) gold join {self.predictions} using (seq)"
            return score_systems(
                self.context, self.split, sql, self.scorer, lambda b: {"predicted": self.of(b, "predicted")}
            )
        return score_systems(
            self.context, self.split, self.with_baselines(), self.scorer, lambda b: dict(self.baselines(b))
        )

    @abstractmethod
    def rows(self) -> str: ...

    @abstractmethod
    def with_baselines(self) -> str: ...

    @abstractmethod
    def of(self, batch: pa.RecordBatch, column: str) -> Statistics: ...

    @abstractmethod
    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]: ...

    def _rows(self, columns: str) -> str:
        return f"select seq, row_no, dialect, {columns} from {self.split.view} where not blind and {self.has_rows}"

    def _classes(self, *queries: str) -> list[str]:
        values = " union all ".join(f"select #1 from ({query})" for query in queries)
        found = self.context.fetch(
            f"select distinct coalesce(#1, '') from ({values}) order by 1 limit {MAX_SLICES + 1}"
        )
        if len(found) > MAX_SLICES:
            raise SkipError(f"there are more than {MAX_SLICES:,} classes")
        return [name for (name,) in found]

    def _in_train(self, where: str, *same: str) -> str:
        """A query for each row whose text is in train, with the first such row there as its partner."""
        table, key = copies(self.context, "normalized"), ["normalized", *same]
        return f"""
            select own.seq, partner from {table} own join (
                select {", ".join(key)}, min(seq) as partner from {table}
                where seq in (select seq from {self.train.view} where {where}) group by all
            ) train on {" and ".join(f"own.{name} is not distinct from train.{name}" for name in key)}
            where position = {self.split.position}
        """


class Labels(Gold):
    has_rows = "label is not null"
    scorer: LabelScorer

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        super().__init__(context, split, predictions)
        others = f"select predicted from {predictions}" if predictions else f"select label from {self.train.view}"
        self.scorer = LabelScorer(self._classes(f"select label from {split.view}", others))

    def rows(self) -> str:
        return self._rows("label")

    def with_baselines(self) -> str:
        commonest = self.context.fetch(
            f"""
            select label from {self.train.view} where {self.has_rows}
            group by all order by -count(*), min(seq) limit 1
            """
        )
        if not commonest:
            raise SkipError("the first split has no labels to guess from")
        majority = f"select *, {literal(commonest[0][0])} as majority from ({self.rows()})"
        if not self.split.position:
            return majority
        table = copies(self.context, "normalized")
        return f"""
            select gold.*, coalesce(remembered, majority) as lookup from ({majority}) gold left join (
                select seq, remembered from {table} join (
                    select normalized, arg_min(label, (-size, first)) as remembered from (
                        select normalized, label, count(*) as size, min(seq) as first
                        from {table} where position = 0 and {self.has_rows} group by all
                    ) group by all
                ) using (normalized) where position = {self.split.position}
            ) using (seq)
        """

    def of(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self.scorer.statistics(batch[column], batch["label"])

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        return ((name, self.of(batch, name)) for name in ("majority", "lookup") if name in batch.column_names)


class References(Gold):
    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        from corpus_audit.tasks.pieces import text_scorer

        self._references = [f"reference_{index}" for index in range(len(context.contract.columns.reference))]
        self._first = f"coalesce({', '.join(reference_cells(context.contract))})"
        self.has_rows = f"{self._first} is not null"
        super().__init__(context, split, predictions)
        self.scorer = self._scorer = text_scorer(context)

    def rows(self) -> str:
        references = ", ".join(f"filled({name}) as {name}" for name in self._references)
        return self._rows(f"""label, coalesce(text, '') as "copy", {self._first} as reference, {references}""")

    def with_baselines(self) -> str:
        if not self.split.position:
            return self.rows()
        return f"""
            select gold.*, coalesce(remembered, "copy") as lookup from ({self.rows()}) gold left join (
                select anywhere.seq, {self._first} as remembered
                from ({self._in_train(self.has_rows)}) anywhere
                left join ({self._in_train(self.has_rows, "dialect")}) alike using (seq)
                join {self.train.view} train on train.seq = coalesce(alike.partner, anywhere.partner)
            ) using (seq)
        """

    def of(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self._scorer.statistics(batch[column], [batch[name] for name in self._references])

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        yield "copy", (copy := self.of(batch, "copy"))
        if self.split.position:
            differs, lookup = pc.not_equal(batch["lookup"], batch["copy"]), copy.copy()
            lookup[np.flatnonzero(differs)] = self.of(batch.filter(differs), "lookup")
            yield "lookup", lookup
        yield "reference_to_input", self._scorer.statistics(batch["reference"], [batch["copy"]])


def reference_cells(contract: Contract) -> list[str]:
    """SQL for each reference. A blank one is none."""
    return [f"filled(reference_{index})" for index in range(len(contract.columns.reference))]


def gold_of(role: str, context: CheckContext, split: Split, predictions: str | None = None) -> Gold:
    if role == "spans":
        from corpus_audit.tasks.span_gold import SpanGold

        return SpanGold(context, split, predictions)
    return (Labels if role == "label" else References)(context, split, predictions)
