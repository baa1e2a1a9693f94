"""What the reports, diff and fix cost beside an audit, and how the code location grows with its contracts."""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import dagster as dg
from generate import delivery
from timing import CORPUS_AUDIT, report, side_by_side, timed

from corpus_audit.resources.instance import open_instance
from corpus_audit.store.home import Store

_LOAD = (
    "import sys, corpus_audit; corpus_audit.build_definitions(sys.argv[1]).get_repository_def().load_all_definitions()"
)


def report_seconds(home: Path) -> float:
    with mock.patch.dict(os.environ, CORPUS_AUDIT_HOME=str(home)), open_instance(Store(home)) as instance:
        steps = instance.get_run_step_stats(instance.get_runs(dg.RunsFilter(), limit=1)[0].run_id)
    return next(step.end_time - step.start_time for step in steps if step.step_key.endswith("__report"))


def reports_diff_and_fix() -> None:
    first, second = delivery(1_000_000, faulty=0.04), delivery(1_000_000, faulty=0.039)
    with tempfile.TemporaryDirectory() as folder:
        home, contract = Path(folder, "home"), first / "contract.yaml"
        audit = timed([CORPUS_AUDIT, "run", contract, "--json"], home)
        flagged, spent = sum(c["count"] or 0 for c in json.loads(audit.output)["checks"]), report_seconds(home)
        share = spent / (audit.seconds - spent)
        measured = f"they add {share:.2f}; {spent:.2f} s of {audit}"
        report(f"reports, 1M rows with {flagged:,} findings", measured, "0.25", share <= 0.25)
        timed([CORPUS_AUDIT, "run", contract, "--source", second], home)
        fix = ["fix", contract, "--out", Path(folder, "fixed"), "--drop-duplicates", "--drop-leaked"]
        for arguments, store in ((["diff"], home), (fix, None)):
            took = timed([CORPUS_AUDIT, *arguments], store)
            audits = took.seconds / audit.seconds
            report(f"{arguments[0]}, 1M rows", f"{audits:.2f} audits; {took}", "2", audits <= 2)


def code_location() -> None:
    settings = {
        "source": "hf://datasets/owner/name",
        "splits": {"train": "train.csv", "dev": "dev.csv", "test": "test.csv"},
        "columns": {"id": "id", "text": "text", "label": "label", "dialect": "dialect"},
        "watch": {"every": "10m", "schedule": "0 6 * * 1"},
        "notify": [{"url": "${VENDOR_MAIL}", "audience": "vendor"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        for number in range(50):
            Path(folder, f"{number}.yaml").write_text(json.dumps({"name": f"set-{number}"} | settings))
        one, many = side_by_side(*([sys.executable, "-c", _LOAD, path] for path in (Path(folder, "0.yaml"), folder)))
    ratio = many.seconds / one.seconds
    report("loading 50 watched contracts", f"{ratio:.1f} times one; {many} against {one}", "5", ratio < 5)


def main() -> None:
    code_location()
    reports_diff_and_fix()
