"""The keys of a contract that bring in systems' answers and published scores."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from corpus_audit.contract.parts import Files
from corpus_audit.contract.sections import Name, Section
from corpus_audit.contract.task_kinds import TASK_KINDS

FLORES = "flores200"
GOLD_ROLES = tuple(dict.fromkeys(kind.role for kind in TASK_KINDS))
METRICS = tuple(dict.fromkeys(metric for kind in TASK_KINDS for metric in kind.metrics))
RESERVED_SYSTEMS = {"leaderboard", "rank", *(name for kind in TASK_KINDS for name in kind.baselines)}
if TYPE_CHECKING:
    GoldRole = str
    Metric = str
else:
    GoldRole, Metric = Literal[GOLD_ROLES], Literal[METRICS]


class Submission(Files):
    """A system's predictions for one split. Its files are relative to the contract."""

    split: Name
    """The split that it answers."""
    column: Name | None = None
    """The column of predictions. The default is the gold's column, or the only one that has no role."""
    predicts: GoldRole | None = None
    """What it predicts, where the contract has several kinds of gold."""


class Leaderboard(Section):
    """Published scores, to be held against the floors."""

    table: Name
    """One of `tables`, with a row for each entry."""
    split: Name
    """The split whose floors are used. If it has none, the last one that has."""
    scores: Annotated[dict[Name, Metric], Field(min_length=1)]
    """The metric of each column."""
    scale: Annotated[float, Field(gt=0, le=100)] | None = None
    """What a column that lies within 0 to 1 is multiplied by."""
    name: Name | None = None
    """The column of the entries' names. The default is the first with words in it."""
    scored_on: Name | None = None
    """The split that the entries were scored on, if it is another."""
    slice: Name | None = None
    """The slice of the floors that the entries' scores answer to, such as dialect_mean."""
