"""Several raters' answers as arrays, whether each has a row of their own or they are the `votes` of one row."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.agreement import Votes
from corpus_audit.scoring.rater_agreement import rater_agreement
from corpus_audit.scoring.tallies import Array
from corpus_audit.store.database import literal
from corpus_audit.tasks.cast_votes import CAST_VOTES, plain_vote
from corpus_audit.tasks.items import rated_items
from corpus_audit.tasks.numbers import gold_score

_MAX_NUMBERED_CLASSES, _SAMPLE_ROWS = 10, 10_000


class Rater(NamedTuple):
    """One rater against the others. `RaterAgreement` explains each field."""

    name: str
    items: int
    share: float | None
    kappa: float | None
    others_kappa: float | None
    error: float | None


class Ballots(NamedTuple):
    """Votes with their raters and dialects. '' among the names stands for those that have no name."""

    votes: Votes
    raters: Array
    """Each vote's rater, as an index of `rater_names`."""
    rater_names: list[str]
    dialects: Array
    """Each item's dialect, as an index of `dialect_names`."""
    dialect_names: list[str]

    def by_rater(self) -> list[Rater]:
        """Return the named raters who share an item with another."""
        if not any(self.rater_names):
            return []
        items, *values = rater_agreement(self.votes, self.raters, len(self.rater_names))
        return [
            Rater(name, int(items[index]), *(None if np.isnan(each[index]) else float(each[index]) for each in values))
            for index, name in enumerate(self.rater_names)
            if name and items[index]
        ]


def are_scores(context: CheckContext, split: Split) -> bool:
    """Return whether the raters give scores, not labels.

    The gold's role says so. With none, votes are scores if they are numbers, and fractional or of over ten values.
    """
    columns = context.contract.columns
    if columns.label or columns.score:
        return not columns.label
    [(found,)] = context.fetch(
        f"""
        select count(number) >= 0.9 * count(*)
               and (bool_or(number <> round(number)) or count(distinct number) > {_MAX_NUMBERED_CLASSES})
        from (
            select number_in(vote) as number
            from (select unnest({CAST_VOTES}) as vote from (from {split.view} limit {_SAMPLE_ROWS}))
        )
        """
    )
    return bool(found)


def ballots_of(context: CheckContext, splits: list[Split]) -> Ballots:
    """Return the votes of these splits. Of a rater's votes on one item, only the first counts."""
    if not splits:
        raise SkipError("no split has rows")
    is_numeric = are_scores(context, splits[0])
    cast = " union all ".join(_votes_query(context, split, is_numeric) for split in splits)
    sql = f"""
        select item, value, coalesce(rater, '') as rater, coalesce(dialect, '') as dialect
        from ({cast}) where value is not null order by item, rater
    """
    named = ["rater", "dialect"] if is_numeric else ["rater", "dialect", "value"]
    batches = [
        pa.table(
            {name: pc.dictionary_encode(batch[name]) if name in named else batch[name] for name in batch.schema.names}
        )
        for batch in context.batches(sql, splits[0])
    ]
    if not batches:
        raise SkipError("no row has a rater's answer")
    found = pa.concat_tables(batches).unify_dictionaries()
    items, values, raters, dialects = (column.combine_chunks() for column in found.columns)
    is_first = np.diff(items.to_numpy(), prepend=-1) > 0
    return Ballots(
        Votes(np.cumsum(is_first) - 1, (values if is_numeric else values.indices).to_numpy(), is_numeric),
        raters.indices.to_numpy(),
        raters.dictionary.to_pylist(),
        dialects.indices.to_numpy()[is_first],
        dialects.dictionary.to_pylist(),
    )


def _votes_query(context: CheckContext, split: Split, is_numeric: bool) -> str:
    """Return a query for the item, dialect, rater and value of each vote. A column of votes is named as its rater."""
    columns = context.contract.columns
    if columns.votes:
        names = ", ".join(map(literal, columns.votes)) if len(columns.votes) > 1 else ""
        value = "number_in(vote)" if is_numeric else plain_vote("vote")
        return f"""
            select item, dialect, ([{names}]::varchar[])[n] as rater, {value} as value
            from (
                select seq as item, dialect, unnest(votes) as vote, generate_subscripts(votes, 1) as n
                from {split.view} where not blind
            )
        """
    answer = gold_score(context, split) if is_numeric else "label"
    return f"""
        select item, any_value(dialect) as dialect, rater, arg_min({answer}, seq) as value
        from {split.view} join {rated_items(context, split)} using (seq)
        where not blind and {answer} is not null group by item, rater, if(rater is null, seq, 0)
    """
