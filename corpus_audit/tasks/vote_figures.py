"""The figures of agreement on labels or scores: over all, by dialect, and each rater against the others."""

from collections.abc import Iterator

import numpy as np

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.agreement import AlphaScorer
from corpus_audit.scoring.tallies import Tally
from corpus_audit.store.results import Absent, Figure
from corpus_audit.tasks.slicing import MAX_DIALECTS, estimated
from corpus_audit.tasks.voting import Ballots, ballots_of

MAX_RATERS = 200


def vote_figures(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the raters' agreement in a split, and that of each rater with the others."""
    # Raters of spans have figures of the same names.
    prefix = "votes." if context.contract.spans and context.contract.columns.rater else ""
    ballots = ballots_of(context, [split])
    yield from _alphas(ballots, f"{prefix}agreement", split)
    raters = sorted(ballots.by_rater(), key=lambda rater: -rater.items)[:MAX_RATERS]
    for rater in raters:
        for name, value in (("items", rater.items), ("agreement", rater.share), ("kappa", rater.kappa)):
            if value is not None:
                yield Figure(name=f"{prefix}rater.{name}", split=split.name, slice=rater.name, value=value)


def _alphas(ballots: Ballots, name: str, split: Split) -> Iterator[Measured]:
    """Yield alpha, and Fleiss's kappa where it has a value, over all and by dialect."""
    votes, counts = ballots.votes, np.bincount(ballots.votes.items)
    level = "level:interval" if votes.are_scores else "level:nominal"
    scorer = AlphaScorer(level, with_fleiss=not votes.are_scores and counts.min() == counts.max())
    dialects = ballots.dialect_names[:MAX_DIALECTS]
    tally = Tally(len(dialects) + 1, len(counts))
    tally.add(np.minimum(ballots.dialects, len(dialects)), np.arange(len(counts)), scorer.of_votes(votes))
    slices = {None: None} | {dialect: [cell] for cell, dialect in enumerate(dialects) if dialect}
    for slice_, cells in slices.items():
        estimates = tally.estimates(scorer, cells)
        for metric, estimate in estimates.items():
            yield estimated(f"{name}.{metric}", split, slice_, estimate, scorer.signatures[metric])
        if not estimates:
            reason = "no item has two raters, or all their answers are the same"
            yield Absent(name=f"{name}.alpha", split=split.name, slice=slice_, reason=reason)
