"""Ten million rows: the integrity checks beside the Polars validators, the default audit, and a re-audit."""

import tempfile
from pathlib import Path

from generate import delivery, integrity_delivery
from integrity import ONLY, compare, validator
from timing import CORPUS_AUDIT, peer, report, report_speed, timed

ROWS = 10_000_000
TARGETS = {"jsonl": 2, "parquet": 1, "csv": 1}


def read_through(files: list[Path]) -> None:
    """Bring files into the system's cache. Else the first runner would read them from disk, and the others not."""
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def against_polars() -> None:
    for suffix, target in TARGETS.items():
        contract = integrity_delivery(ROWS, suffix)
        files = [contract.with_name(f"{split}.{suffix}") for split in ("train", "test")]
        peers = {name: validator("polars_validators", contract, name) for name in ("pointblank", "pandera")}
        read_through(files)
        timings = compare([contract, "--only", ONLY], peers, rounds=1)
        ours, fastest = timings["ours"], min(peers, key=lambda name: timings[name].seconds)
        report_speed(f"integrity checks, 10M rows of {suffix}, against {fastest}", ours, timings[fastest], target)
        report("its memory", f"{ours.gigabytes:.2f} GB", "1.5 GB", ours.gigabytes <= 1.5)
        bound = timed(peer("one_pass", *files))
        print(f"       one pass, with no Dagster and no findings: {bound}", flush=True)


def default_audit() -> None:
    small = timed([CORPUS_AUDIT, "run", delivery(ROWS // 10) / "contract.yaml"])
    with tempfile.TemporaryDirectory() as home:
        command = [CORPUS_AUDIT, "run", delivery(ROWS) / "contract.yaml"]
        large, again = (timed(command, Path(home), cap_gigabytes=4) for _ in range(2))
    ratio = large.seconds / small.seconds
    measured = f"{ratio:.1f} times as long; {large} against {small}"
    report("default audit, 10M against 1M rows", measured, "12, under a cap of 4 GB", ratio <= 12)
    print(f"       the same 10M rows again, unchanged: {again}", flush=True)


def main() -> None:
    against_polars()
    default_audit()
