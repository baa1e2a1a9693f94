"""A store that release 0.1 really wrote, opened by today's code."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support.deliveries import texts

from corpus_audit import api
from corpus_audit.assets.definitions import home_definitions
from corpus_audit.operations.arrivals import ContractWatcher
from corpus_audit.resources.instance import open_instance

RELEASED = "fa25209"
_RUN_COMMANDS = """
import json, sys
from corpus_audit.cli.main import app
for arguments in json.load(sys.stdin):
    app(arguments, standalone_mode=False)
"""
CARD = "---\nlicense: mit\n---\n"


@pytest.fixture
def released(tmp_path):
    """Runs commands with the released code, taken from the project's history."""
    archive = subprocess.run(
        ["git", "archive", RELEASED, "corpus_audit"], cwd=Path(__file__).parent.parent, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this checkout does not have the commit of release 0.1")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(tmp_path / "released", filter="data")

    def run(*commands):
        settings = os.environ | {"PYTHONPATH": str(tmp_path / "released")}
        done = subprocess.run(
            [sys.executable, "-c", _RUN_COMMANDS],
            input=json.dumps(commands),
            env=settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def write_contract(work, name, **settings):
    columns = {"id": "id", "text": "text", "label": "label"}
    contract = {"name": name, "source": name, "splits": {"train": "train.csv"}, "columns": columns} | settings
    work.write({f"{name}.yaml": json.dumps(contract)}, ".")


def deliver(work, folder, *rows):
    cells = texts(*rows, id=range(len(rows)), label="pqpq")
    work.write({"train.csv": cells, "README.md": CARD, "notes.orig": "x"}, folder)


@pytest.mark.system
def test_a_store_of_the_last_release_opens_whole_and_no_notice_goes_again(work, released, webhook, mail):
    vendor, unnamed = {"url": "${VENDOR_MAIL}", "audience": "vendor"}, {"url": "${HOOK}"}
    write_contract(work, "reviews", notify=[vendor, unnamed])
    write_contract(work, "batches", deliveries="batches")
    deliver(work, "first", "الأكل بارد", "الأكل بارد")
    deliver(work, "reviews", "الأكل بارد", "الغرفة واسعة")
    deliver(work, "refused", "نص مرفوض", "نص آخر")
    for number in range(4):
        deliver(work, f"batch{number}", f"الجملة رقم {number}", f"عبارة ثانية {number}")
    released(
        ["run", "reviews.yaml", "--source", "first", "--notify"],
        ["run", "reviews.yaml", "--notify"],
        ["run", "batches.yaml", "--source", "refused"],
        ["reject", "batches", "1", "--reason", "Not ordered."],
        *(["run", "batches.yaml", "--source", f"batch{number}"] for number in range(3)),
        ["prune", "batches", "--keep", "1"],
        ["run", "batches.yaml", "--source", "batch3"],
    )
    queries = [["history", "reviews", "--json"], ["history", "batches", "--json"]]
    histories = [json.loads(released(query)) for query in queries]
    changes = json.loads(released(["diff", "reviews", "--json"]))
    assert (len(mail.messages), len(webhook.posts), histories[1][1]["pruned"]) == (2, 2, True)

    assert [json.loads(work.run(*query).stdout) for query in queries] == histories
    assert json.loads(work.run("diff", "reviews", "--json").stdout)["rows"] == changes["rows"]
    assert "is accepted" in work.run("notice", "reviews").stdout
    with open_instance(work.store) as instance:
        runs = instance.get_runs()
        assert len(runs) == 7
        assert all(instance.all_logs(run.run_id) for run in runs)
    assert {"audit_reviews", "audit_batches"} <= {job.name for job in home_definitions().jobs}

    for audience in ("owner", "vendor"):
        write_contract(work, "reviews", notify=[vendor, unnamed | {"audience": audience}])
        assert ContractWatcher().look(api.resolve("reviews.yaml", work.store), work.store, 0) == []
        assert work.run("run", "reviews.yaml", "--notify").returncode == 0
        assert work.run("outbox", "reviews.yaml", "--send").stdout.count(" sent to the ") == 4
        assert (len(mail.messages), len(webhook.posts)) == (2, 2)

    assert work.audit_target("batches.yaml", source="batch0").status("redelivered", "train") == "pass"
    deliver(work, "again", "الجملة رقم 0", "الجملة رقم 3", "نص مرفوض")
    places = work.audit_target("batches.yaml", source="again").found("redelivered", "value")
    assert places == ["batch0: train.csv, line 2", "batch3: train.csv, line 2"]
    assert work.run("prune", "--keep", "1").returncode == 0
    deliver(work, "reviews", "الأكل بارد", "الغرفة واسعة", "الغرفة واسعة")
    work.run("run", "reviews.yaml", "--notify")
    assert "Rows: 1 row added." in mail.body(2)
