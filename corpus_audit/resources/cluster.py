"""Dagster's Celery executor and its workers, made to notice a worker that dies."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import dagster as dg
from celery import signals
from celery.exceptions import WorkerLostError
from dagster_celery.executor import CeleryExecutor
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from corpus_audit.resources.dagster_internals import RetryMode, run_id_of_task
from corpus_audit.resources.settings import BROKER
from corpus_audit.store.home import Store

_SETTINGS = {
    # A process keeps the definitions that it has loaded, and would go on auditing under an old contract.
    "worker_max_tasks_per_child": 1,
    # A step that a dead worker had reserved would wait for an hour.
    "worker_disable_prefetch": True,
    "worker_prefetch_multiplier": 1,
    "broker_connection_retry_on_startup": True,
}
_LOOK_EVERY_S = 2


class _Executor(CeleryExecutor):
    """Celery waits for ever for the step of a worker that was killed. Its lock in the store tells otherwise."""

    def __init__(self) -> None:
        broker = os.environ[BROKER]
        super().__init__(RetryMode.DISABLED, broker=broker, backend=broker, config_source=_SETTINGS)  # type: ignore[no-untyped-call]

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        workers, backend, done = Store().workers, make_app(self.app_args()).backend, threading.Event()  # type: ignore[no-untyped-call]

        def watch() -> None:
            while not done.wait(_LOOK_EVERY_S):
                for task in workers.killed(plan_context.run_id):
                    backend.mark_as_failure(task, WorkerLostError("The worker that had this step was killed."))

        threading.Thread(target=watch, daemon=True).start()
        try:
            # This lock tells the sensors whether the process that hands out the steps still lives.
            with workers.working(plan_context.run_id):
                yield from super().execute(plan_context, execution_plan)  # type: ignore[no-untyped-call]
        finally:
            done.set()
            workers.forget(plan_context.run_id)


@dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
def celery_executor(_: dg.InitExecutorContext) -> _Executor:
    return _Executor()


def work(name: str, steps_at_once: int) -> None:
    """Take steps until the process is stopped."""
    app, store, locks = make_app(_Executor().app_args()), Store(), ExitStack()  # type: ignore[no-untyped-call]
    create_task(app)  # type: ignore[no-untyped-call]

    def begin(task_id: str, kwargs: dict[str, Any], **_: object) -> None:
        locks.enter_context(store.workers.working(run_id_of_task(kwargs), task_id))

    signals.task_prerun.connect(begin, weak=False)
    signals.task_postrun.connect(lambda **_: locks.close(), weak=False)
    app.worker_main(["--quiet", "worker", f"--hostname={name}", f"--concurrency={steps_at_once}", "--loglevel=WARNING"])
