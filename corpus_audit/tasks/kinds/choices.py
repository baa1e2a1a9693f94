"""Multiple choice: each row has choices, and its label is the key that names the right one."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.label_scores import ShareScorer
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.store.database import literal
from corpus_audit.tasks.choice_keys import OFFERED, best_reading, gold_reading, letter_of
from corpus_audit.tasks.task import Prediction, Task

_ACCURACY = ShareScorer("accuracy", "match:position")


class Choices(Task):
    """The task of choosing among a row's choices. A row whose key names none of its choices is not scored."""

    scorer = _ACCURACY

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        self._reading = gold_reading(context, split)
        self._key = self._reading.letters(split.has_label_lists)
        self.has_gold = f"{self._key} is not null"
        super().__init__(context, split, predictions)

    def rows(self) -> str:
        return self._rows(f"{self._key} as gold, choices")

    def prediction(self, pairs: str) -> Prediction:
        """A blank prediction is wrong. Any other must name a choice, as a key does."""
        reading = best_reading(self.context, f"select sent.labels, own.choices from {pairs}", self._reading.style)
        letters = reading.letters(True, "sent.", "own.")
        return Prediction(f"if(sent.label is null, '', {letters})", "not the letter, index or text of a choice")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return _ACCURACY.statistics(pc.equal(batch[column], batch["gold"]))

    def with_baselines(self) -> str:
        [(commonest,)] = self.context.fetch(
            f"select gold from ({self.rows()}) group by all order by -count(*), min(seq) limit 1"
        )
        return f"""
            select * exclude (choices, lengths), {literal(commonest)} as constant,
                   {letter_of("list_position(lengths, list_max(lengths))")} as longest,
                   if(contains(gold, ','), 0, 1 / greatest({OFFERED}, 1)) as chance
            from (select *, list_transform(choices, lambda choice: coalesce(length(choice), 0)) as lengths
                  from ({self.rows()}))
        """

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        yield "chance", _ACCURACY.statistics(batch["chance"])
        for name in ("constant", "longest"):
            yield name, self.statistics(batch, name)


TASK = Choices
