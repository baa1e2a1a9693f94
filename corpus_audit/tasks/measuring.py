"""The figures of the baselines and of each submission."""

from collections.abc import Iterator, Mapping

import numpy as np

from corpus_audit.contract.task_kinds import TaskKind
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.ranking import best_floors
from corpus_audit.scoring.tallies import Array, Estimate, Scorer
from corpus_audit.store.results import Absent, Figure, SystemKind
from corpus_audit.tasks.kinds import task_of
from corpus_audit.tasks.slicing import Scores, estimated, score_figures
from corpus_audit.tasks.submissions import predictions_of
from corpus_audit.tasks.task import OtherTaskError

_RESAMPLES_FILE = "resamples.npz"
_NO_CORRELATION = "a correlation needs three rows or more, and neither side may be constant"
_NO_FLOORS: dict[str, SystemKind | None] = {"tight": "ceiling", "reference_to_input": None}


def baseline_figures(kind: TaskKind, context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the scores of the baselines of one kind of task, or why it has none."""
    try:
        task = task_of(kind)(context, split)
        systems = task.scores()
        if not any(scores[None] for scores in systems.values()):
            raise SkipError(_NO_CORRELATION)
        yield from kept_baselines(context, split, task.scorer, systems, task.own_scorers())
        yield from task.remarks()
    except OtherTaskError:
        return
    except SkipError as reason:
        yield Absent(name="floors", split=split.name, slice=kind.role, reason=str(reason))


def kept_baselines(
    context: CheckContext,
    split: Split,
    scorer: Scorer,
    systems: dict[str, Scores],
    own_scorers: Mapping[str, Scorer] | None = None,
) -> Iterator[Figure]:
    """Yield the baselines' figures, and store their resamples for the paired test of a submission."""
    resamples = {f"{name}.{m}": e.resamples for name, scores in systems.items() for m, e in scores[None].items()}
    np.savez(context.folder / _RESAMPLES_FILE, **resamples)  # type: ignore[arg-type]
    for name, scores in systems.items():
        own = (own_scorers or {}).get(name, scorer)
        yield from score_figures(name, _NO_FLOORS.get(name, "floor"), split, own, scores)


def submission_figures(name: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield a submission's scores and its gains over the floors, or why the split cannot score it."""
    try:
        kind, predictions = predictions_of(context, split, name)
        task = task_of(kind)(context, split, predictions)
        scores = task.scores()["predicted"]
        if not scores[None]:
            raise SkipError(_NO_CORRELATION)
        yield from with_gains(name, "submission", context, split, task.scorer, scores)
    except SkipError as reason:
        yield Absent(name=name, split=split.name, reason=str(reason))


def with_gains(
    name: str, kind: SystemKind, context: CheckContext, split: Split, scorer: Scorer, scores: Scores
) -> Iterator[Figure]:
    """Yield a system's scores, and for each metric its gain over the best floor, by a paired bootstrap."""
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
