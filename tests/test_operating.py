"""Batches, decisions, the sensors' choices, and pruning."""

import json
import time

import dagster as dg
import pytest
from support.channels import OWNER_HOOK, VENDOR_HOOK
from support.deliveries import Audited, texts

import corpus_audit
from corpus_audit import api
from corpus_audit.assets.definitions import home_definitions
from corpus_audit.notifications.sending import notify_of
from corpus_audit.operations.arrivals import ContractWatcher, HubWatcher, InboxWatcher
from corpus_audit.operations.pruning import prune
from corpus_audit.resources.instance import open_instance
from corpus_audit.sources import hub as hub_client
from corpus_audit.store.keys import digest
from corpus_audit.store.outbox import Outbox

BAD, GOOD = {"a.csv": texts("p", "p")}, {"a.csv": texts("p", "q")}


def test_batches(work):
    columns = {"id": "id", "text": "text", "dialect": "d"}
    contract = work.contract({"a.csv": ""}, columns=columns, deliveries="batches")

    def batch(name, *rows):
        cells = [{"id": f"{name}{n}", "text": row[2:], "d": row[0]} for n, row in enumerate(rows)]
        return Audited(corpus_audit.audit(contract, source=work.write({"a.csv": cells}, name)))

    assert batch("one", "E first", "E second").verdict == "pass"
    second = batch("two", "E  first ", "G second", "E third")
    assert second.found("redelivered", "line", "value") == [(2, "one: a.csv, line 2")]
    assert "fail redelivered" in work.run("fix", contract, "--source", "two", "--out", "fixed").stdout
    assert batch("mended", "G second", "E third", "E fourth").verdict == "pass"
    assert "Mended: redelivered 1." in work.run("notice").stdout
    assert batch("one", "E first", "E second").verdict == "pass"

    copy = work.write({"a.csv": (work.folder / "one/a.csv").read_bytes()}, "copy")
    assert Audited(corpus_audit.audit(contract, source=copy)).figure("findings", "a", "redelivered") == 2

    assert "is rejected" in work.run("reject", "set", "one", "--reason", "Not ordered.").stdout
    prune(work.store, keep=1)
    assert batch("three", "E first", "E fourth").found("redelivered", "text") == ["fourth"]
    assert work.run("accept", "1").returncode == 0
    assert batch("four", "E second").status("redelivered", "a") == "fail"
    log = json.loads(work.run("history", "--json").stdout)
    assert [(row["first"], row["standing"]) for row in log[:4]] == [
        (1, "accepted"),
        (2, "rejected"),
        (3, "accepted"),
        (1, "accepted"),
    ]
    assert "accepted by the owner, pruned" in work.run("history").stdout


def batch(work, name, files, **settings):
    contract = work.contract({"a.csv": ""}, deliveries="batches", **settings)
    return work.audit_target(contract, source=work.write(files, name) if files else name)


ROWS = {"a.csv": texts("first", "second", d="EE", y="pq")}


@pytest.mark.parametrize(
    "typo", [{"columns": {"text": "txet"}}, {"columns": {"text": "text", "label": "yy"}}, {"columns": {"text": "y"}}]
)
def test_a_batch_that_was_audited_again_with_a_typo_still_counts(work, typo):
    batch(work, "one", ROWS)
    batch(work, "one", None, **typo)
    assert batch(work, "copy", ROWS).found("redelivered", "line") == [2, 3]


def test_a_batch_counts_after_its_dialect_is_mapped(work):
    batch(work, "one", ROWS)
    assert batch(work, "copy", ROWS, columns={"text": "text", "dialect": "d"}).found("redelivered", "line") == [2, 3]


def test_only_the_delivered_part_of_a_split_is_a_batch(work):
    work.write({"own.csv": texts("the owner's")}, "private")
    splits = {"a": [{"files": "a.csv"}, {"files": "own.csv", "source": "private"}]}
    batch(work, "one", ROWS, splits=splits)
    assert batch(work, "copy", ROWS, splits=splits).found("redelivered", "text") == ["first", "second"]


def test_a_batch_that_gains_a_card_is_not_held_against_itself(work):
    batch(work, "one", ROWS)
    for number in range(3):
        batch(work, f"later{number}", {"a.csv": texts(f"text {number}")})
    prune(work.store, keep=1)
    assert batch(work, "one", {"README.md": "---\nlicense: mit\n---\n"}).status("redelivered", "a") == "pass"
    assert batch(work, "one", {"a.csv": texts("first", "new")}).found("redelivered", "text") == ["first"]


def settled(work, contract):
    """Audit what the inbox holds, as its sensor does."""
    watcher = InboxWatcher()
    watcher.look(contract, work.store, 0)
    for candidate in watcher.look(contract, work.store, 10**6):
        work.audit_target("contract.yaml", source=candidate.source)
        notify_of(contract, work.store, work.store.history("set").deliveries()[-1], candidate.token)


