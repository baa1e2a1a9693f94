"""Ten million rows: the integrity checks beside the Polars validators, the default audit, and a re-audit."""

import hashlib
import tempfile
from pathlib import Path

import duckdb
from generate import delivery
from integrity import ONLY, compare
from timing import CORPUS_AUDIT, called, report, report_speed, timed

ROWS = 10_000_000


def unavoidable(folder: Path) -> None:
    """What any audit must spend that records each file's hash and keeps its rows, before it checks anything."""

    def hashing() -> None:
        with (folder / "train.jsonl").open("rb") as file:
            hashlib.file_digest(file, "sha256")

    def keeping() -> None:
        columns = dict.fromkeys(("id", "text", "label", "dialect", "spans"), "varchar")
        with tempfile.TemporaryDirectory() as out:
            rows = f"from read_json('{folder}/t*.jsonl', columns = {columns})"
            duckdb.execute(f"copy ({rows}) to '{out}/rows.parquet' (compression uncompressed)")

    start = timed([CORPUS_AUDIT, "run", delivery(100) / "contract.yaml", "--only", ONLY]).seconds
    parts = f"a 100-row audit {start:.1f} s, SHA-256 {called(hashing)[0]:.1f} s, "
    parts += f"DuckDB from JSON to Parquet {called(keeping)[0]:.1f} s"
    print(f"       before any check, 10M rows: {parts}", flush=True)


def main() -> None:
    ours, peers = compare(ROWS, "polars_validators", ("pointblank", "pandera"), "--only", ONLY)
    name, fastest = min(peers.items(), key=lambda peer: peer[1].seconds)
    report_speed(f"integrity, 10M rows, {name}, the faster validator", ours, fastest, 2)
    report("integrity, 10M rows, memory", f"{ours.gigabytes:.2f} GB", "2 GB", ours.gigabytes <= 2)
    unavoidable(delivery(ROWS))
    small = timed([CORPUS_AUDIT, "run", delivery(ROWS // 10) / "contract.yaml"])
    with tempfile.TemporaryDirectory() as home:
        large, again = (timed([CORPUS_AUDIT, "run", delivery(ROWS) / "contract.yaml"], Path(home)) for _ in range(2))
    ratio = large.seconds / small.seconds
    measured = f"{ratio:.1f} times as long; {large} against {small}"
    report("default audit, 10M against 1M rows", measured, "12, under 4 GB", ratio <= 12 and large.gigabytes < 4)
    tiny = timed([CORPUS_AUDIT, "run", delivery(100) / "contract.yaml"])
    report(
        "re-audit of 10M unchanged rows",
        str(again),
        f"a first audit of 100 rows, {tiny}",
        again.seconds <= tiny.seconds,
    )
