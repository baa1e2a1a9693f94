"""Score systems on the rows of a split: over all, by dialect, and by whether a row is leaked."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import copies, input_key, leaks
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.tallies import RESAMPLES, SEED, Estimate, Scorer, Statistics, Tally
from corpus_audit.store.results import Figure, SystemKind

MAX_DIALECTS = 200
DIALECT_MEAN = "dialect_mean"
Systems = Callable[[pa.RecordBatch], Mapping[str, Statistics]]
"""The statistics of each system on some rows."""
Scores = dict[str | None, dict[str, Estimate]]
"""By slice and metric."""


def score_systems(
    context: CheckContext,
    split: Split,
    rows: str,
    scorer: Scorer,
    systems: Systems,
    own_scorers: Mapping[str, Scorer] | None = None,
    tally: type[Tally] = Tally,
) -> dict[str, Scores]:
    """Return each system's scores. `rows` is a query with seq, row_no, dialect and what the systems read.

    `own_scorers` has the systems that do not use `scorer`.
    """
    dialects = list(dialect_counts(context, split))
    named = pa.array(dialects[:MAX_DIALECTS], pa.string())
    is_leaked = "false"
    if split.position:
        leaked = leaks(copies(context, "normalized"), split, input_key(context, "normalized"))
        is_leaked = f"seq in (select seq from ({leaked}))"
    sql = f"select *, {is_leaked} as leaked from ({rows})"
    tallies: dict[str, Tally] = {}
    for batch, by_system in context.map_batches(lambda batch: (batch, systems(batch)), sql, split):
        dialect = pc.index_in(batch["dialect"], named).fill_null(len(named)).to_numpy()
        cell = 2 * dialect + batch["leaked"].to_numpy(zero_copy_only=False)
        for system, statistics in by_system.items():
            if system not in tallies:
                tallies[system] = tally(2 * len(named) + 2, split.record.rows)
            tallies[system].add(cell, batch["row_no"].to_numpy(), statistics)
    return {
        system: _sliced(sums, (own_scorers or {}).get(system, scorer), dialects, split.position > 0)
        for system, sums in tallies.items()
    }


def score_figures(
    system: str, kind: SystemKind | None, split: Split, scorer: Scorer, scores: Scores
) -> Iterator[Figure]:
    """Yield a figure for each slice and metric of one system."""
    for slice_, estimates in scores.items():
        for metric, estimate in estimates.items():
            yield estimated(f"{system}.{metric}", split, slice_, estimate, scorer.signatures[metric], kind)


def estimated(
    name: str, split: Split, slice_: str | None, estimate: Estimate, signature: str, kind: SystemKind | None = None
) -> Figure:
    """Return the figure of an estimate, with its interval."""
    low, high = estimate.interval()
    signature += f"|bs:{RESAMPLES}|seed:{SEED}"
    return Figure(
        name=name,
        split=split.name,
        slice=slice_,
        value=estimate.value,
        low=low,
        high=high,
        signature=signature,
        of=kind,
    )


def _sliced(tally: Tally, scorer: Scorer, dialects: list[str], has_earlier: bool) -> Scores:
    """Return the scores of each slice. Each dialect has two cells: its unleaked rows, then its leaked ones."""
    cells = 2 * min(len(dialects), MAX_DIALECTS) + 2
    scores: Scores = {None: tally.estimates(scorer)}
    if has_earlier:
        scores["unleaked"] = tally.estimates(scorer, range(0, cells, 2))
        scores["leaked"] = tally.estimates(scorer, range(1, cells, 2))
    by_dialect: Scores = {
        f"dialect:{name}" if name in ("leaked", "unleaked", DIALECT_MEAN) else name: estimates
        for index, name in enumerate(dialects[:MAX_DIALECTS])
        if (estimates := tally.estimates(scorer, [2 * index, 2 * index + 1]))
    }
    if by_dialect and len(dialects) <= MAX_DIALECTS:
        scores[DIALECT_MEAN] = {
            metric: _mean([each[metric] for each in by_dialect.values()])
            for metric in scores[None]
            if all(metric in each for each in by_dialect.values())
        }
    return scores | by_dialect


def _mean(estimates: list[Estimate]) -> Estimate:
    """Return the mean of the dialects' scores. A resample that misses a small dialect takes its score as it is."""
    resamples = [np.nan_to_num(estimate.resamples, nan=estimate.value) for estimate in estimates]
    return Estimate(float(np.mean([estimate.value for estimate in estimates])), np.mean(resamples, axis=0))