def test_the_latest_delivery_stands_for_the_schedule_and_the_command_line(work, webhook):
    path = work.contract(BAD, watch={"inbox": "inbox", "schedule": "0 6 * * 1"}, notify=VENDOR_HOOK)
    work.audit_target(path)
    work.write(GOOD, "inbox/mended")
    settled(work, api.resolve(path, work.store))
    definitions = corpus_audit.build_definitions(path)

    def scheduled(instance):
        context = dg.build_schedule_context(instance=instance, repository_def=definitions.get_repository_def())
        return definitions.resolve_schedule_def("set_schedule").evaluate_tick(context).run_requests

    with open_instance(work.store) as instance:
        [request] = scheduled(instance)
        definitions.resolve_job_def("audit_set").execute_in_process(instance=instance, tags=request.tags)
        assert [title.partition(" [")[0] for title in webhook.titles()] == ["set: mended is accepted"]
        assert work.audit_target(path).verdict != "fail"
        work.write({"a.csv": "te"}, "inbox/mended")
        assert scheduled(instance) == []
    work.write({"a.csv": texts("new", "new")})
    assert work.audit_target(path).found("unique_text", "text") == ["new"]


def test_a_changed_contract_audits_the_standing_delivery_again(work, webhook):
    work.write({"a.csv": texts("p", "q", y="ab")}, "inbox/first")
    settings = {"columns": {"text": "text", "label": "y"}, "watch": {"inbox": "inbox"}, "notify": VENDOR_HOOK}

    def due(labels, **more):
        contract = api.resolve(work.contract(GOOD, labels=labels, **settings, **more), work.store)
        settled(work, contract)
        candidates = ContractWatcher().look(contract, work.store, 0)
        for candidate in candidates:
            work.audit_target("contract.yaml", source=candidate.source)
            notify_of(contract, work.store, work.store.history("set").deliveries()[-1], candidate.token)
        return len(candidates)

    assert [due(["a"]), due(["a"], notes=["A remark."]), due(["a", "b"]), due(["a", "b"])] == [0, 0, 1, 0]
    assert [due(["a"]), due(["a", "b"])] == [1, 1]
    assert ["accepted" in title for title in webhook.titles()] == [False, True, False, True]


def test_a_new_waiver_audits_the_standing_delivery_again(work, webhook):
    audit = work.audit(BAD, waivers="waivers.csv", notify=VENDOR_HOOK)
    contract = audit.result.contract
    notify_of(contract, work.store, work.store.history("set").deliveries()[-1])
    assert ContractWatcher().look(contract, work.store, 0) == []
    work.write({"waivers.csv": [{"finding": audit.found("unique_text", "finding")[0], "reason": "A quotation."}]}, ".")
    assert [candidate.name for candidate in ContractWatcher().look(contract, work.store, 0)] == ["data"]


def test_an_archive_that_cannot_be_read_is_answered(work, webhook):
    work.write({"first.rar": b"Rar!\x1a\x07\x01\x00"}, "inbox")
    settled(work, api.resolve(work.contract(GOOD, watch={"inbox": "inbox"}, notify=VENDOR_HOOK), work.store))
    assert ".rar archive, which cannot be read" in webhook.posts[0]["message"]


def test_prune_clears_the_predictions_of_models_that_are_no_longer_used(work):
    model = work.write({"config.json": '{"id2label": {"0": "p", "1": "q"}}'}, "model")
    work.audit(ROWS, only="readable", columns={"text": "text", "label": "y"}, classifiers={"m": {"model": str(model)}})
    pin = work.store.pins.get(work.store.history("set").last_pin(time.time()))
    used, unused = (work.store.predictions / digest(commit) for commit in (pin.models["m"].commit, "another"))
    for folder in (used, unused):
        folder.mkdir(parents=True)
    prune(work.store, keep=1)
    assert list(work.store.predictions.iterdir()) == [used]


def test_only_listed_contracts_get_sensors_and_a_bad_schedule_hides_no_other(work):
    work.audit(GOOD, only="readable", name="stored", watch={"inbox": "in"})
    base = "source: hf://datasets/o/n\nsplits: {a: a.csv}\ncolumns: {text: t}\n"
    contracts = {
        "on.yaml": base + "name: asks\nwatch: {schedule: '0 6 * * 1', inbox: in}\nnotify: {url: x, audience: owner}",
        "off.yaml": base + "name: silent",
        "bad.yaml": base + "name: bad\nwatch: {schedule: '0 25 * * 1'}",
    }
    work.write(contracts, "contracts")
    definitions = home_definitions()
    dg.Definitions.validate_loadable(definitions)
    automated = [each for each in [*definitions.sensors, *definitions.schedules] if "broken" not in each.name]
    assert {each.name: each.default_status.name for each in automated} == {
        "asks_commits": "RUNNING",
        "asks_contract": "RUNNING",
        "asks_inbox": "RUNNING",
        "asks_outbox": "RUNNING",
        "asks_schedule": "RUNNING",
        "silent_commits": "STOPPED",
    }
    assert any("no valid cron line" in spec.description for spec in definitions.resolve_all_asset_specs())


