import hashlib
import json

import pytest
from support.deliveries import texts
from support.hub import TOKEN
from support.ui import free_port

CARD = """---
license: cc-by-nc-4.0
configs:
- config_name: gulf
  data_files: [{split: train, path: gulf/*.csv}]
- config_name: egypt
  default: true
  data_files: [{split: train, path: egypt/a-*}, {split: test, path: egypt/b.jsonl}]
dataset_info:
- config_name: egypt
  features:
  - {name: text, dtype: string}
  - {name: label, dtype: {class_label: {names: {'0': neg, '1': pos}}}}
  splits: [{name: train, num_examples: 3}, {name: test, num_examples: 1}]
---
"""
FILES = {
    "README.md": CARD,
    "loader.py": "raise SystemExit('a loading script was run')",
    "gulf/a.csv": texts("gulf one", "gulf two"),
    "egypt/a-1.parquet": texts("one a", "two b", label=[0, 1]),
    "egypt/a-2.parquet": texts("three c", label=[-1]),
    "egypt/b.jsonl": texts("four d", label=[-1]),
}


def audited(work, *arguments):
    done = work.run("run", *arguments, "--json")
    audit = json.loads(done.stdout)
    statuses = {(check["name"], check["split"]): check["status"] for check in audit["checks"]}
    return audit, statuses, done.stderr


def test_two_commits_configs_and_a_paged_list(work, hub):
    first = hub.commit("o/n", FILES)
    audit, statuses, printed = audited(work, f"{hub.url}/datasets/o/n")
    assert (audit["revision"], audit["verdict"]) == (first, "warn")
    assert [key for key, status in statuses.items() if status not in ("pass", "skipped")] == [("values", "train")]
    assert {statuses["labels", "test"], statuses["floors", "train"], statuses["floors", "test"]} == {"skipped"}
    assert {f["slice"]: f["value"] for f in audit["figures"] if f["name"] == "label_rows"} == {"neg": 1, "pos": 1}
    assert "also has 'gulf'" in printed
    assert audit["files"][0]["sha256"] == hashlib.sha256(hub.commits[first]["egypt/a-1.parquet"]).hexdigest()
    downloads = [path for method, path in hub.requests if method == "GET" and "/resolve/" in path]
    assert len(downloads) == 4
    assert all(first in path for path in downloads)

    second = hub.commit("o/n", FILES | {"egypt/b.jsonl": texts("one a", "five", label=[0, 7])})
    audit, statuses, _ = audited(work, "hf://datasets/o/n")
    assert audit["revision"] == second
    assert {key[0] for key, status in statuses.items() if status == "fail"} == {"leakage", "card", "labels"}

    hub.requests.clear()
    assert audited(work, f"hf://datasets/o/n@{first}")[0]["verdict"] == "warn"
    assert hub.requests == []
    assert audited(work, "hf://datasets/o/n", "--config", "gulf", "--only", "readable")[0]["splits"][0]["rows"] == 2


def test_a_gated_test_set_from_a_second_repo(work, hub, monkeypatch):
    hub.commit("o/n", {"train.csv": texts("a", "b")})
    hub.commit("o/hidden", {"test.csv": texts("b")})
    hub.gated.add("o/hidden")
    splits = {"train": "train.csv", "test": {"files": "test.csv", "source": "hf://datasets/o/hidden"}}
    contract = work.contract({}, source="hf://datasets/o/n", splits=splits)
    refused = work.run("run", contract, "--only", "readable")
    assert refused.returncode == 2
    assert "o/hidden is gated" in refused.stderr
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    audit, statuses, _ = audited(work, contract, "--only", "leakage,licence")
    assert (statuses["leakage", "test"], statuses["licence", None]) == ("fail", "warn")
    assert [split["private"] for split in audit["splits"]] == [False, True]


def test_a_passing_fault_is_retried(work, hub):
    hub.commit("o/n", {"train.csv": texts("a")})
    hub.refusals = [(429, {"Retry-After": "1"}), (503, {})]
    assert work.run("init", "hf://datasets/o/n").returncode == 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("missing", "does not exist, or it is private"),
        ("private", "does not exist, or it is private"),
        ("revision", "no such revision"),
        ("limited", "rate limit (429). Try again in 280 seconds"),
        ("stalled", "the download stalled"),
        ("offline", "could not be reached"),
    ],
)
def test_each_fault_has_its_own_message(work, hub, monkeypatch, fault, message):
    hub.commit("o/n", {"train.csv": texts("a")})
    monkeypatch.setenv("CORPUS_AUDIT_HUB_TIMEOUT", "1")
    hub.stalls = fault == "stalled"
    if fault == "private":
        hub.private.add("o/n")
    if fault == "limited":
        hub.refusals = [(429, {"RateLimit": '"api";r=0;t=280'})]
    if fault == "offline":
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    done = work.run("run", "hf://datasets/o/" + {"missing": "x", "revision": "n@v9"}.get(fault, "n"))
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert message in done.stderr


def test_a_mirror_is_reached_under_a_time_limit_of_years(work, hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    hub.refusals = [(404, {"X-Error-Code": "RepoNotFound"})] * 3
    work.run("run", work.contract({"a.csv": texts("one")}, embeddings={"model": "o/m"}), "--only", "readable")
    assert ("HEAD", "/o/m/resolve/main/config.json") in hub.requests
