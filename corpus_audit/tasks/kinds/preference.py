"""Preference: each row has a chosen and a rejected answer."""

from collections.abc import Iterator

import pyarrow as pa

from corpus_audit.scoring.label_scores import ShareScorer
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.tasks.task import Prediction, Task

_ACCURACY = ShareScorer("accuracy", "prefers:chosen|tie:half")


class Preference(Task):
    """The task of preferring an answer. A prediction is 1 for the chosen, 0 for the rejected, a half for neither."""

    has_gold = "not (blank(chosen) and blank(rejected))"
    scorer = _ACCURACY

    def rows(self) -> str:
        longer = "sign(coalesce(length(chosen), 0) - coalesce(length(rejected), 0))"
        return self._rows(f"0.5::double as chance, ({longer} + 1) / 2 as longest, 1 - longest as shortest")

    def prediction(self, pairs: str) -> Prediction:
        rewards = """try(from_json_strict(sent.cell, '["double"]'))"""
        return Prediction(
            f"""
            case when lower(trim(sent.cell)) = 'chosen' then 1
                 when lower(trim(sent.cell)) = 'rejected' or blank(sent.cell) then 0
                 when lower(trim(sent.cell)) = 'tie' then 0.5
                 when normalized(sent.cell) = normalized(own.chosen)
                     then if(normalized(own.chosen) = normalized(own.rejected), 0.5, 1)
                 when normalized(sent.cell) = normalized(own.rejected) then 0
                 when len({rewards}) = 2 and isfinite({rewards}[1] - {rewards}[2])
                     then (sign({rewards}[1] - {rewards}[2]) + 1) / 2
            end::double
            """,
            "not `chosen`, `rejected`, `tie`, the text of either answer, or a list of their two rewards",
        )

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return _ACCURACY.statistics(batch[column])

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        return ((name, self.statistics(batch, name)) for name in ("chance", "longest", "shortest"))


TASK = Preference
