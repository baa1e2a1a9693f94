"""From reviewers' verdicts to an error rate, its interval, and the reviewers' agreement."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

MAX_SAMPLE = 50_000
_TAIL = 0.025


def settled(verdicts: Sequence[str]) -> str:
    """The one verdict of a row: the majority's, of those who were sure. A tie is wrong, so doubt accepts nothing."""
    wrong, ok = verdicts.count("wrong"), verdicts.count("ok")
    if wrong + ok == 0:
        return "unsure"
    return "wrong" if wrong >= ok else "ok"


class VerdictCounts(NamedTuple):
    """How many rows were judged wrong, and how many ok."""

    wrong: int
    ok: int

    @classmethod
    def of(cls, verdicts: Iterable[str]) -> VerdictCounts:
        counts = Counter(verdicts)
        return cls(counts["wrong"], counts["ok"])

    @property
    def rows(self) -> int:
        return self.wrong + self.ok

    @property
    def rate(self) -> float:
        return 100 * self.wrong / max(self.rows, 1)

    def interval(self) -> tuple[float, float]:
        """The exact (Clopper-Pearson) 95% interval of the rate, in percent."""
        low, high = _bounds(self.wrong, self.ok)
        return float(low), float(high)

    def rows_to_decide(self, max_error: float) -> int | None:
        """How many more rows, at the same rate, would put the interval on one side of the limit. None if too many."""
        more = np.arange(1, MAX_SAMPLE + 1)
        wrong = (self.rows + more) * self.rate / 100
        low, high = _bounds(wrong, self.rows + more - wrong)
        enough = more[(high <= max_error) | (low > max_error)]
        return int(enough[0]) if len(enough) else None


def _bounds(wrong: Any, ok: Any) -> tuple[Any, Any]:
    from scipy.special import betaincinv

    low = np.where(wrong > 0, betaincinv(wrong, ok + 1, _TAIL), 0)
    high = np.where(ok > 0, betaincinv(wrong + 1, ok, 1 - _TAIL), 1)
    return 100 * low, 100 * high


class Agreement(NamedTuple):
    percent: float
    kappa: float | None
    """Cohen's. None if every verdict is the same one, when chance alone would agree."""


def agreement(rows: Iterable[Sequence[str]]) -> Agreement | None:
    """The agreement over every two verdicts on one row. None if no row has two."""
    from corpus_audit.scoring.agreement import cohen_kappa

    pairs = np.array([pair for verdicts in rows for pair in combinations(verdicts, 2)])
    if not len(pairs):
        return None
    one, other = np.unique(pairs, return_inverse=True)[1].reshape(pairs.shape).T
    return Agreement(100 * int((one == other).sum()) / len(pairs), cohen_kappa(one, other, np.ones(len(pairs))))
