"""Scores from human error ratings, and the agreement between raters, as sums over rows."""

import numpy as np

from corpus_audit.scoring.tallies import Array, f1

LABELLINGS = ("category", "type", "severity")


class RatingScorer:
    """LQM's scores and the MQM penalty. `weights` names their source for the signature, if it is not the usual."""

    def __init__(self, weights: str) -> None:
        self.signatures = {
            "lqm_score": f"mean:translations|raters:averaged-first|weights:{weights or 'lqm'}",
            "lqm_micro": f"pooled:yes|raters:averaged-first|weights:{weights or 'lqm'}",
            "mqm_penalty": f"mean:translations|raters:averaged-first|weights:{weights or 'wmt'}",
        }

    def statistics(self, lqm_weights: Array, mqm_weights: Array, words: Array) -> Array:
        """Return the statistics of each translation. One with no words has no LQM score."""
        scores = np.where(words > 0, np.maximum(0, 100 - 100 * lqm_weights / np.maximum(words, 1)), 0)
        return np.column_stack([scores, words > 0, lqm_weights, words, mqm_weights, np.ones(len(words))])

    def scores(self, sums: Array) -> dict[str, Array]:
        scores, scored, weights, words, penalties, count = sums.T
        with np.errstate(all="ignore"):
            micro = np.where(words > 0, np.maximum(0, 100 - 100 * weights / words), np.nan)
            return {"lqm_score": scores / scored, "lqm_micro": micro, "mqm_penalty": penalties / count}


class PairScorer:
    """How two raters' spans agree.

    The statistics are: characters in both, in one and in the other; identical, overlapping and all spans; then
    the overlapping spans that agree in each labelling.
    """

    signatures = {
        "char_f1": "unit:character|pooled:pairs",
        "overlap_f1": "match:most-overlap-in-order|pooled:pairs",
        "exact_f1": "match:offsets-one-to-one|pooled:pairs",
        **{f"{labelling}_f1": "match:most-overlap-in-order|over:all-spans" for labelling in LABELLINGS},
    }

    def scores(self, sums: Array) -> dict[str, Array]:
        both, one, other, twins, overlapping, spans, *agreeing = sums.T
        values = [f1(both, one, other), *(f1(hits, spans, 0 * spans) for hits in (overlapping, twins, *agreeing))]
        return {name: np.where(spans > 0, value, np.nan) for name, value in zip(self.signatures, values, strict=True)}
