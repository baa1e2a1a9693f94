"""References: each row has one gold text or several, as in translation and rewriting."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.specs import Measured
from corpus_audit.scoring.tallies import Scorer, Statistics
from corpus_audit.scoring.text_scores import TextScorer
from corpus_audit.store.results import Absent
from corpus_audit.tasks.items import referenced_items
from corpus_audit.tasks.task import Prediction, Task
from corpus_audit.tasks.text_metrics import NO_MECAB, reference_count, text_scorer


class References(Task):
    """The task of writing a text. Where a text recurs with other references, its first row is scored against all."""

    has_gold = "len(answers) > 0"

    @cached_property
    def scorer(self) -> TextScorer:  # type: ignore[override]
        return text_scorer(self.context, self.split, reference_count(self.context, self.rows()))

    @cached_property
    def _against_input(self) -> TextScorer:
        return text_scorer(self.context, self.split, 1, against="input")

    @property
    def scores_each_item_once(self) -> bool:  # type: ignore[override]
        return bool(referenced_items(self.context, self.split))

    def items(self) -> str | None:
        return referenced_items(self.context, self.split) or super().items()

    def rows(self) -> str:
        rows = self._rows("""label, coalesce(text, '') as "copy", answers""")
        if not (items := referenced_items(self.context, self.split)):
            return rows
        together = self.context.shared_table(
            f"references_together_{self.split.position}",
            f"""
            select item, min(seq) as first, flatten(list(answers order by seq)) as answers
            from ({rows}) join {items} using (seq)
            where item in (select item from {items} where item < seq) group by item
            """,
        )
        # An item's answers are joined to its first row alone, since a copy for each of its rows may not fit in memory.
        return f"""
            select own.* replace (coalesce(together.answers, own.answers) as answers)
            from ({rows}) own left join {together} together on together.first = own.seq
            where own.seq not in (select seq from {items} join {together} using (item) where seq <> first)
        """

    def prediction(self, pairs: str) -> Prediction:
        return Prediction("coalesce(sent.reference, '')")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self.scorer.statistics_of_lists(batch[column], batch["answers"])

    def with_baselines(self) -> str:
        if not self.split.position:
            return self.rows()
        return f"""
            select gold.*, coalesce(remembered, "copy") as lookup from ({self.rows()}) gold left join (
                select anywhere.seq, answers[1] as remembered
                from ({self._in_train(self.has_gold)}) anywhere
                left join ({self._in_train(self.has_gold, "dialect")}) alike using (seq)
                join {self.train.view} train on train.seq = coalesce(alike.partner, anywhere.partner)
            ) using (seq)
        """

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        yield "copy", (copy := self.statistics(batch, "copy"))
        if self.split.position:
            differs, lookup = pc.not_equal(batch["lookup"], batch["copy"]), copy.copy()
            lookup[np.flatnonzero(differs)] = self.statistics(batch.filter(differs), "lookup")
            yield "lookup", lookup
        first = pc.list_element(batch["answers"], 0)
        yield "reference_to_input", self._against_input.statistics(first, [batch["copy"]])

    def remarks(self) -> Iterator[Measured]:
        if "bleu" not in self.scorer.signatures:
            yield Absent(name="copy.bleu", split=self.split.name, reason=NO_MECAB)

    def own_scorers(self) -> Mapping[str, Scorer]:
        return {"reference_to_input": self._against_input}


TASK = References
