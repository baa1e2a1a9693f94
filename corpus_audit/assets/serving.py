"""Dagster's web server and daemon, as `dagster dev` runs them, with the reports served beside them.

Both load the contracts again when one changes.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import uvicorn
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from corpus_audit.assets.definitions import review_with_schedule
from corpus_audit.assets.guard import OwnPagesOnly, proxy_hosts
from corpus_audit.assets.metadata import REPORTS_ROUTE
from corpus_audit.operations.catalog import catalog_files, home_catalog
from corpus_audit.resources.dagster_internals import open_workspace
from corpus_audit.resources.instance import dagster_home, open_instance
from corpus_audit.sources.hashing import stamp
from corpus_audit.store.home import Store
from corpus_audit.text.escaping import printable

LOG_FILE = "ui.log"
_WORKSPACE = "load_from: [{python_module: {module_name: corpus_audit.assets.location, location_name: corpus-audit}}]\n"
_LOOK_EVERY_S = 2
_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2
Say = Callable[[str], None]


def serve(store: Store, host: str, port: int) -> None:
    """Serve the UI and run the sensors until the process is stopped."""
    home = dagster_home(store)
    with open_instance(store, starts_runs_at_once=True) as instance, _output_to(home / LOG_FILE) as say:
        store.scratch.write(home / "workspace.yaml", _WORKSPACE)
        os.environ |= {"DAGSTER_HOME": str(home), "CORPUS_AUDIT_HOME": str(store.home)}
        # Dagster imports from its working directory and reads a .env there, and the user's may be a delivery.
        os.chdir(home)
        _name_broken_contracts(store, say)
        seen = _stamps(store)
        with open_workspace(instance, "workspace.yaml") as workspace:
            app = create_app_from_workspace_process_context(workspace)
            store.audits.root.mkdir(exist_ok=True)
            app.router.routes.insert(0, Mount(REPORTS_ROUTE, StaticFiles(directory=store.audits.root)))
            guarded = OwnPagesOnly(app, host, proxy_hosts())
            with _kept_current(store, workspace.reload_workspace, seen, say):
                uvicorn.run(guarded, host=host, port=port, log_level="warning", timeout_graceful_shutdown=3)


@contextmanager
def _output_to(log: Path) -> Iterator[Say]:
    """Send what Dagster's processes print to a file, and yield a function that still writes to the terminal."""
    originals = {stream: os.dup(stream) for stream in (_STANDARD_OUTPUT, _STANDARD_ERROR)}

    def say(message: str) -> None:
        os.write(originals[_STANDARD_ERROR], f"{printable(message)}\n".encode(errors="backslashreplace"))

    if not os.environ.get("CORPUS_AUDIT_DEBUG"):
        log.unlink(missing_ok=True)
        with log.open("ab") as file:
            for stream in originals:
                os.dup2(file.fileno(), stream)
    try:
        yield say
    finally:
        for stream, original in originals.items():
            os.dup2(original, stream)
            os.close(original)


class _Stamps(NamedTuple):
    """The state of the files that the definitions are made from. Only the graph shows the standings."""

    contracts: dict[Path, str]
    standings: list[str]


def _stamps(store: Store) -> _Stamps:
    standings = [stamp(path) for history in store.histories() for path in history.standing_files()]
    return _Stamps({path: stamp(path) for path in catalog_files(store)}, standings)


def _name_broken_contracts(store: Store, say: Say) -> None:
    for problem in dict.fromkeys(broken.problem for broken in home_catalog(store, review_with_schedule).broken):
        say(f"A contract cannot be used, so nothing is audited under it:\n{problem}")


@contextmanager
def _kept_current(store: Store, reload: Callable[[], None], seen: _Stamps, say: Say) -> Iterator[None]:
    """Keep a daemon running, and give it and the web server the contracts anew whenever their files change."""
    stopping = threading.Event()

    def load_again() -> None:
        try:
            reload()
        except Exception:
            logging.exception("The contracts could not be loaded again.")
            say(f"The contracts could not be loaded again. See {Path(LOG_FILE).resolve()}")

    def watch(seen: _Stamps) -> None:
        while not stopping.is_set():
            loaded = seen
            with _daemon() as daemon:
                while daemon.poll() is None and not stopping.wait(_LOOK_EVERY_S):
                    before, seen = seen, _stamps(store)
                    if seen.contracts != before.contracts:
                        _ask_to_end(daemon)
                        _name_broken_contracts(store, say)
                        load_again()
                        break
                    if seen.standings != before.standings:
                        load_again()
            if seen.contracts == loaded.contracts and not stopping.is_set():
                say(f"The sensors stopped, and are started again. See {Path(LOG_FILE).resolve()}")

    watcher = threading.Thread(target=watch, args=[seen])
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()


@contextmanager
def _daemon() -> Iterator[subprocess.Popen[bytes]]:
    """Run Dagster's daemon. Runs that it has started go on after it ends."""
    options = ["-w", "workspace.yaml", "--log-level", "warning", "--code-server-log-level", "warning"]
    command = [sys.executable, "-m", "corpus_audit.assets.daemon", "run", *options]
    daemon = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield daemon
    finally:
        try:
            _ask_to_end(daemon)
            daemon.wait(timeout=60)
        except subprocess.TimeoutExpired:
            daemon.kill()


def _ask_to_end(daemon: subprocess.Popen[bytes]) -> None:
    assert daemon.stdin
    daemon.stdin.close()
