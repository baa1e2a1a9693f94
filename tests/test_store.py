"""An answer is reused only when nothing that it rests on has changed, whatever happens to a run."""

import hashlib
import json
import os
import resource
import subprocess
import time

import pytest
from support.deliveries import COMMAND, Audited, texts

import corpus_audit
from corpus_audit.checks.overlap import leakage
from corpus_audit.errors import AuditError
from corpus_audit.operations.pruning import prune
from corpus_audit.readers import splits
from corpus_audit.resources.instance import open_instance
from corpus_audit.sources import hashing
from corpus_audit.store.home import FORMAT_FILE, Store

FILES = {"train.csv": texts("aa", "bb", y="pq"), "test.csv": texts("cc", y="p")}
COLUMNS = {"text": "text", "label": "y"}


def folders(shelf):
    return {path.name: path.stat().st_mtime_ns for path in shelf.root.iterdir() if path.is_dir()}


def large(work):
    work.write({"train.csv": "text\n" + "".join(f"text {n % 250_000}\n" for n in range(300_000))})
    return work.contract({"test.csv": texts("text 7", "new")}, splits={"train": "train.csv", "test": "test.csv"})


def figures(printed):
    return {(f["name"], f["split"]): f["value"] for f in json.loads(printed)["figures"] if not f["slice"]}


def test_only_what_changed_is_done_again(work):
    first = work.audit(FILES)
    stored = folders(work.store.splits), folders(work.store.results)
    assert work.audit(FILES).result.key == first.result.key
    assert (folders(work.store.splits), folders(work.store.results)) == stored
    assert len(work.store.history("set").deliveries()) == 1

    path = work.folder / "data/test.csv"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"cc", b"aa"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Audited(corpus_audit.audit("contract.yaml")).figure("leakage.exact", "test") == 1
    assert len(folders(work.store.splits).items() - stored[0].items()) == 1

    work.audit(FILES)
    work.audit(FILES, only="leakage")
    log = work.store.history("set").deliveries()
    assert [(entry.sequence, entry.findings["leakage"]) for entry in log] == [(1, 0), (2, 1), (3, 0)]


def test_a_changed_contract_is_not_answered_from_an_old_audit(work):
    assert work.audit(FILES, columns=COLUMNS, labels=["p", "q"]).verdict == "pass"
    assert work.audit(FILES, columns=COLUMNS, labels=["p"]).verdict == "fail"
    assert work.audit(FILES, columns=COLUMNS, labels=["p"], checks={"labels": {"severity": "warn"}}).verdict == "warn"
    assert work.audit(FILES, columns={"text": "y"}).found("leakage", "split") == ["test"]
    reordered = {"test": "test.csv", "train": "train.csv"}
    assert work.audit(FILES, columns={"text": "y"}, splits=reordered).found("leakage", "split") == ["train"]


