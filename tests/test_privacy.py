"""Private text and personal data reach no one but the owner.

Every cell of the private data holds a marker. Each test provokes findings or errors, and then searches every byte that
is passed on: the files for others, the notice to a vendor, and what a command prints when it is not at a terminal.
"""

import json
import os
import pty
import subprocess

import pytest
from support.deliveries import COMMAND, texts
from support.reports import all_text, reports, sheet

from corpus_audit.notifications.wording import wording
from corpus_audit.report.sharing import without_secrets

MARK = "zqxmark"
OWNERS_FILES = {"report.html", "findings.csv", "audit.json", "changes.json"}
PRIVATE = {"files": "hidden.jsonl", "source": "own"}
SHARED = f"this sentence of the private {MARK} split was delivered by the vendor too"


def passed_on(work, audit):
    """All that others may read of an audit, by where it goes."""
    files = reports(audit, f"out-{audit.result.key}")
    contents = {name: all_text(path) for name, path in files.items() if name not in OWNERS_FILES}
    for entry in work.store.history("set").deliveries()[-1:]:
        contents["notice"] = str(wording(work.store, "set", entry, "vendor"))
    return contents | {"log": without_secrets(audit.result.report).model_dump_json()}


def leaks(contents, *secrets):
    """Each place that holds a secret, with the words around it."""
    found = {}
    for name, content in contents.items():
        for secret in secrets or (MARK,):
            if (at := content.lower().find(secret.lower())) >= 0:
                found[name] = content[max(at - 150, 0) : at + 50]
    return found


def marked(value):
    """A cell, or each text inside it, with the marker."""
    if isinstance(value, dict):
        return {key: each if key in ("role", "start", "end") else marked(each) for key, each in value.items()}
    if isinstance(value, list):
        return [marked(each) for each in value]
    return f"{value} {MARK}" if isinstance(value, str) else value


def classified_rows():
    """Rows that repeat, conflict, are damaged or junk, and hold personal data."""
    faulty = ["repeated", "repeated", "Repeated!", "broken \ufffd", "As an AI language model, I cannot", "<p>x</p>"]
    faulty += ["call +20 100 123 4567", "این یک جمله فارسی است که اینجا نیست", "", "كلام كلام كلام كلام كلام كلام كلام"]
    sound = [f"الجملة رقم {n} التي يجب أن تكون هنا" for n in range(30)]
    return [
        {"id": f"i{n // 2}", "text": text, "y": ("a", "b", "A")[n % 3], "d": f"EG{n % 2}", "g": f"g{n // 4}"}
        | {"target": text if n % 5 else "12 short", "extra_label": "ab"[n % 2]}
        for n, text in enumerate(faulty + sound)
    ]


