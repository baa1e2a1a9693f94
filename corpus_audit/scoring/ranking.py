"""Find the best floors among an audit's figures, and rank submissions and leaderboard entries."""

from collections.abc import Iterable

from corpus_audit.store.results import Figure


def best_floors(figures: Iterable[Figure], split: str | None, slice_: str | None = None) -> dict[str, Figure]:
    """Return the best floor of each metric. Of two equal floors it is the simpler, which comes first."""
    best: dict[str, Figure] = {}
    for figure in figures:
        is_wanted = (figure.of, figure.split, figure.slice) == ("floor", split, slice_)
        if is_wanted and figure.value > best.setdefault(figure.metric, figure).value:
            best[figure.metric] = figure
    return best


def contestants(figures: Iterable[Figure], split: str | None, kind: str) -> dict[str, dict[str, float]]:
    """Return the scores of the submissions or of the leaderboard's entries, by metric and name."""
    scores: dict[str, dict[str, float]] = {}
    for figure in figures:
        if (figure.of, figure.split) == (kind, split) and (kind == "entry" or figure.slice is None):
            scores.setdefault(figure.metric, {})[figure.slice or figure.system] = figure.value
    return scores


def ranks(scores: dict[str, float]) -> dict[str, int]:
    """Return each name's rank, the best first. Equal scores share a rank."""
    ordered = sorted(scores.items(), key=lambda item: -item[1])
    first: dict[float, int] = {}
    return {name: first.setdefault(round(score, 9), place) for place, (name, score) in enumerate(ordered, 1)}
