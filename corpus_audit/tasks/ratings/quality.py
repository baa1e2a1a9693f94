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
from corpus_audit.scoring.text_scores import TextScorer
from corpus_audit.store.results import Absent, Figure
from corpus_audit.tasks.ratings.error_kinds import own_taxonomy
from corpus_audit.tasks.ratings.rated import Rated, RatingSlice
from corpus_audit.tasks.slicing import DIALECT_MEAN, estimated
from corpus_audit.tasks.text_metrics import reference_count, text_scorer

_BUCKETS = ("short", "medium", "long")
_TOO_FEW = "it needs three or more, whose scores are not all equal"


def quality_figures(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the scores of each slice by the ratings, then by length, then beside the automatic metrics."""
    rated, spans = Rated.of(context, split), context.contract.spans
    assert spans
    scorer, found = RatingScorer("contract" if spans.weights or context.pin.taxonomy else ""), rated.translations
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
    """Return the statistics summed by cell."""
    return np.column_stack([np.bincount(cells, column, rated.cells) for column in statistics.T])


def _of_parts(sums: Array, parts: list[RatingSlice]) -> Array:
    """Return the sums of each slice, from those of its cells."""
    return np.array([sums[part.cells].sum(0) for part in parts]).reshape(len(parts), sums.shape[1])


def _by_length(rated: Rated, scorer: RatingScorer, statistics: Array) -> Iterator[Measured]:
    """Yield the scores of short, medium and long translations, and how alike they rank the systems."""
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
            if whole.dialect:
                by_dialect.append(value)
        if by_dialect:
            yield Figure(name=name, split=split, slice=DIALECT_MEAN, value=float(np.mean(by_dialect)))


def _correlations(rated: Rated, scorer: RatingScorer, statistics: Array) -> Iterator[Measured]:
    """Yield the automatic metrics of the translations that have a reference, and how they follow the ratings."""
    split, cells, human = rated.split.name, rated.translations["cell"], own_taxonomy(rated.context).score
    automatic, sums, by_segment = _automatic_scores(rated)
    has_reference = ~np.isnan(by_segment["chrf"])
    if not has_reference.any():
        return
    parts = [part for part in rated.parts() if np.isin(part.cells, cells[has_reference]).any()]
    by_part = automatic.scores(_of_parts(sums, parts))
    human_sums = _sums(rated, cells[has_reference], statistics[has_reference])
    human_by_part = scorer.scores(_of_parts(human_sums, parts))[human]
    human_by_segment = scorer.scores(statistics)[human]
    units = {}
    if rated.systems:
        units["system"] = [bool(part.system and not part.dialect) for part in parts]
    if rated.systems and rated.dialects:
        units["system_dialect"] = [bool(part.system and part.dialect) for part in parts]
    for metric, signature in automatic.signatures.items():
        for part, value in zip(parts, by_part[metric], strict=True):
            yield Figure(name=f"output.{metric}", split=split, value=float(value), signature=signature, **part.fields())
        pairs = {"segment": (human_by_segment, by_segment[metric])}
        pairs |= {unit: (human_by_part[chosen], by_part[metric][chosen]) for unit, chosen in units.items()}
        for (unit, pair), method in product(pairs.items(), ("pearson", "spearman")):
            name, made = f"{method}.{metric}", f"with:{human}|unit:{unit}|{signature}"
            if (value := correlation(method, *pair)) is None:
                yield Absent(name=name, split=split, slice=unit, reason=_TOO_FEW)
            else:
                yield Figure(name=name, split=split, slice=unit, value=value, signature=made)


def _automatic_scores(rated: Rated) -> tuple[TextScorer, Array, dict[str, Array]]:
    """Return the text scorer, its statistics summed by cell, and each translation's scores, NaN with no reference."""
    context, split, cells = rated.context, rated.split, rated.translations["cell"]
    rows = f"""
        select seq, over_text, answers from {split.view}
        where len(answers) > 0 and seq in (select translation from {rated.ratings})
    """
    scorer = text_scorer(context, split, reference_count(context, rows))
    sums, by_segment = [], {metric: np.full(len(cells), np.nan) for metric in scorer.signatures}
    for batch in context.batches(rows, split):
        counts = scorer.statistics_of_lists(batch["over_text"], batch["answers"])
        at = rated.translations["translation"].searchsorted(batch["seq"])
        sums.append(_sums(rated, cells[at], counts))
        for metric, values in scorer.scores(counts, of_segments=True).items():
            by_segment[metric][at] = values
    return scorer, np.sum(sums, axis=0), by_segment
