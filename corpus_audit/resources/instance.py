"""The Dagster instance that the command line writes to and the UI shows."""

import re
import shutil
from pathlib import Path

import dagster as dg
from filelock import FileLock

from corpus_audit.resources.settings import POSTGRES, is_cluster
from corpus_audit.store.home import Store

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: corpus_audit.resources.dagster_internals
  class: NoOpComputeLogManager
# Else each event of each run is printed as well. The UI still has them all.
python_logs:
  python_log_level: INFO
# A run that was killed would stay "started" for ever.
run_monitoring:
  enabled: true
  max_runtime_seconds: 86400
"""
_NO_QUEUE = {"module": "corpus_audit.resources.dagster_internals", "class": "DefaultRunCoordinator"}
_ALONE = """\
event_log_storage: {module: corpus_audit.resources.event_log, class: EventLog}
run_storage: {module: corpus_audit.resources.event_log, class: RunLog}
"""
_IN_A_CLUSTER = f"storage: {{postgres: {{postgres_url: {{env: {POSTGRES}}}}}}}\n"


def dagster_home(store: Store) -> Path:
    return store.home / ("dagster-cluster" if is_cluster() else "dagster")


def executor() -> dg.ExecutorDefinition:
    if not is_cluster():
        return dg.in_process_executor
    from corpus_audit.resources.cluster import celery_executor

    return celery_executor


def open_instance(store: Store, starts_runs_at_once: bool = False) -> dg.DagsterInstance:
    """Return the store's instance. The first call makes its databases, and starts over if an earlier one was killed.

    `starts_runs_at_once` is for runs that a person asks for, which need not wait for the daemon to poll its queue.
    """
    home = dagster_home(store)
    overrides = {"run_coordinator": _NO_QUEUE} if starts_runs_at_once and not _has_own_queue(home) else None
    ready = home / "ready"
    if ready.exists():
        return dg.DagsterInstance.local_temp(str(home), overrides)
    with FileLock(store.home / "dagster.lock"):
        if not ready.exists():
            for folder in filter(Path.is_dir, home.glob("*")):
                shutil.rmtree(folder)
            if not (home / "dagster.yaml").exists():
                store.scratch.write(home / "dagster.yaml", _SETTINGS + (_IN_A_CLUSTER if is_cluster() else _ALONE))
        instance = dg.DagsterInstance.local_temp(str(home), overrides)
        # Each storage makes its tables when it is first touched.
        _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage
        ready.touch()
        return instance


def _has_own_queue(home: Path) -> bool:
    """Return whether the user has set up the queue of runs in dagster.yaml."""
    path = home / "dagster.yaml"
    return path.exists() and bool(re.search(r"(?m)^(run_queue|run_coordinator|concurrency):", path.read_text("utf-8")))
