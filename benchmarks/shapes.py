"""The default audit on data of awkward shapes, and each interface on a small delivery. There is no peer for these."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

from dagster_graphql import DagsterGraphQLClient
from generate import DATA, DIALECTS, LABELS, delivery, pairs, rows, written
from timing import CORPUS_AUDIT, timed

CONTRACT = {
    "columns": {"id": "id", "text": "text", "label": "label", "dialect": "dialect"},
    "spans": {"column": "spans"},
    "labels": LABELS,
    "dialects": DIALECTS,
}
ROWS = 100_000


def wide():
    return (row | {f"extra {n}": (index * n) % 97 for n in range(200)} for index, row in enumerate(rows(ROWS)))


def identical():
    return [next(islice(rows(5), 4, None))] * ROWS


def faulty():
    for row in rows(ROWS):
        spans = [span | {"end": span["end"] + 1} for span in row["spans"]]
        yield row | {"id": "1", "text": row["text"] + "\ufffd", "label": "?", "dialect": "", "spans": spans}


def parallel():
    for group, row in enumerate(pairs(ROWS // 4)):
        for number, dialect in enumerate(DIALECTS[:4]):
            yield {
                "group": group,
                "dialect": dialect,
                "text": f"{row['reference' if number % 2 else 'text']} {dialect}",
            }


def many_files() -> Path:
    folder = DATA / "shape-files"
    if not (folder / "contract.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        made = rows(ROWS)
        for number in range(1000):
            lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in islice(made, ROWS // 1000))
            (folder / f"part-{number}.jsonl").write_text("".join(lines))
        settings = {"name": "bench", "source": ".", "splits": {"all": "part-*.jsonl"}} | CONTRACT
        (folder / "contract.yaml").write_text(json.dumps(settings))
    return folder


def from_the_ui(contract: Path) -> float:
    """The seconds from launching the job until it has ended."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        free.close()
        command = [CORPUS_AUDIT, "ui", "--port", str(port), "--contracts", contract.parent]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = subprocess.Popen(command, env=os.environ | {"CORPUS_AUDIT_HOME": home}, **quiet)
        try:
            while not _listens(port):
                time.sleep(0.5)
            time.sleep(10)  # For the daemon to start.
            client, started = DagsterGraphQLClient("127.0.0.1", port), time.perf_counter()
            run = client.submit_job_execution("audit_bench")
            while client.get_run_status(run).name not in ("SUCCESS", "FAILURE"):
                time.sleep(0.5)
            # The run of a rejected delivery ends as a failure too, but it is in the log.
            if not any(Path(home).glob("datasets/*/log.jsonl")):
                sys.exit("The run from the UI gave no verdict.")
            return time.perf_counter() - started
        finally:
            time.sleep(3)  # For the run's process to end while its store is still there.
            server.terminate()
            server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def main() -> None:
    grouped = {"columns": {"text": "text", "group": "group", "dialect": "dialect"}}
    shapes = {
        "100k ordinary rows": written("shape-ordinary", partial(rows, ROWS), CONTRACT),
        "1,000 documents of 30,000 characters": written("shape-long", partial(rows, 1000, longest=9600), CONTRACT),
        "100k rows of 200 columns": written("shape-wide", wide, CONTRACT),
        "100k rows in 1,000 files": many_files(),
        "100k identical rows": written("shape-identical", identical, CONTRACT),
        "100k rows, all faulty": written("shape-faulty", faulty, CONTRACT),
        "100k parallel renderings": written("shape-parallel", parallel, grouped),
    }
    for name, folder in shapes.items():
        print(f"       default audit, {name}: {timed([CORPUS_AUDIT, 'run', folder / 'contract.yaml'])}", flush=True)
    small = delivery(10_000)
    contract = small / "contract.yaml"
    with tempfile.TemporaryDirectory() as folder:
        commands = [["--help"], ["checks"], ["demo"], ["init", small, "--out", "-"], ["run", small], ["run", contract]]
        commands += [
            ["run", contract, "--source", delivery(10_000, 1)],
            ["diff"],
            ["fix", contract, "--out", f"{folder}/fixed"],
        ]
        commands += [["score", contract, small / "test.jsonl"], ["history"], ["accept"], ["notice"], ["prune"]]
        for command in commands:
            words = " ".join(
                Path(word).name if isinstance(word, Path) else word for word in command[:3] if folder not in str(word)
            )
            print(f"       {words}: {timed([CORPUS_AUDIT, *command], Path(folder, 'home'))}", flush=True)
    api = [sys.executable, "-c", "import corpus_audit, sys; corpus_audit.audit(sys.argv[1]).findings", contract]
    print(f"       corpus_audit.audit, with its findings: {timed(api)}", flush=True)
    print(f"       a run from the UI: {from_the_ui(contract):.2f} s", flush=True)
