"""Dagster's web server and daemon, as `dagster dev` runs them, with the reports served beside them.

Both load the contracts again when one changes.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from dagster import __version__
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from corpus_audit.assets.definitions import contract_files
from corpus_audit.assets.metadata import REPORTS_ROUTE
from corpus_audit.resources.instance import dagster_home, open_instance
from corpus_audit.sources.hashing import stamp
from corpus_audit.store.home import Store

_WORKSPACE = "load_from: [{python_module: {module_name: corpus_audit.assets.location, location_name: corpus-audit}}]\n"
_LOOK_EVERY_S = 2


def serve(store: Store, host: str, port: int) -> None:
    home = dagster_home(store)
    with open_instance(store) as instance:
        store.scratch.write(home / "workspace.yaml", _WORKSPACE)
        os.environ |= {"DAGSTER_HOME": str(home), "CORPUS_AUDIT_HOME": str(store.home)}
        # Dagster imports from its working directory and reads a .env there, and the user's may be a delivery.
        os.chdir(home)
        target = WorkspaceFileTarget(paths=["workspace.yaml"])
        seen = _stamps(store)
        with (
            WorkspaceProcessContext(
                instance, target, version=__version__, code_server_log_level="WARNING"
            ) as workspace,
            _kept_current(store, workspace, seen),
        ):
            app = create_app_from_workspace_process_context(workspace)
            store.audits.root.mkdir(exist_ok=True)
            app.router.routes.insert(0, Mount(REPORTS_ROUTE, StaticFiles(directory=store.audits.root)))
            uvicorn.run(app, host=host, port=port, log_level="warning", timeout_graceful_shutdown=3)


def _stamps(store: Store) -> dict[Path, str]:
    return {path: stamp(path) for path in (*contract_files(), *store.contract_files())}


@contextmanager
def _kept_current(store: Store, workspace: WorkspaceProcessContext, seen: dict[Path, str]) -> Iterator[None]:
    stopping = threading.Event()

    def watch(seen: dict[Path, str]) -> None:
        while not stopping.is_set():
            with _daemon() as daemon:
                loaded = seen
                while seen == loaded and daemon.poll() is None and not stopping.wait(_LOOK_EVERY_S):
                    seen = _stamps(store)
                if seen != loaded:
                    try:
                        workspace.reload_workspace()
                    except Exception:
                        logging.exception("The contracts could not be loaded again.")

    watcher = threading.Thread(target=watch, args=[seen])
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()


@contextmanager
def _daemon() -> Iterator["subprocess.Popen[bytes]"]:
    """Runs that it has started go on after it ends."""
    options = ["-w", "workspace.yaml", "--log-level", "warning", "--code-server-log-level", "warning"]
    command = [sys.executable, "-m", "corpus_audit.assets.daemon", "run", *options]
    daemon = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield daemon
    finally:
        try:
            daemon.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            daemon.kill()
