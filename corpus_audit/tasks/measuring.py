"""The figures of the baselines and of each submission."""

from collections.abc import Iterator

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.ranking import best_floors
from corpus_audit.scoring.tallies import Array, Estimate, Scorer
from corpus_audit.store.records import Absent, Figure, SystemKind
from corpus_audit.tasks.golds import gold_of
from corpus_audit.tasks.slicing import Scores, estimated, score_figures
from corpus_audit.tasks.submissions import predictions_of

_RESAMPLES_FILE = "resamples.npz"
_NO_FLOORS: dict[str, SystemKind | None] = {"tight": "ceiling", "reference_to_input": None}


def baseline_figures(role: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    try:
        gold = gold_of(role, context, split)
        yield from kept_baselines(context, split, gold.scorer, gold.scores())
    except SkipError as reason:
        yield Absent(name="floors", split=split.name, slice=role, reason=str(reason))


def kept_baselines(context: CheckContext, split: Split, scorer: Scorer, systems: dict[str, Scores]) -> Iterator[Figure]:
    """Their resamples are stored, for the paired test of a submission."""
    resamples = {f"{name}.{m}": e.resamples for name, scores in systems.items() for m, e in scores[None].items()}
    np.savez(context.folder / _RESAMPLES_FILE, **resamples)  # type: ignore[arg-type]
    for name, scores in systems.items():
        for figure in score_figures(name, _NO_FLOORS.get(name, "floor"), split, scorer, scores):
            against_input = {"signature": "nrefs:1|ref:input|" + str(figure.signature).partition("|")[2]}
            yield figure.model_copy(update=against_input) if name == "reference_to_input" else figure


def submission_figures(name: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    role, predictions = predictions_of(context, split, name)
    try:
        gold = gold_of(role, context, split, predictions)
        yield from with_gains(name, "submission", context, split, gold.scorer, gold.scores()["predicted"])
    except SkipError as reason:
        yield Absent(name=name, split=split.name, reason=str(reason))


def with_gains(
    name: str, kind: SystemKind, context: CheckContext, split: Split, scorer: Scorer, scores: Scores
) -> Iterator[Figure]:
    """A system's scores, and for each metric its gain over the best floor, by a paired bootstrap."""
    yield from score_figures(name, kind, split, scorer, scores)
    resamples: dict[str, Array] = {}
    for path in (needed.folder / _RESAMPLES_FILE for needed in context.upstream):
        if path.exists():
            with np.load(path) as stored:
                resamples |= dict(stored)
    for metric, floor in best_floors(context.upstream_figures(), split.name).items():
        if own := scores[None].get(metric):
            gain = Estimate(own.value - floor.value, own.resamples - resamples[floor.name])
            yield estimated(f"{name}.{metric}.gain", split, floor.system, gain, "test:paired-bootstrap")
            drawn = gain.resamples[~np.isnan(gain.resamples)]
            chance = (1 + int((drawn <= 1e-9).sum())) / (1 + len(drawn))
            yield Figure(name=f"{name}.{metric}.p", split=split.name, slice=floor.system, value=chance)