def turns(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


SPAN = {"start": 1, "end": 3, "text": "one", "category": "Accuracy", "severity": "major"}
ONLY_A = {"column": "y", "value_set": ["a"]}
DATA_SETS = {
    "classes": (
        classified_rows(),
        {
            "columns": {"id": "id", "text": "text", "label": "y", "dialect": "d", "group": "g"},
            "labels": ["a", "b"],
            "dialects": {"EG0": 100},
            "classifiers": {"probe": {"model": "char-ngram"}},
            "rules": {"mine": "select *, text as reason from rows", "cast": "from rows where text::int > 0"},
            "expectations": {"set": {"type": "expect_column_values_to_be_in_set", "kwargs": ONLY_A}},
        },
    ),
    "unlisted classes": (classified_rows(), {"columns": {"text": "text", "label": "y", "dialect": "d"}}),
    "translations": (
        classified_rows(),
        {"columns": {"text": "text", "reference": "target", "dialect": "d"}, "languages": {"text": "ar"}},
    ),
    "ratings": (
        [
            {"id": str(n // 2), "text": "one two", "out": "one two", "sys": "s", "r": f"r{n % 2}", "spans": [SPAN]}
            for n in range(8)
        ],
        {
            "columns": {"id": "id", "text": "text", "output": "out", "system": "sys", "rater": "r"},
            "spans": {"column": "spans", "taxonomy": "mqm"},
        },
    ),
    "tags": (
        [{"text": "x", "tokens": ["a", "b"], "tags": tags} for tags in (["I-PER", "O"], ["B-LOC"], ["B-PER", "I-LOC"])],
        {"columns": {"text": "text", "tokens": "tokens", "tags": "tags"}, "tags": ["PER"]},
    ),
    "choices": (
        [{"text": f"q{n}", "options": ["x", "x" if n else "y"], "key": "C" if n % 2 else "A"} for n in range(4)],
        {"columns": {"text": "text", "choices": "options", "label": "key"}},
    ),
    "preferences": (
        [{"text": "q", "good": good, "bad": bad} for good, bad in ("xx", "xy", "yx")],
        {"columns": {"text": "text", "chosen": "good", "rejected": "bad"}},
    ),
    "chats": (
        [{"text": turns(("user", "q"), ("user", "again"))}, {"text": turns(("user", "q"), ("assistant", "a"))}],
        {"columns": {"text": "text"}},
    ),
    "votes": (
        [{"text": f"t{n}", "y": "a", "votes": ["b", "b", "ab"[n % 2]]} for n in range(6)],
        {"columns": {"text": "text", "label": "y", "votes": "votes"}},
    ),
    "raters": (
        [
            {"id": str(n), "text": f"t{n}", "r": f"r{rater}", "y": "ab"[n % 2] if rater else "a"}
            for n in range(40)
            for rater in range(4)
        ],
        {"columns": {"id": "id", "text": "text", "label": "y", "rater": "r"}},
    ),
}


@pytest.mark.parametrize("comes_first", [False, True], ids=["private last", "private first"])
@pytest.mark.parametrize("kind", DATA_SETS)
def test_no_check_passes_on_a_private_cell(work, kind, comes_first):
    rows, settings = DATA_SETS[kind]
    work.write({"hidden.jsonl": [marked(row) | {f"column {MARK}": MARK} for row in rows]}, "own")
    splits = [("train", "train.jsonl"), ("gold", PRIVATE)]
    audit = work.audit({"train.jsonl": rows}, splits=dict(splits[::-1] if comes_first else splits), **settings)
    assert [split.rows for split in audit.result.report.splits] == [len(rows)] * 2
    assert MARK in all_text(reports(audit)["report.html"])
    assert leaks(passed_on(work, audit), MARK, "hidden.jsonl, line") == {}


@pytest.mark.parametrize(
    ("name", "content", "part"),
    [
        ("no_header.csv", f"first {MARK},label {MARK}\nsecond {MARK},label {MARK}\n", {}),
        ("no_header.tsv", f"first {MARK}\tlabel {MARK}\n", {}),
        ("cut.jsonl", f'{{"text": "{MARK}", "y": "{MARK}"}}\n{{"text": "{MARK}\n', {}),
        ("ragged.csv", f"text,y\n{MARK},{MARK}\n{MARK},{MARK},{MARK}\n", {}),
        ("uneven.json", json.dumps({MARK: [1], "text": [MARK, MARK]}), {}),
        ("sheets.xlsx", [{"text": MARK, "y": MARK}], {"sheet": "other"}),
        ("latin.csv", f"text,y\n{MARK} \xe9,{MARK}\n".encode("cp1252"), {}),
    ],
)
@pytest.mark.parametrize("whose", [{"source": "own"}, {"private": True}], ids=["the owner's", "delivered"])
def test_no_error_in_reading_passes_on_a_private_cell(work, name, content, part, whose):
    work.write({name: content}, whose.get("source", "data"))
    splits = {"train": "train.csv", "gold": {"files": name} | part | whose}
    audit = work.audit({"train.csv": texts("a", y="x")}, splits=splits, columns={"text": "text", "label": "y"})
    assert audit.status("readable", "gold") in ("fail", "error")
    assert leaks(passed_on(work, audit), MARK) == {}


def test_a_vendors_copy_of_a_private_text_is_withheld_from_other_findings_too(work):
    work.write({"hidden.jsonl": texts(SHARED)}, "own")
    files = {"train.csv": texts(SHARED, SHARED, "twice", "twice")}
    contents = passed_on(work, work.audit(files, splits={"train": "train.csv", "gold": PRIVATE}))
    assert leaks(contents, MARK, str(work.folder)).keys() == {"log"}
    assert leaks(contents, MARK) == {}
    assert "twice" in contents["findings.xlsx"]
    assert "Only counted, because they touch a private split: 1 finding." in contents["findings.xlsx"]


def test_a_private_benchmarks_item_is_withheld(work):
    work.write({"items.jsonl": texts(SHARED)}, "own")
    benchmarks = {"exam": {"source": "own", "files": "items.jsonl", "text": "text"}}
    audit = work.audit({"train.csv": texts(*[f"Read this: {SHARED}. Done."] * 2)}, benchmarks=benchmarks)
    assert audit.status("contamination", "train") == audit.status("unique_text", "train") == "fail"
    assert leaks(passed_on(work, audit)) == {}


def test_personal_data_is_masked_in_the_findings_of_every_check(work):
    text = "كلمني على ٠١٠٠١٢٣٤٥٦٧ أو someone@example.org"
    spans = [{"start": 0, "end": 2, "text": "١٢٣٤٥"}]
    rows = texts(text, text, y=["someone@example.org", "b"], spans=[spans, spans])
    settings = {"columns": {"text": "text", "label": "y"}, "labels": ["b"], "spans": {"column": "spans"}}
    audit = work.audit({"a.jsonl": rows}, **settings)
    assert leaks(passed_on(work, audit), "١٢٣٤٥", "someone@") == {}
    [row] = sheet(reports(audit)["findings.xlsx"], "unique_text")
    assert row["text"] == row["its text"] == "كلمني على [PHONE] أو [EMAIL]"
    assert text in all_text(reports(audit)["findings.csv"])


@pytest.fixture
def private_contract(work):
    rows = texts(*marked(["one", "one", "two"]), id=marked(["1", "2", "3"]), y=marked(["a", "b", "a"]))
    work.write({"hidden.jsonl": rows, "guesses.csv": [{"id": row["id"], "y": "a"} for row in rows[:2]]}, "own")
    settings = {"columns": {"id": "id", "text": "text", "label": "y"}, "labels": ["a"]}
    files = {"train.csv": texts("three", "three", id="45", y="aa")}
    return work.contract(files, splits={"train": "train.csv", "gold": PRIVATE}, **settings)


def test_no_command_prints_a_private_cell_into_a_log(work, private_contract):
    work.audit_target(private_contract)
    work.write({"hidden.jsonl": texts(*marked(["one", "one", "new"]), id=marked(["1", "2", "4"]), y=[MARK] * 3)}, "own")
    work.write({"train.csv": texts("three", "three", "four", id="456", y="aaa")})
    commands = [
        ("run", private_contract),
        ("run", private_contract, "--json"),
        ("diff",),
        ("diff", "--json"),
        ("history", "--json"),
        ("fix", private_contract, "--out", "mended", "--drop-duplicates"),
        ("score", private_contract, "own/guesses.csv", "--split", "gold"),
    ]
    done = [work.run(*command) for command in commands]
    assert [each.returncode for each in done] == [1, 1, 0, 0, 0, 1, 2]
    printed = {str(command): each.stdout + each.stderr for command, each in zip(commands, done, strict=True)}
    copied = {path.name: all_text(path) for path in (work.folder / "mended").iterdir()}
    assert leaks(printed | copied) == {}
    assert "“three”" in done[0].stdout


@pytest.mark.parametrize(("ci", "is_shown"), [("", True), ("true", False)])
def test_the_owners_terminal_shows_private_rows_but_that_of_a_ci_job_does_not(work, private_contract, ci, is_shown):
    reader, terminal = pty.openpty()
    command = [COMMAND, "run", private_contract, "--only", "labels"]
    subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, env=os.environ | {"CI": ci}, timeout=180)
    shown = os.read(reader, 100_000).decode()
    os.close(reader)
    os.close(terminal)
    assert "FAIL" in shown
    assert (MARK in shown) == is_shown
