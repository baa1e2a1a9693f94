"""An audit's scores by split and system, for the report, the summary and the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from corpus_audit.engine.audit import Audit
from corpus_audit.scoring.ranking import best_floors, contestants
from corpus_audit.store.results import Figure

_HEADLINE = (
    "overall",
    "bleu",
    "chrf",
    "spbleu",
    "style_accuracy",
    "accuracy",
    "macro_f1",
    "entity_f1",
    "exact_match",
    "token_f1",
    "spearman",
    "pearson",
)
_ORDER = ("floor", "probe", "submission", "ceiling")


@dataclass
class System:
    """A floor, a submission or another system, with each of its figures by metric."""

    name: str
    kind: str
    scores: dict[str, Figure] = field(default_factory=dict)
    unleaked: dict[str, Figure] = field(default_factory=dict)
    gains: dict[str, Figure] = field(default_factory=dict)
    chances: dict[str, Figure] = field(default_factory=dict)
    slices: dict[str, dict[str, Figure]] = field(default_factory=dict)


@dataclass
class Scoreboard:
    """One split's systems, with its best floor and its leaderboard's entries by metric."""

    split: str
    systems: list[System]
    best: dict[str, Figure]
    entries: dict[str, dict[str, float]]

    @property
    def metrics(self) -> list[str]:
        """Every metric that some system has. A task may have no floor for one."""
        return list(dict.fromkeys(metric for system in self.systems for metric in system.scores))

    @property
    def headline(self) -> list[str]:
        """The metrics with a floor that tasks rank by, and any that the leaderboard has."""
        wanted = {*_HEADLINE, *self.entries}
        if "entity_f1" not in self.best:
            wanted.add("token_accuracy")
        if "token_f1" in self.best:
            wanted.remove("overall")
        return [metric for metric in self.best if metric in wanted]

    @property
    def has_contestants(self) -> bool:
        return bool(self.entries) or any(system.kind == "submission" for system in self.systems)


def scoreboards(audit: Audit) -> list[Scoreboard]:
    """Return a scoreboard for each split that has scores."""
    return list(_boards(audit))


def _boards(audit: Audit) -> Iterator[Scoreboard]:
    for split in (split.name for split in audit.splits):
        figures = [figure for figure in audit.figures if figure.split == split]
        by_name, systems = {figure.name: figure for figure in figures}, dict[str, System]()
        for figure in (figure for figure in figures if figure.of in _ORDER):
            system = systems.setdefault(figure.system, System(figure.system, str(figure.of)))
            if figure.slice:
                system.slices.setdefault(figure.slice, {})[figure.metric] = figure
                system.unleaked = system.slices.get("unleaked", {})
                continue
            system.scores[figure.metric] = figure
            if gain := by_name.get(f"{figure.name}.gain"):
                system.gains[figure.metric], system.chances[figure.metric] = gain, by_name[f"{figure.name}.p"]
        if systems:
            ordered = sorted(systems.values(), key=lambda system: _ORDER.index(system.kind))
            yield Scoreboard(split, ordered, best_floors(figures, split), contestants(figures, split, "entry"))
