"""Each split's floors, submissions and published entries as one table, the best score first."""

from typing import NamedTuple

from corpus_audit.contract.task_kinds import CORRELATIONS
from corpus_audit.engine.audit import Audit
from corpus_audit.report.charts import MAX_SPLITS
from corpus_audit.report.scoreboards import Scoreboard, scoreboards
from corpus_audit.scoring.ranking import ranks
from corpus_audit.store.results import Figure

_GUESSES = {
    "majority": "always gives the first split's commonest label",
    "constant": "always gives this split's commonest answer",
    "chance": "guesses at random",
    "lookup": "repeats what the first split has for the same input",
    "longest": "always picks the longest answer",
    "shortest": "always picks the shortest answer",
    "copy": "returns the input unchanged",
    "overlap": "counts the words that the two texts share",
    "only": "is a probe that sees just this column",
    "nothing": "marks nothing",
    "whole_output": "marks the whole text",
    "every_word": "marks every word",
    "sibling": "copies the spans of the first split's row with the same text",
    "tight": "is the gold itself, trimmed",
}


class TableLine(NamedTuple):
    """A line of the table."""

    name: str
    kind: str
    scores: dict[str, Figure]
    rank: int | None = None
    """Among the submissions and entries, by the table's first metric."""
    gain: Figure | None = None
    chance: Figure | None = None

    @property
    def explanation(self) -> str:
        """What a floor or ceiling does."""
        return _GUESSES.get(self.name.partition(".")[0], "") if self.kind in ("floor", "ceiling") else ""


class Leaderboard(NamedTuple):
    board: Scoreboard
    metrics: list[str]
    lines: list[TableLine]
    best_floor: float | None
    """By the first metric."""

    @property
    def top(self) -> int:
        """The best possible score by the first metric."""
        return 1 if self.metrics[0] in CORRELATIONS else 100


def leaderboards(audit: Audit) -> list[Leaderboard]:
    """The last split first. A split with several kinds of answer gets a table for each."""
    tables = []
    for board in reversed(scoreboards(audit)[-MAX_SPLITS:]):
        lines = [TableLine(system.name, system.kind, system.scores) for system in board.systems]
        lines += _entries(audit, board.split)
        contested = {metric for each in lines if each.kind in ("submission", "entry") for metric in each.scores}
        metrics = list(dict.fromkeys([*board.headline, *board.entries])) or board.metrics
        metrics.sort(key=lambda metric: (metric not in contested, metric != "overall"))
        while metrics:
            having = [each for each in lines if metrics[0] in each.scores]
            # A table takes the metrics that the same systems have. Any other ranks a table of its own.
            together = [m for m in metrics if [each for each in lines if m in each.scores] == having]
            tables.append(_ranked(board, together, having))
            metrics = [metric for metric in metrics if metric not in together]
    return tables


def _entries(audit: Audit, split: str) -> list[TableLine]:
    scores: dict[str, dict[str, Figure]] = {}
    for figure in audit.figures:
        if (figure.of, figure.split) == ("entry", split):
            scores.setdefault(str(figure.slice), {})[figure.metric] = figure
    return [TableLine(name, "entry", own) for name, own in scores.items()]


def _ranked(board: Scoreboard, metrics: list[str], lines: list[TableLine]) -> Leaderboard:
    metric = metrics[0]
    lines = sorted(lines, key=lambda each: -each.scores[metric].value)
    contestants = [each for each in lines if each.kind in ("submission", "entry")]
    places = ranks({f"{each.kind} {each.name}": each.scores[metric].value for each in contestants})
    systems = {(system.kind, system.name): system for system in board.systems}
    ranked = []
    for line in lines:
        line = line._replace(rank=places.get(f"{line.kind} {line.name}"))
        if system := systems.get((line.kind, line.name)):
            line = line._replace(gain=system.gains.get(metric), chance=system.chances.get(metric))
        ranked.append(line)
    return Leaderboard(board, metrics, ranked, board.best[metric].value if metric in board.best else None)
