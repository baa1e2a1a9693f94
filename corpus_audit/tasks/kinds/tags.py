"""Tagging: each token of a row has a tag, and the tags may mark entities."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.tag_scores import TagScorer
from corpus_audit.scoring.tag_sequences import OUTSIDE, TagRows
from corpus_audit.scoring.tallies import Statistics
from corpus_audit.tasks.tagsets import tagset_of
from corpus_audit.tasks.task import Prediction, Task

_HAS_GOLD = "len(tags) > 0 and len(tags) = len(tokens)"


class Tags(Task):
    """The task of tagging tokens. A row whose tokens and tags differ in number is not scored."""

    has_gold = _HAS_GOLD
    scorer: TagScorer

    def __init__(self, context: CheckContext, split: Split, predictions: str | None = None) -> None:
        super().__init__(context, split, predictions)
        self._tagset = tagset_of(context, split)
        self.scorer = TagScorer(self._tagset.has_entities)
        self._remembered: pa.Table | None = None

    def rows(self) -> str:
        return self._rows("tags")

    def prediction(self, pairs: str) -> Prediction:
        """Tags that could only count as wrong are refused: ids that have no names, and the gold beside the guess."""
        is_readable = "len(sent.tags) = len(own.tokens)"
        if self._tagset.has_entities and not self._tagset.names:
            is_readable += " and try_cast(sent.tags[1] as integer) is null"
        if not self._tagset.is_nested:
            is_readable += " and not contains(trim(coalesce(sent.tags[1], '')), ' ')"
        return Prediction(f"case when {is_readable} then sent.tags end", "not a list with a tag's name for each token")

    def statistics(self, batch: pa.RecordBatch, column: str) -> Statistics:
        return self.scorer.statistics(self._tagset.rows(batch[column]), self._tagset.rows(batch["tags"]))

    def with_baselines(self) -> str:
        self._constant = self._commonest(self.split)
        if not (self.split.position and self.context.fetch(f"from {self.train.view} where {_HAS_GOLD} limit 1")):
            return self.rows()
        self._for_new_tokens = OUTSIDE if self._tagset.has_entities else self._commonest(self.train)
        self._remembered = self.context.database.sql(
            f"""
            select token, arg_min(tag, (-size, first)) as tag from (
                select token, tag, count(*) as size, min(place) as first from ({_each_token(self.train)}) group by all
            ) group by all
            """
        ).to_arrow_table()
        return self._rows("tags, tokens")

    def baselines(self, batch: pa.RecordBatch) -> Iterator[tuple[str, Statistics]]:
        gold = self._tagset.rows(batch["tags"])
        constant = TagRows(np.zeros_like(gold.codes), gold.starts, [self._constant])
        yield "constant", self.scorer.statistics(self._tagset.named(constant), gold)
        if self._remembered is not None:
            known = pc.index_in(batch["tokens"].flatten(), self._remembered["token"].combine_chunks())
            guesses = self._remembered["tag"].combine_chunks().take(known).fill_null(self._for_new_tokens)
            lists = pa.LargeListArray.from_arrays(gold.starts, guesses)
            yield "lookup", self.scorer.statistics(self._tagset.rows(lists), gold)

    def _commonest(self, split: Split) -> str:
        sql = (
            f"select coalesce(tag, '') from ({_each_token(split)}) group by all order by -count(*), min(place) limit 1"
        )
        return str(self.context.memoize(sql, lambda: self.context.fetch(sql))[0][0])


def _each_token(split: Split) -> str:
    """Return a query for each token with its tag, and a place that puts them in order."""
    return f"""
        select unnest(tokens) as token, unnest(tags) as tag, (row_no << 24) + generate_subscripts(tags, 1) as place
        from {split.view} where not blind and {_HAS_GOLD}
    """


TASK = Tags