def test_a_crash_is_an_error_that_is_not_reused(work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(leakage, "leak_key", lambda *_: 1 / 0)
        crashed = work.audit(FILES, only="leakage")
    assert (crashed.verdict, crashed.flagged()) == ("error", {("leakage", "test"): "error"})
    assert work.audit(FILES, only="leakage").verdict == "pass"


def test_a_file_that_changes_while_it_is_read_is_an_error(work, monkeypatch):
    read = splits.read_batches

    def read_and_change(requests):
        yield from read(requests)
        requests[0].path.write_text("text\nchanged\n")

    monkeypatch.setattr(splits, "read_batches", read_and_change)
    audit = work.audit({"a.csv": texts("a")})
    assert (audit.verdict, audit.status("unique_text", "a")) == ("error", "error")
    assert "changed while it was being read" in audit.result.problems[0]
    assert not list(work.store.splits.root.glob("*/record.json"))


@pytest.mark.system
def test_runs_killed_at_each_stage_leave_a_sound_store(work):
    contract, home = large(work), work.store.home
    for sign in ("dagster/history/*.db", "scratch/*/rows-*", "results/*/record.json"):
        with subprocess.Popen([COMMAND, "run", contract], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not next(home.glob(sign), None):
                time.sleep(0.002)
            process.kill()
    assert work.store.history("set").deliveries() == []
    with (work.store.history("set").folder / "log.jsonl").open("a") as log:
        log.write('{"sequence": 1, "ti')
    found = figures(work.run("run", contract, "--json").stdout)
    assert (found["rows", "train"], found["duplicates.folded", "train"], found["leakage.exact", "test"]) == (
        300_000,
        50_000,
        1,
    )
    assert [delivery.sequence for delivery in work.store.history("set").deliveries()] == [1]


@pytest.mark.system
def test_runs_at_once_on_one_home_do_not_mix(work):
    contract = large(work)
    other = work.write({"train.csv": texts("x"), "test.csv": texts("x", "x", "y")}, "other")
    commands = [[COMMAND, "run", contract, "--json", *more] for more in ([], [], ["--source", other])]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    printed = [process.communicate(timeout=180)[0] for process in processes]
    assert [figures(audit)["leakage.exact", "test"] for audit in printed] == [1, 1, 2]
    assert printed[0] == printed[1] == work.run("run", contract, "--json").stdout
    log = work.store.history("set").deliveries()
    assert [delivery.sequence for delivery in log] == list(range(1, len(log) + 1))


def test_a_folder_with_other_files_is_no_store_and_a_new_one_is_private(work):
    folder = work.write({"results/thesis.txt": "mine"}, "mine")
    with pytest.raises(AuditError, match="neither empty nor a store: it holds 'results'"):
        Store(folder)
    assert [path.name for path in folder.rglob("*")] == ["results", "thesis.txt"]
    (work.folder / "empty").mkdir(mode=0o755)
    assert [Store(work.folder / name).home.stat().st_mode & 0o777 for name in ("empty", "new/store")] == [0o700, 0o700]


def test_only_the_stores_own_files_are_ever_deleted(work):
    work.audit(FILES, only="readable")
    names = [f"{folder}/mine/notes.txt" for folder in ("scratch", "results", "splits", "audits", "hashes", "unpacked")]
    home = work.write(dict.fromkeys(names, "mine"), work.store.home)
    for name in names:
        os.utime((home / name).parent, (0, 0))
    work.store.scratch.sweep()
    prune(work.store, keep=1)
    assert [name for name in names if not (home / name).exists()] == []


def test_a_store_with_no_room_says_so(work):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = [COMMAND, "run", work.contract(FILES)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: The store at {work.store.home} cannot be written to.")


def test_a_reader_that_leaves_early_changes_no_exit_status(work):
    with subprocess.Popen([COMMAND, "run", work.contract(FILES)], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_a_journal_sees_what_another_process_adds(work):
    one, other = (Store().history("set") for _ in range(2))
    for history, token in ((one, "a"), (other, "b"), (one, "c")):
        history.note_arrival(token)
    assert one.arrivals() == other.arrivals() == ["a", "b", "c"]


def test_a_store_of_a_later_format_is_left_alone(work):
    (work.store.home / FORMAT_FILE).write_text("2\n")
    with pytest.raises(AuditError, match="has format 2"):
        work.audit(FILES)


def test_telemetry_is_off_and_a_home_that_would_turn_it_on_is_refused(work, monkeypatch):
    with open_instance(work.store) as instance:
        assert not instance.telemetry_enabled
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"
    monkeypatch.setenv("CORPUS_AUDIT_HOME", str(work.folder / "[1]"))
    with pytest.raises(AuditError, match="Set CORPUS_AUDIT_HOME"):
        work.audit(FILES)


def test_an_unchanged_file_is_not_hashed_again_and_a_rewritten_one_is(work, monkeypatch):
    monkeypatch.setattr(hashing, "_COARSEST_TICK_S", -1)
    path = work.write({"a.csv": "a" * 300_000}) / "a.csv"
    first, times = hashing.pin_file(path, "a.csv", work.store), path.stat()
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert hashing.pin_file(path, "a.csv", work.store) == first
    time.sleep(0.02)
    path.write_text("b" * 300_000)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert hashing.pin_file(path, "a.csv", work.store).sha256 == hashlib.sha256(b"b" * 300_000).hexdigest()
