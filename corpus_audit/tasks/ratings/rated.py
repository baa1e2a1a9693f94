"""A split's ratings in the three shapes that the figures read: errors, ratings and translations."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.tallies import Array
from corpus_audit.tasks.ratings.error_kinds import error_kinds, errors_of
from corpus_audit.tasks.slicing import DIALECT_MEAN
from corpus_audit.tasks.span_tables import all_spans, translation_key

MAX_SYSTEMS, MAX_DIALECTS = 200, 50


class RatingSlice(NamedTuple):
    """The whole split, a system, a dialect, or a system in a dialect."""

    name: str | None
    system: str | None
    dialect: str | None
    cells: list[int]

    def fields(self) -> dict[str, Any]:
        """Return the fields of a `Figure` that name this slice."""
        by = {key: value for key, value in (("system", self.system), ("dialect", self.dialect)) if value}
        return {"slice": self.name, "by": by or None}


class Rated:
    """A rating is one rater's row. A translation has the mean of its ratings. A cell is a system in a dialect."""

    def __init__(self, context: CheckContext, split: Split) -> None:
        if split.record.blind:
            raise SkipError("the split is blind")
        self.context, self.split, spans = context, split, all_spans(context, split)
        self.kinds, self.errors = error_kinds(context, spans), errors_of(context, spans)
        self.systems, self.dialects = self._commonest("system", MAX_SYSTEMS), self._commonest("dialect", MAX_DIALECTS)
        self.cells = (len(self.systems) + 1) * (len(self.dialects) + 1)
        self.ratings = f"ratings_{split.position}"
        context.database.execute(
            f"""
            create temp table {self.ratings} as
            with weighed as (
                select seq, sum(weight) as weight, sum(lqm_weight) as lqm, sum(mqm_weight) as mqm
                from ({self.errors}) where flaw is distinct from 'continues' group by seq
            ),
            own as (
                select seq, rater, {translation_key(context)} as key, hash(coalesce(id_key, text)) as segment,
                       coalesce(list_position($systems::varchar[], system), 0) * {len(self.dialects) + 1}
                           + coalesce(list_position($dialects::varchar[], dialect), 0) as cell,
                       hash(rtrim(over_text)) as wording,
                       coalesce(length(over_text), 0) as length
                from {split.view} where not blind and seq not in (select seq from {spans} where unread is not null)
            )
            select own.* exclude (key), min(seq) over (partition by key) as translation,
                   coalesce(weight, 0) as weight, coalesce(lqm, 0) as lqm, coalesce(mqm, 0) as mqm
            from own left join weighed using (seq)
            """,
            {"systems": self.systems, "dialects": self.dialects},
        )
        self.translations = self.arrays(
            f"""
            select translations.*, words from (
                select translation, arg_min(segment, seq) as segment, arg_min(cell, seq) as cell, avg(lqm) as lqm,
                       avg(mqm) as mqm, count(*) as raters, sum(weight) as total, sum(weight ** 2) as squares
                from {self.ratings} group by translation
            ) translations join (
                select seq as translation, word_count(over_text) as words
                from {split.view} semi join {self.ratings} on translation = {split.view}.seq
            ) using (translation) order by translation
            """
        )
        if not len(self.translations["cell"]):
            raise SkipError("no row has a rating")
        # The bootstrap draws segments, each with all its translations.
        _, firsts, inverse = np.unique(self.translations["segment"], return_index=True, return_inverse=True)
        self.units, self.unit_count = firsts.argsort().argsort()[inverse], len(firsts)

    @classmethod
    def of(cls, context: CheckContext, split: Split) -> Rated:
        """Return the split's ratings, which are prepared once for all the measures."""
        return context.memoize(f"rated {split.name}", partial(cls, context, split))

    def arrays(self, sql: str) -> dict[str, Array]:
        """Return the columns of a query as arrays."""
        return {name: np.asarray(cells) for name, cells in self.context.database.sql(sql).fetchnumpy().items()}

    def parts(self, crossed: bool = True) -> Iterator[RatingSlice]:
        """Yield the slices that have translations. `crossed` adds those of a system in a dialect."""
        used, grid = set(np.unique(self.translations["cell"])), np.arange(self.cells).reshape(len(self.systems) + 1, -1)
        for (row, system), (column, dialect) in product(
            enumerate([None, *self.systems]), enumerate([None, *self.dialects])
        ):
            chosen = grid[row if system else slice(None), column if dialect else slice(None)]
            cells = [int(cell) for cell in np.ravel(chosen) if cell in used]
            is_taken = not system and (dialect in self.systems or dialect == DIALECT_MEAN)
            name = " | ".join(filter(None, [system, f"dialect:{dialect}" if is_taken else dialect])) or None
            if cells and (crossed or not (system and dialect)):
                yield RatingSlice(name, system, dialect, cells)

    def _commonest(self, role: str, most: int) -> list[str]:
        """Return the commonest values of a role, in alphabetical order."""
        counts = f"select {role}, count(*) from {self.split.view} where {role} is not null group by all"
        return sorted(name for name, _ in self.context.fetch(f"{counts} order by 2 desc, 1 limit {most}"))
