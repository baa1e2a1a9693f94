"""One module for each kind of answer. `contract/task_kinds.py` lists them, and each loads only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from corpus_audit.contract.task_kinds import TaskKind

if TYPE_CHECKING:
    from corpus_audit.tasks.task import Task

USES = ("checks.unique_text", "languages", "spbleu", "tags")
"""What a task may read of the contract beside the roles. A step that builds a task lists these in its `uses`."""


def task_of(kind: TaskKind) -> Callable[..., Task]:
    """Return the kind's `Task` class, or the function that chooses one."""
    task: Callable[..., Task] = import_module(f"{__name__}.{kind.name}").TASK
    return task
