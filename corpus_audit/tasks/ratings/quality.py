"""How good each system is by the ratings, and whether that holds by length and beside automatic metrics."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.correlations import correlation
from corpus_audit.scoring.ratings import RatingScorer
from corpus_audit.scoring.tallies import Array, Tally
from corpus_audit.store.records import Absent, Figure
from corpus_audit.tasks.golds import reference_cells
from corpus_audit.tasks.pieces import text_scorer
from corpus_audit.tasks.ratings.error_kinds import own_taxonomy
from corpus_audit.tasks.ratings.rated import Rated, RatingSlice
from corpus_audit.tasks.slicing import DIALECT_MEAN, estimated

_BUCKETS = ("short", "medium", "long")
_TOO_FEW = "it needs three or more, whose scores are not all equal"


def quality_figures(context: CheckContext, split: Split) -> Iterator[Measured]:
    rated, spans = Rated.of(context, split), context.contract.spans
    assert spans
    scorer, found = RatingScorer("contract" * bool(spans.weights or context.pin.taxonomy)), rated.translations
    if len(rated.kinds) and rated.kinds["weight"].null_count == len(rated.kinds):
        for name in scorer.signatures:
            yield Absent(name=name, split=split.name, reason="no error has a severity that has a weight")
        return
    statistics, tally = (
        scorer.statistics(found["lqm"], found["mqm"], found["words"]),
        Tally(rated.cells, rated.unit_count),
    )
    tally.add(found["cell"], rated.units, statistics)
    for part in rated.parts():
        estimates = tally.estimates(scorer, part.cells)
        for name, signature in scorer.signatures.items():
            if name in estimates:
                yield estimated(name, split, None, estimates[name], signature).model_copy(update=part.fields())
            else:
                yield Absent(name=name, split=split.name, slice=part.name, reason="every output is empty")
    yield from _by_length(rated, scorer, statistics)
    if split.has("reference"):
        yield from _correlations(rated, scorer, statistics)


def _sums(rated: Rated, cells: Array, statistics: Array) -> Array:
    return np.column_stack([np.bincount(cells, column, rated.cells) for column in statistics.T])


def _of_parts(sums: Array, parts: list[RatingSlice]) -> Array:
    return np.array([sums[part.cells].sum(0) for part in parts]).reshape(len(parts), sums.shape[1])


def _by_length(rated: Rated, scorer: RatingScorer, statistics: Array) -> Iterator[Measured]:
    split, words, parts = rated.split.name, rated.translations["words"], list(rated.parts())
    cuts = np.percentile(words, [33, 66])
    yield from (
        Figure(name="length_limit", split=split, slice=name, value=float(cuts[n]))
        for n, name in enumerate(_BUCKETS[:2])
    )
    micro = {}
    for number, bucket in enumerate(_BUCKETS):
        inside = np.searchsorted(cuts, words) == number
        sums = _sums(rated, rated.translations["cell"][inside], statistics[inside])
        micro[bucket] = scorer.scores(_of_parts(sums, parts))["lqm_micro"]
        for part, value in zip(parts, micro[bucket], strict=True):
            if not np.isnan(value):
                yield Figure(name=f"lqm_micro.{bucket}", split=split, value=float(value), **part.fields())
    for one, other in combinations(_BUCKETS, 2) if rated.systems else []:
        name, by_dialect = f"rank_stability.{one}_{other}", []
        for whole in (part for part in parts if not part.system):
            systems = [bool(part.system) and part.dialect == whole.dialect for part in parts]
            if (value := correlation("spearman", micro[one][systems], micro[other][systems])) is None:
                yield Absent(name=name, split=split, slice=whole.name, reason=f"of the systems, {_TOO_FEW}")
                continue
            yield Figure(name=name, split=split, value=value, **whole.fields())
            by_dialect += [value] * bool(whole.dialect)
        if by_dialect:
            yield Figure(name=name, split=split, slice=DIALECT_MEAN, value=float(np.mean(by_dialect)))


def _correlations(rated: Rated, scorer: RatingScorer, statistics: Array) -> Iterator[Measured]:
    """Over the translations that have a reference."""
    context, split, cells, human = (
        rated.context,
        rated.split,
        rated.translations["cell"],
        own_taxonomy(rated.context).score,
    )
    automatic, references = text_scorer(context), reference_cells(context.contract)
    segments, sums = {metric: np.full(len(cells), np.nan) for metric in automatic.signatures}, 0.0
    sql = f"""
        select seq, over_text, {", ".join(f"{cell} as reference_{n}" for n, cell in enumerate(references))}
        from {split.view}
        where coalesce({", ".join(references)}) is not null and seq in (select translation from {rated.ratings})
    """
    for batch in context.batches(sql, split):
        counts, at = (
            automatic.statistics(batch[1], batch.columns[2:]),
            rated.translations["translation"].searchsorted(batch[0]),
        )
        sums += _sums(rated, cells[at], counts)  # type: ignore[assignment]
        for metric, values in automatic.scores(counts, of_segments=True).items():
            segments[metric][at] = values
    if not isinstance(sums, np.ndarray):
        return
    has_reference = ~np.isnan(segments["bleu"])
    parts = [part for part in rated.parts() if np.isin(part.cells, cells[has_reference]).any()]
    by_part = automatic.scores(_of_parts(sums, parts))
    judged = scorer.scores(_of_parts(_sums(rated, cells[has_reference], statistics[has_reference]), parts))[human]
    units = {"system": [bool(p.system and not p.dialect) for p in parts]} if rated.systems else {}
    units |= {"system_dialect": [bool(p.system and p.dialect) for p in parts]} if units and rated.dialects else {}
    for metric, signature in automatic.signatures.items():
        for part, value in zip(parts, by_part[metric], strict=True):
            yield Figure(
                name=f"output.{metric}", split=split.name, value=float(value), signature=signature, **part.fields()
            )
        pairs = {"segment": (scorer.scores(statistics)[human], segments[metric])}
        pairs |= {unit: (judged[chosen], by_part[metric][chosen]) for unit, chosen in units.items()}
        for (unit, pair), method in product(pairs.items(), ("pearson", "spearman")):
            place = {"name": f"{method}.{metric}", "split": split.name, "slice": unit}
            if (value := correlation(method, *pair)) is None:
                yield Absent(**place, reason=_TOO_FEW)
            else:
                yield Figure(**place, value=value, signature=f"with:{human}|unit:{unit}|{signature}")
