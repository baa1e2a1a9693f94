"""Every use of Dagster that has no public way. tests/test_dagster_internals.py fails when one of them changes."""

from typing import TYPE_CHECKING, Any

import dagster as dg
from dagster._core.execution.retries import RetryMode
from dagster._core.run_coordinator import DefaultRunCoordinator
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager
from dagster._core.storage.runs import SqliteRunStorage

if TYPE_CHECKING:
    from dagster._core.workspace.context import WorkspaceProcessContext

__all__ = [
    "ConsolidatedSqliteEventLogStorage",
    "DefaultRunCoordinator",
    "NoOpComputeLogManager",
    "RetryMode",
    "SqliteRunStorage",
    "open_workspace",
    "run_id_of_task",
]


def open_workspace(instance: dg.DagsterInstance, file: str) -> WorkspaceProcessContext:
    """Return what the web server is built on. Dagster's own command offers no way to add a route or a guard."""
    from dagster._core.workspace.context import WorkspaceProcessContext
    from dagster._core.workspace.load_target import WorkspaceFileTarget

    target = WorkspaceFileTarget(paths=[file])
    return WorkspaceProcessContext(instance, target, version=dg.__version__, code_server_log_level="WARNING")


def run_id_of_task(arguments: dict[str, Any]) -> str:
    """Return the run that a step belongs to, given the arguments of dagster-celery's task for it."""
    return str(arguments["execute_step_args_packed"]["pipeline_run_id"])
