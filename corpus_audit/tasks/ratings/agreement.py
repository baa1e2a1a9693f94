"""How far the raters of one translation agree: over all, by system and dialect, and each against the others."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured
from corpus_audit.engine.splits import ROW_MASK, Split
from corpus_audit.scoring.agreement import AlphaScorer, cohen_kappa
from corpus_audit.scoring.ratings import LABELLINGS, PairScorer
from corpus_audit.scoring.span_scores import Marks, compare
from corpus_audit.scoring.tallies import Array, Tally
from corpus_audit.store.results import Absent, Figure
from corpus_audit.tasks.ratings.rated import Rated, RatingSlice
from corpus_audit.tasks.slicing import estimated

MAX_RATERS = 200
_COLUMNS = dict(zip(LABELLINGS, ("top", "path", "grade"), strict=True))


def agreement_figures(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the agreement of a split's raters on spans and on weights, or why there is none."""
    rated = Rated.of(context, split)
    if rated.translations["raters"].max() < 2:
        for name in ("agreement.char_f1", "agreement.alpha"):
            yield Absent(name=name, split=split.name, reason="no translation has two raters")
        return
    yield from _alpha(rated)
    yield from _Pairs(rated).figures()
    raters = context.fetch(
        f"""
        select rater, count(*), avg(weight - others) from (
            select rater, weight, count(*) over same as raters,
                   (sum(weight) over same - weight) / (raters - 1) as others
            from {rated.ratings} window same as (partition by translation)
        ) where raters > 1 and rater is not null group by rater order by 2 desc, 1 limit {MAX_RATERS}
        """
    )
    for rater, count, gap in raters:
        yield Figure(name="rater.translations", split=split.name, slice=rater, value=count)
        yield Figure(name="rater.weight_gap", split=split.name, slice=rater, value=round(gap, 10))


def _alpha(rated: Rated) -> Iterator[Measured]:
    found, tally = rated.translations, Tally(rated.cells, rated.unit_count)
    scorer = AlphaScorer("level:interval|of:summed-weights")
    shared = found["raters"] > 1
    statistics = scorer.statistics(found["raters"][shared], found["total"][shared, None], found["squares"][shared])
    tally.add(found["cell"][shared], rated.units[shared], statistics)
    for part in rated.parts(crossed=False):
        if alpha := tally.estimates(scorer, part.cells).get("alpha"):
            figure = estimated("agreement.alpha", rated.split, None, alpha, scorer.signatures["alpha"])
            yield figure.model_copy(update=part.fields())
        else:
            reason = "the raters' summed weights do not vary"
            yield Absent(name="agreement.alpha", split=rated.split.name, slice=part.name, reason=reason)


class _Pairs:
    """Every two raters of a translation whose copies of it are the same. Each rater has a cell after the others."""

    def __init__(self, rated: Rated) -> None:
        self._rated, context = rated, rated.context
        raters = f"select rater from {rated.ratings} where rater is not null group by all order by -count(*), rater"
        self._raters = sorted(name for (name,) in context.fetch(f"{raters} limit {MAX_RATERS}"))
        self._tally = Tally(rated.cells + len(self._raters) + 1, rated.unit_count)
        self._labels = {
            name: pc.dictionary_encode(rated.kinds[c].combine_chunks()).indices.to_numpy()
            for name, c in _COLUMNS.items()
        }
        self._confusions: list[pa.Table] = []
        self._spans = rated.arrays(
            f"""
            select seq, span_start, span_end, kind from ({rated.errors})
            where 0 <= span_start and span_start < span_end order by seq, span_no
            """
        )
        self._span_counts = np.bincount(self._spans["seq"] & ROW_MASK, minlength=rated.split.record.rows)
        self._first_spans = self._span_counts.cumsum() - self._span_counts
        pairs = f"""
            select one.translation, one.cell, one.length, one.seq, other.seq as other_seq,
                   one.rater, other.rater as other_rater
            from {rated.ratings} one join {rated.ratings} other
                on one.translation = other.translation and one.wording = other.wording and one.rater < other.rater
        """
        for batch in context.batches(pairs, rated.split):
            self._add(batch)

    def figures(self) -> Iterator[Measured]:
        rated, scorer, split = self._rated, PairScorer(), self._rated.split
        parts = [("agreement", part) for part in rated.parts(crossed=False)]
        parts += [("rater", RatingSlice(name, None, None, [rated.cells + n])) for n, name in enumerate(self._raters)]
        confusions = pa.concat_tables(self._confusions) if self._confusions else None
        ungraded = {"severity_f1"} if not any(rated.kinds["grade"].to_pylist()) else set()
        for prefix, part in parts:
            estimates = self._tally.estimates(scorer, part.cells)
            for name in (name for name in estimates if name not in ungraded):
                figure = estimated(f"{prefix}.{name}", split, None, estimates[name], scorer.signatures[name])
                yield figure.model_copy(update=part.fields())
            if not estimates:
                reason = "no two raters have marked spans in the same copy of a translation"
                yield Absent(name=f"{prefix}.char_f1", split=split.name, slice=part.name, reason=reason)
                continue
            assert confusions is not None
            own = confusions.filter(pc.is_in(confusions["cell"], pa.array(part.cells)))
            one, other, counts = (column.to_numpy() for column in own.columns[1:])
            for labelling, labels in self._labels.items():
                name = f"{prefix}.{labelling}_kappa"
                if (value := cohen_kappa(labels[one], labels[other], counts)) is None:
                    reason = "the overlapping spans are not of two classes or more"
                    yield Absent(name=name, split=split.name, slice=part.name, reason=reason)
                else:
                    yield Figure(name=name, split=split.name, value=value, **part.fields())

    def _add(self, batch: pa.RecordBatch) -> None:
        rated, count = self._rated, len(batch)
        one, other = (self._marks(batch[name].to_numpy()) for name in ("seq", "other_seq"))
        counts, partners = compare(one, other, batch["length"].to_numpy())
        paired = partners >= 0
        rows, kinds = one.rows()[paired], (one.categories[paired], other.categories[partners[paired]])
        agreeing = [np.bincount(rows, labels[kinds[0]] == labels[kinds[1]], count) for labels in self._labels.values()]
        sizes = np.diff(one.firsts) + np.diff(other.firsts)
        statistics = np.column_stack([counts, np.bincount(rows, minlength=count), sizes, *agreeing])
        units = rated.units[rated.translations["translation"].searchsorted(batch["translation"])]
        raters = (
            pc.index_in(batch[name], pa.array(self._raters)).fill_null(len(self._raters))
            for name in ("rater", "other_rater")
        )
        cells = [batch["cell"].to_numpy(), *(rated.cells + each.to_numpy() for each in raters)]
        # For kappa, a rater's own labels go on one side, and the others' on the other.
        for cell, sides in zip(cells, (kinds, kinds, kinds[::-1]), strict=True):
            self._tally.add(cell, units, statistics)
            seen = pa.table([cell[rows].astype(np.int64), *sides], names=["cell", "one", "other"])
            self._confusions.append(seen.group_by(seen.column_names).aggregate([([], "count_all")]))

    def _marks(self, seqs: Array) -> Marks:
        """Return the spans of these ratings."""
        rows = seqs & ROW_MASK
        firsts, sizes = self._first_spans[rows], self._span_counts[rows]
        at = np.arange(sizes.sum()) + np.repeat(firsts - (sizes.cumsum() - sizes), sizes)
        return Marks.counted(sizes, *(self._spans[name][at] for name in ("span_start", "span_end", "kind")))