def test_a_run_with_no_verdict_is_retried_three_times_and_then_the_owner_is_told(work, webhook):
    work.write(GOOD, "inbox/first")
    settings = {"watch": {"inbox": "inbox", "every": "1s"}, "rules": {"broken": "select nothing from rows"}}
    definitions = corpus_audit.build_definitions(work.contract(GOOD, notify=OWNER_HOOK, **settings))
    runs, cursor, outbox = 0, None, Outbox(work.store.history("set"))
    with open_instance(work.store) as instance:
        while len(outbox.dispatches()) < 2:
            context = dg.build_sensor_context(instance=instance, cursor=cursor, definitions=definitions)
            tick = definitions.resolve_sensor_def("set_inbox").evaluate_tick(context)
            cursor = tick.cursor
            for request in tick.run_requests:
                runs += 1
                job = definitions.resolve_job_def("audit_set")
                job.execute_in_process(instance=instance, tags=request.tags, raise_on_error=False)
            assert runs <= 3
            time.sleep(0.2)
    assert runs == 3
    assert "3 runs on first ended without a verdict" in outbox.dispatches()[1].notice.body


def test_the_inbox_takes_what_has_settled(work):
    contract = api.resolve(work.contract(GOOD, watch={"inbox": "inbox"}), work.store)
    inbox = work.write({"whole/a.csv": "x", "half/b.csv": "x", "late.zip.part": "x", ".DS_Store": "x"}, "inbox")
    (inbox / "link").symlink_to(work.folder / "data")
    watcher = InboxWatcher()

    def ready(now):
        return [candidate.name for candidate in watcher.look(contract, work.store, now)]

    assert (ready(0), ready(119), ready(120)) == ([], [], ["whole"])
    work.write({"whole/a.csv": "xy"}, "inbox")
    assert (ready(130), ready(250), ready(1800)) == ([], ["whole"], ["half", "whole"])


def test_each_head_is_queued_once_and_an_outage_is_told_once(work, monkeypatch):
    contract = api.resolve(work.contract(GOOD, source="hf://datasets/o/n", notify=OWNER_HOOK), work.store)
    watcher, clock = HubWatcher(), iter(range(600, 10**6, 600))

    def poll(head):
        def current_commit(*_):
            if not head:
                raise corpus_audit.AuditError("It could not be reached.")
            return head

        monkeypatch.setattr(hub_client, "current_commit", current_commit)
        return watcher.look(contract, work.store, next(clock))

    assert [candidate.name for candidate in [poll(head) for head in "aabba"][-1]] == ["a", "b", "a"]
    for _ in range(3):
        work.store.history("set").note_arrival(poll("a")[0].token)
    assert [poll(head) for head in ["a", None, None, None, None]] == [[]] * 5
    [dispatch] = Outbox(work.store.history("set")).dispatches()
    assert dispatch.notice.title == "set: the source is unreachable"


def test_prune_keeps_diff_and_an_unchanged_audit_and_waits_for_runs(work):
    keys = [work.audit({"a.csv": texts("p", text)}).result.key for text in "abcd"]
    assert "Would delete 2 audits" in work.run("prune", "--keep", "1", "--dry-run").stdout
    with work.store.workers.working("run"), pytest.raises(corpus_audit.AuditError, match="An audit is running"):
        prune(work.store, keep=1)
    assert prune(work.store, keep=1).audits == 2
    assert {path.name for path in work.store.audits.root.iterdir()} == set(keys[2:])
    assert len(list(work.store.splits.root.iterdir())) == 2
    assert json.loads(work.run("diff", "--json").stdout)["rows"]["added"] == 1
    results = set(work.store.results.root.iterdir())
    assert work.audit({"a.csv": texts("p", "d")}).result.key == keys[-1]
    assert set(work.store.results.root.iterdir()) == results


def test_the_report_asset_plots_the_history_and_no_run_mixes_two_contracts(work):
    job = corpus_audit.build_definitions(work.contract(BAD)).resolve_job_def("audit_set")
    with open_instance(work.store) as instance:
        run = job.execute_in_process(instance=instance)
        shown = run.get_asset_materialization_events()[-1].materialization.metadata
        assert [shown[name].value for name in ("delivery", "rows audited", "findings: unique_text")] == [1, 2, 1]
        changed = corpus_audit.build_definitions(work.contract(BAD, notes=["new"])).resolve_job_def("audit_set")
        rest = changed.execute_in_process(
            instance=instance,
            tags={key: tag for key, tag in instance.get_run_by_id(run.run_id).tags.items() if "corpus-audit" in key},
            asset_selection=[dg.AssetKey(["set", "report"])],
            raise_on_error=False,
        )
    assert "contract changed during the run" in rest.get_step_failure_events()[0].step_failure_data.error.message
