"""The kinds of task. A new kind needs a row of this table, and the module of `tasks/kinds/` that the row names."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Roles = Mapping[str, Sequence[str]]


class TaskKind(NamedTuple):
    """One kind of answer. A data set has each kind whose roles its contract maps."""

    name: str
    """Its module in `tasks/kinds/`, whose `TASK` reads a submission and computes the floors."""
    role: str
    """The role of the gold answer, which a submission names in `predicts`."""
    baselines: tuple[str, ...]
    metrics: tuple[str, ...]
    fits: Callable[[Roles], bool] = lambda roles: True
    """What else must be true of the roles."""


def _without(*others: str) -> Callable[[Roles], bool]:
    return lambda roles: not any(role in roles for role in others)


def _asks_about_a_passage(roles: Roles) -> bool:
    [passage] = roles["over"]
    return passage not in roles.get("output", []) and any(column != passage for column in roles["text"])


_CLASS_FLOORS, _CLASS_METRICS = ("majority", "constant", "chance", "lookup"), ("accuracy", "macro_f1")
CORRELATIONS = ("spearman", "pearson")
"""The metrics that run from -1 to 1. All others run from 0 to 100."""
TASK_KINDS = (
    TaskKind(
        "extractive_qa",
        role="spans",
        baselines=("nothing", "whole_output"),
        metrics=("exact_match", "token_f1"),
        fits=_asks_about_a_passage,
    ),
    TaskKind(
        "spans",
        role="spans",
        baselines=("whole_output", "every_word", "nothing", "sibling", "tight"),
        metrics=("overall", "overlap_f1", "class_f1", "class_macro_f1", "exact_f1", "iou"),
    ),
    TaskKind(
        "references",
        role="reference",
        baselines=("copy", "lookup", "reference_to_input"),
        metrics=("bleu", "chrf", "chrf++", "spbleu", "style_accuracy"),
    ),
    TaskKind("preference", role="chosen", baselines=("chance", "longest", "shortest"), metrics=("accuracy",)),
    TaskKind(
        "choices",
        role="label",
        baselines=("chance", "constant", "longest"),
        metrics=("accuracy",),
        fits=lambda roles: "choices" in roles and "chosen" not in roles,
    ),
    TaskKind(
        "classes", role="label", baselines=_CLASS_FLOORS, metrics=_CLASS_METRICS, fits=_without("choices", "chosen")
    ),
    TaskKind("tags", role="tags", baselines=("constant", "lookup"), metrics=("entity_f1", "token_accuracy")),
    TaskKind("scores", role="score", baselines=("overlap",), metrics=CORRELATIONS),
    TaskKind(
        "votes",
        role="votes",
        baselines=(*_CLASS_FLOORS, "overlap"),
        metrics=(*_CLASS_METRICS, *CORRELATIONS),
        fits=_without("label", "score", "chosen"),
    ),
)
"""A submission that does not say what it predicts is taken for the first kind that the data set has."""


def kinds_of(roles: Roles) -> list[TaskKind]:
    """Return the kinds of task that these roles make."""
    return [kind for kind in TASK_KINDS if kind.role in roles and kind.fits(roles)]
