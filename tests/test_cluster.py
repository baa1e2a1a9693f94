import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import system_program
from ruamel.yaml import YAML
from support.channels import VENDOR_HOOK
from support.cluster import PASSWORD, running, servers, worker
from support.deliveries import COMMAND, texts
from support.ui import kill, wait_for

from corpus_audit.cli.main import app
from corpus_audit.resources import settings
from corpus_audit.resources.instance import open_instance

FILES = {
    "train.csv": texts("good room", "bad room", "good view", y=["positive", "negative", "negative"]),
    "test.csv": texts("good room", "bad food", "fine", y=["positive", "negative", "positive"]),
}


@pytest.fixture
def cluster():
    initdb = system_program("initdb", *Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    with servers(initdb, system_program("redis-server")) as environment:
        yield environment


def test_two_workers_give_the_same_figures_and_a_killed_one_spoils_nothing(
    work, cluster, keyword_model, webhook, monkeypatch
):
    columns, classifiers = {"text": "text", "label": "y"}, {"judge": {"model": keyword_model}}
    contract = work.contract(FILES, columns=columns, classifiers=classifiers, notify=VENDOR_HOOK)
    alone = json.loads(work.run("run", contract, "--json", env=os.environ | {"CORPUS_AUDIT_HOME": "alone"}).stdout)
    for name, value in (cluster | {settings.SHARDS: "2"}).items():
        monkeypatch.setenv(name, value)
    history = work.store.history("set")

    with worker("first") as first, ExitStack() as stack:
        # The step cannot note its pin while the data set's lock is held, so it is still at work when it is killed.
        with history.lock():
            run = stack.enter_context(running(COMMAND, "run", contract, "--notify", stderr=subprocess.PIPE, text=True))
            wait_for(lambda: list(work.store.pins.root.glob("*")) or run.poll())
            kill(first)
        message = run.communicate(timeout=60)[1]
    assert (run.returncode, "The worker that had this step was killed" in message) == (2, True), message
    assert (history.deliveries(), webhook.posts) == ([], [])

    with worker("second"), worker("third"):
        together = json.loads(work.run("run", contract, "--json", "--notify").stdout)
    assert (together["figures"], together["checks"]) == (alone["figures"], alone["checks"])
    assert ["is rejected" in title for title in webhook.titles()] == [True]
    with open_instance(work.store) as instance:
        assert [run.tags.get("verdict") for run in instance.get_runs()] == ["fail", None]
        log = instance.all_logs(instance.get_runs()[0].run_id)
    taken = {
        e.step_key: e.dagster_event.engine_event_data.metadata["Celery worker"].value
        for e in log
        if "in celery worker" in e.message
    }
    assert len(set(taken.values())) == 2
    assert {f"set__predictions__judge__shard_{number}" for number in (1, 2)} <= set(taken)
    assert PASSWORD not in repr(log)


def test_half_a_configuration_is_refused(work, monkeypatch):
    monkeypatch.setenv(settings.BROKER, "redis://127.0.0.1:1")
    done = work.run("run", work.contract(FILES))
    assert (done.returncode, f"only {settings.BROKER} is set" in done.stderr) == (2, True)


def test_the_compose_file_names_what_exists():
    """A static check only: no Docker engine runs it."""
    services = YAML(typ="safe").load(Path(__file__).parent.parent / "deploy/compose.yaml")["services"]
    commands = {command.callback.__name__ for command in app.registered_commands}
    for name in ("ui", "worker"):
        assert services[name]["command"][1] in commands
        assert {settings.BROKER, settings.POSTGRES, "CORPUS_AUDIT_HOME"} <= set(services[name]["environment"])
        assert set(services[name]["depends_on"]) <= set(services)
    assert [port for service in services.values() for port in service.get("ports", [])] == ["127.0.0.1:3000:3000"]
