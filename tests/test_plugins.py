"""A check from another package, installed for real into a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.deliveries import texts

PLUGIN = Path(__file__).parent.parent / "examples" / "plugin"
GRAPH = """
import corpus_audit
definitions = corpus_audit.build_definitions("contract.yaml")
print([key.to_user_string() for checks in definitions.asset_checks for key in checks.check_keys])
"""


@pytest.mark.system
def test_an_installed_package_adds_its_check_to_the_graph_the_reports_and_the_notices(work, tmp_path):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, PLUGIN], check=True)
    path = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    env = os.environ | {"PYTHONPATH": path}
    rows = texts("three whole words", "two words")
    contract = work.contract({"a.csv": rows}, checks={"short_text": {"words": 3, "severity": "fail"}})

    done = work.run("run", contract, "--json", "--out", "out", env=env)

    [check] = [check for check in json.loads(done.stdout)["checks"] if check["name"] == "short_text"]
    assert (done.returncode, check["status"], check["examples"][0]["line"]) == (1, "fail", 3)
    for report in ("report.html", "summary.md", "junit.xml", "findings.csv"):
        assert "short_text" in (work.folder / "out" / report).read_text()
    assert "Replace them with whole sentences." in work.run("notice", env=env).stdout
    graph = subprocess.run([sys.executable, "-c", GRAPH], env=env, capture_output=True, text=True, check=True)
    assert "set/splits/a:short_text" in graph.stdout
