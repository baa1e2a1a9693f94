"""An audit with no contract, beside the same audit under the contract that `init` writes. Whole processes."""

import os
import subprocess
import tempfile
from pathlib import Path

import duckdb
from generate import delivery
from timing import CORPUS_AUDIT, agree, figures, report, side_by_side

MOST_SLOWDOWN = 1.1


def main() -> None:
    source = delivery(10_000)
    for suffix, options in {"csv": "(format csv)", "jsonl": "(format json)"}.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, contract = Path(scratch, "data"), Path(scratch, "contract.yaml")
            folder.mkdir()
            for split in ("train", "test"):
                duckdb.sql(f"copy (from read_json('{source}/{split}.jsonl')) to '{folder}/{split}.{suffix}' {options}")
            home = {"CORPUS_AUDIT_HOME": str(Path(scratch, "home"))}
            init = [CORPUS_AUDIT, "init", str(folder), "--out", str(contract)]
            subprocess.run(init, check=True, capture_output=True, env=os.environ | home)
            inferred, given = side_by_side(*([CORPUS_AUDIT, "run", target, "--json"] for target in (folder, contract)))
        agree("no contract", figures(inferred), figures(given))
        ratio = inferred.seconds / given.seconds
        report(
            f"run with no contract, 10,000 rows of {suffix}",
            f"{ratio:.2f} times as long as with one; {inferred} against {given}",
            f"at most {MOST_SLOWDOWN:g}",
            ratio <= MOST_SLOWDOWN,
        )
