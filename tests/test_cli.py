import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from support.commands import invoke
from support.deliveries import COMMAND, texts

from corpus_audit.engine.plugins import installed_checks
from corpus_audit.errors import AuditError

FILES = {"train.csv": texts("one", "[bold]two\x1b[2J"), "test.csv": texts("[bold]two\x1b[2J")}


def test_the_screen_has_the_verdict_an_example_and_no_noise(work):
    done = work.run("run", work.contract(FILES), "--out", "reports")
    # On a slow machine the run says now and then what it is doing.
    progress = ("Starting", "Hashing", "Reading", "Checking", "Looking", "Writing")
    assert (done.returncode, [line for line in done.stderr.splitlines() if not line.startswith(progress)]) == (1, [])
    assert done.stdout.startswith(" FAIL  set")
    assert "test.csv, line 2: the same text is in an earlier split (train.csv, line 3)" in done.stdout
    assert "(100.0% of the rows)" in done.stdout
    assert "Checked: 3 rows (train 2, test 1)" in done.stdout
    assert "\nNot checked: " in done.stdout
    assert "[bold]two\\x1b[2J" in done.stdout
    assert len(done.stdout.splitlines()) < 24
    assert json.loads((work.folder / "reports/audit.json").read_text())["verdict"] == "fail"


def test_only_and_source(work):
    work.write({"train.csv": texts("a"), "test.csv": texts("b", "b")}, "second")
    done = work.run("run", work.contract(FILES), "--json", "--source", "second", "--only", "leakage")
    audit = json.loads(done.stdout)
    assert (done.returncode, audit["partial"], [check["name"] for check in audit["checks"]]) == (0, True, ["leakage"])
    assert {figure["name"] for figure in audit["figures"]} == {
        "rows",
        "findings",
        "leakage.exact",
        "leakage.normalized",
    }


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        (
            {"splits": {"a": "dev-*.csv"}},
            [],
            "no file matches 'dev-*.csv'. The files there are: 'test.csv', 'train.csv'",
        ),
        ({"splits": {"a": "test.csv"}, "columns": {"text": "tweet"}}, [], "no column 'tweet'. Its columns are: 'text'"),
        ({"source": "gone"}, [], "gone does not exist"),
        ({"colums": {}}, [], "Did you mean 'columns'?"),
        ({}, ["--only", "leekage"], "Did you mean 'leakage'?"),
        ({}, ["--only", "span_offsets"], "nothing would be checked"),
    ],
)
def test_a_mistake_gives_exit_2_and_one_message(work, settings, options, message):
    done = work.run("run", work.contract(FILES, **settings), *options)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


def test_init_writes_a_contract_once(work):
    work.write(FILES)
    assert "text = text" in work.run("init", "data").stdout
    assert work.run("run", "contract.yaml").returncode == 1
    again = work.run("init", "data")
    assert (again.returncode, "File exists" in again.stderr) == (2, True)


@pytest.mark.system
def test_the_demo_finds_its_planted_faults_and_exits_0(work):
    assert work.run("demo", "--out", "out").returncode == 0
    found = {}
    for path in (work.folder / "out").glob("*/audit.json"):
        for check in filter(lambda check: check["count"], json.loads(path.read_text())["checks"]):
            counts = found.setdefault(path.parent.name, {})
            counts[check["name"]] = counts.get(check["name"], 0) + check["count"]
    assert found == {
        "demo-error-spans": {"unique_ids": 1, "leakage": 1, "span_offsets": 6, "floors": 2},
        "demo-hotel-reviews": {
            "leakage": 3, "group_leakage": 1, "group_labels": 3, "labels": 1, "dialect_tags": 1, "dialect_coverage": 2,
        },
        "demo-sentiment-swap": {"values": 1, "unique_text": 1, "leakage": 3, "blind_gold": 5, "dialect_tags": 19},
        "demo-translated-dialects": {
            "values": 1, "copied_reference": 1, "alignment": 10, "junk_text": 1, "personal_data": 3, "language": 2,
            "translation": 5, "dialect_strength": 1,
        },
    }  # fmt: skip


