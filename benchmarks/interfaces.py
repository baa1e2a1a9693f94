"""Each command, the Python API and a run from the UI, on each kind of task, small and large. There is no peer."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, product
from pathlib import Path

from dagster_graphql import DagsterGraphQLClient
from generate import delivery, written
from kinds import KINDS, task_rows
from timing import CORPUS_AUDIT, timed

SIZES = [int(size) for size in os.environ.get("ROWS", "1000 100000").split()]
CHOSEN = os.environ.get("KINDS", " ".join(KINDS)).split()
_API = "import corpus_audit, sys; corpus_audit.audit(sys.argv[1], source=sys.argv[2]).findings"


def deliveries(kind: str, count: int) -> tuple[Path, Path]:
    """The folders of a delivery, and of a second that lacks its first hundredth."""
    rows, settings = partial(task_rows, kind, count), {"name": f"{kind}_{count}"} | KINDS[kind]
    first = written(f"kind-{kind}-{count}", rows, settings)
    return first, written(f"kind-{kind}-{count}-again", lambda: islice(rows(), count // 100, None), settings)


def command_seconds(kind: str, count: int) -> dict[str, float]:
    """The commands in the order in which a user might give them, on one store."""
    first, second = deliveries(kind, count)
    contract = first / "contract.yaml"
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "init": [CORPUS_AUDIT, "init", first / "all.jsonl", "--out", "-"],
            "run": [CORPUS_AUDIT, "run", contract],
            "unchanged": [CORPUS_AUDIT, "run", contract],
            "score": [CORPUS_AUDIT, "score", contract, first / "all.jsonl"],
            "sample": [CORPUS_AUDIT, "sample", contract, "--out", Path(folder, "sample.xlsx")],
            "fix": [CORPUS_AUDIT, "fix", contract, "--out", Path(folder, "fixed"), "--drop-duplicates"],
            "API": [sys.executable, "-c", _API, contract, second],
            "diff": [CORPUS_AUDIT, "diff", contract],
        }
        if kind == "chat":
            del commands["score"]  # It has no gold answer.
        if kind == "preference":
            commands["score"] += ["--column", "chosen"]
        return {name: timed(command, Path(folder, "home")).seconds for name, command in commands.items()}


@contextmanager
def running_ui(contract: Path) -> Iterator[Callable[[], float]]:
    """Yield a function that launches the contract's job in the UI, and returns the seconds until it has ended."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        free.close()
        command = [CORPUS_AUDIT, "ui", "--port", str(port), "--contracts", contract.parent]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = subprocess.Popen(command, env=os.environ | {"CORPUS_AUDIT_HOME": home}, **quiet)

        def launch() -> float:
            client, started = DagsterGraphQLClient("127.0.0.1", port), time.perf_counter()
            run = client.submit_job_execution(f"audit_{json.loads(contract.read_text())['name']}")
            while client.get_run_status(run).name not in ("SUCCESS", "FAILURE"):
                time.sleep(0.25)
            # The run of a rejected delivery ends as a failure too, but it is in the log.
            if not any(Path(home).glob("datasets/*/log.jsonl")):
                sys.exit("The run from the UI gave no verdict.")
            return time.perf_counter() - started

        try:
            while not _listens(port):
                if server.poll() is not None:
                    sys.exit("The UI did not start.")
                time.sleep(0.25)
            time.sleep(3)  # For the daemon to start.
            yield launch
        finally:
            time.sleep(1)  # For the run's process to end while its store is still there.
            server.terminate()
            server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def other_commands() -> None:
    """Those whose time does not depend on the kind of task."""
    contract = delivery(10_000) / "contract.yaml"
    with tempfile.TemporaryDirectory() as home:
        timed([CORPUS_AUDIT, "run", contract], Path(home))
        for command in ("--help", "checks", "schema", "history", "accept", "notice", "prune", "demo"):
            print(f"       {command}: {timed([CORPUS_AUDIT, command], Path(home))}", flush=True)


def main() -> None:
    other_commands()
    for kind, count in product(CHOSEN, SIZES):
        seconds = command_seconds(kind, count)
        with running_ui(deliveries(kind, count)[0] / "contract.yaml") as launch:
            seconds["UI"] = launch()
        shown = ", ".join(f"{name} {each:.1f}" for name, each in seconds.items())
        print(f"       {kind}, {count:,} rows, in seconds: {shown}", flush=True)
