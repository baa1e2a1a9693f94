"""What the product assumes of Dagster beyond its public API. A failure here means that Dagster has changed."""

import inspect
import re
from pathlib import Path

import dagster as dg
import sqlalchemy
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._grpc.types import ExecuteStepArgs
from dagster_celery.executor import CeleryExecutor
from dagster_shared.serdes import pack_value

import corpus_audit
from corpus_audit.resources import dagster_internals as internals
from corpus_audit.resources.event_log import RunLog
from corpus_audit.resources.instance import open_instance


def parameters(function):
    return list(inspect.signature(function).parameters)


def test_only_one_module_names_a_private_part_of_dagster():
    files = Path(corpus_audit.__file__).parent.rglob("*.py")
    private = re.compile(r"\bdagster\w*(\.\w+)*\._|\bdagster_shared")
    assert [path.name for path in files if private.search(path.read_text())] == ["dagster_internals.py"]


def test_the_event_log_still_connects_through_one_method(tmp_path):
    class Counting(internals.ConsolidatedSqliteEventLogStorage):
        connections = 0

        def _connect(self):
            self.connections += 1
            return super()._connect()

    log = Counting(str(tmp_path))
    log.connections = 0
    with log.run_connection("run"), log.index_connection():
        assert (log.connections, log.get_db_path()) == (2, str(tmp_path / "event_log.db"))


def test_the_run_storage_still_connects_through_one_method(tmp_path):
    runs = RunLog.from_local(str(tmp_path))
    statements = []
    sqlalchemy.event.listen(runs._engine, "before_cursor_execute", lambda *event: statements.append(event[2]))
    assert (runs.get_runs(), runs.database_path()) == ([], tmp_path / "runs.db")
    assert "FROM runs" in statements[-1]


def test_a_run_that_a_person_starts_skips_the_queue(work):
    with open_instance(work.store, starts_runs_at_once=True) as web, open_instance(work.store) as daemon:
        assert "QUEUED_RUN_COORDINATOR" not in web.get_required_daemon_types()
        assert "QUEUED_RUN_COORDINATOR" in daemon.get_required_daemon_types()


def test_the_workspace_takes_the_arguments_that_it_is_given():
    taken = parameters(WorkspaceProcessContext.__init__)
    assert taken[1:3] == ["instance", "workspace_load_target"]
    assert {"version", "code_server_log_level"} <= set(taken)
    assert parameters(WorkspaceProcessContext.reload_workspace) == ["self"]


@dg.job
def empty_job():
    pass


def test_a_celery_task_names_its_run():
    step = ExecuteStepArgs(dg.reconstructable(empty_job).get_python_origin(), "the run", ["step"])
    assert internals.run_id_of_task({"execute_step_args_packed": pack_value(step)}) == "the run"
    assert parameters(CeleryExecutor.__init__)[:4] == ["self", "retries", "broker", "backend"]