def test_checks_are_listed_without_dagster(work):
    command = [sys.executable, "-X", "importtime", "-c", "from corpus_audit.cli.main import main; main()", "checks"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in installed_checks())
    assert "dagster" not in done.stderr
    assert "a second split" in work.run("checks", "leakage").stdout


@pytest.mark.parametrize(("out", "is_inside"), [("data/reports", True), ("data/.reports", False), ("reports", False)])
def test_reports_that_would_change_the_delivery_are_warned_of(work, out, is_inside):
    contract = work.contract(FILES)
    first, second = (invoke("run", contract, "--only", "readable", "--json", "--out", out) for _ in range(2))
    is_changed = json.loads(first.stdout)["revision"] != json.loads(second.stdout)["revision"]
    assert ("lies inside the delivery" in first.stderr, is_changed) == (is_inside, is_inside)


def test_the_workbook_is_offered_only_with_findings(work):
    failed = invoke("run", work.contract(FILES)).stdout
    stopped = invoke("run", work.contract(FILES, source="gone")).stdout
    assert ("for the vendor" in failed, "for the vendor" in stopped) == (True, False)


def write_labelled(work):
    for folder, last in (("data", "a slow lift"), ("second", "a broken lift")):
        work.write({"train.csv": texts("a clean room", last, label=["good", "bad"])}, folder)
    work.write({"guesses.txt": "good\ngood\n"}, ".")


@pytest.mark.parametrize(
    ("arguments", "sources"),
    [
        (["fix", "data", "--out", "copy"], ["data"]),
        (["sample", "data", "--out", "sample.xlsx"], ["data"]),
        (["score", "data", "guesses.txt"], ["data"]),
        (["diff", "data", "second"], ["data", "second"]),
    ],
)
def test_a_command_with_no_contract_says_what_it_inferred(work, arguments, sources):
    write_labelled(work)
    printed = invoke(*arguments).stdout
    for source in sources:
        assert f"inferred for {source}:\n  train: train.csv\n  text = text, label = label\n" in printed


@pytest.mark.parametrize("arguments", [["score", "data", "guesses.txt"], ["diff", "data", "second"]])
def test_what_was_inferred_stays_out_of_json(work, arguments):
    write_labelled(work)
    done = invoke(*arguments, "--json")
    assert json.loads(done.stdout)
    assert "label = label" in done.stderr


@pytest.mark.parametrize("command", ["score", "diff"])
def test_a_command_that_cannot_settle_an_inference_points_to_init(work, command):
    rows = [f"the guest in room {number} had a word with us" for number in range(40)]
    work.write({"train.csv": texts(*rows, colour=["red", "blue"] * 20, shape=["round"] * 20 + ["flat"] * 20)})
    with pytest.raises(AuditError, match=r"--column label=NAME.*an option of `corpus-audit init`"):
        invoke(command, "data", "other")


def test_diff_makes_the_folder_of_its_file_or_says_why_it_cannot(work):
    write_labelled(work)
    invoke("diff", "data", "second", "--out", "new/rows.csv")
    assert "a broken lift" in (work.folder / "new/rows.csv").read_text()
    with pytest.raises(AuditError, match=r"guesses\.txt/rows\.csv cannot be written"):
        invoke("diff", "data", "second", "--out", "guesses.txt/rows.csv")


@pytest.mark.system
@pytest.mark.parametrize(
    ("arguments", "activity"),
    [
        (["sample", "data", "--out", "sample.xlsx"], "Drawing the sample"),
        (["diff", "data", "second"], "Comparing the rows"),
        (["prune"], "Pruning the store"),
    ],
)
def test_a_terminal_shows_the_work_that_is_no_audit(work, arguments, activity):
    write_labelled(work)
    reader, terminal = pty.openpty()
    settings, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=terminal, env=settings) as process:
        os.close(terminal)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    assert (process.returncode, activity in shown.decode()) == (0, True)
