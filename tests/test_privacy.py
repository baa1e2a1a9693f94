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
from support.marked_data import DATA_SETS, MARK, PROBE, marked
from support.reports import all_text, reports, sheet

from corpus_audit.notifications.wording import wording
from corpus_audit.report.sharing import without_secrets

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


@pytest.mark.parametrize("kind", DATA_SETS)
def test_no_check_passes_on_a_private_cell(work, kind):
    rows, settings, provoked = DATA_SETS[kind]
    work.write({"hidden.jsonl": [marked(row) | {f"column {MARK}": MARK} for row in rows]}, "own")
    splits = {"first": PRIVATE, "train": "train.jsonl", "last": PRIVATE}
    audit = work.audit({"train.jsonl": rows}, splits=splits, **settings)
    assert set(provoked.split()) <= {each.name for each in audit.checks.values() if each.count and each.reads_private}
    assert MARK in all_text(reports(audit)["report.html"])
    assert leaks(passed_on(work, audit), MARK, "hidden.jsonl, line") == {}


def test_a_model_does_not_suggest_a_private_label_or_tag_to_the_vendor(work):
    def rows(words, label, count):
        return texts(*(f"{words} {n} {words}" for n in range(count)), y=[label] * count, d=[label] * count)

    work.write({"hidden.jsonl": rows("واش كاين شي حاجة مزيانة بزاف دابا", MARK, 120)}, "own")
    delivered = rows("ايه ده انت عايز تروح فين دلوقتي", "EGY", 120) + rows(
        "شي حاجة مزيانة بزاف واش كاين دابا", "EGY", 2
    )
    settings = {"columns": {"text": "text", "label": "y", "dialect": "d"}, "classifiers": PROBE}
    audit = work.audit(
        {"a.csv": delivered}, "label_errors,dialect_errors", splits={"gold": PRIVATE, "a": "a.csv"}, **settings
    )
    assert MARK in audit.found("label_errors", "suggestion")
    assert leaks(passed_on(work, audit)) == {}


def test_a_line_that_may_belong_to_a_private_split_of_a_shared_file_is_withheld(work):
    content = f"part,text\ntrain,open\ngold,{MARK}\ngold,{MARK},ragged\n{MARK},{MARK}\n"
    splits = {
        name: {"files": "all.csv", "where": {"part": name}, "private": name == "gold"} for name in ("train", "gold")
    }
    audit = work.audit({"all.csv": content}, splits=splits)
    assert audit.status("readable", "train") == audit.status("stray_rows") == "fail"
    assert leaks(passed_on(work, audit)) == {}


def test_the_files_of_the_owners_source_are_not_named(work):
    work.write({f"{MARK}.csv": texts("a")}, "own")
    audit = work.audit({"train.csv": texts("a")}, splits={"train": "train.csv", "gold": PRIVATE})
    assert MARK in audit.result.problems[0]
    assert leaks({name: content for name, content in passed_on(work, audit).items() if name != "log"}) == {}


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
    assert leaks(contents, str(work.folder)).keys() == {"log"}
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


@pytest.mark.parametrize("personal", ["+20 100 123 4567", "0100123.someone@example.org"])
def test_an_example_is_not_cut_in_the_middle_of_personal_data(work, personal):
    start = "word " * 97
    text = f"{start}{personal} and more"
    audit = work.audit({"a.jsonl": texts(text, text)}, only=["unique_text"])
    [check] = [check for check in without_secrets(audit.result.report).checks if check.examples]
    assert check.examples[0].text == f"{start}…"


def test_the_workbook_masks_both_sides_of_a_translation(work):
    rows = texts("Write to someone@example.org", target=["As an AI language model, I cannot: someone@example.org"])
    audit = work.audit({"a.csv": rows}, "junk_text", columns={"text": "text", "reference": "target"})
    [row] = sheet(reports(audit)["findings.xlsx"], "junk_text")
    assert (row["text"], row["reference"]) == ("Write to [EMAIL]", "As an AI language model, I cannot: [EMAIL]")


def test_a_number_that_a_translation_changes_is_masked_if_it_is_part_of_personal_data(work):
    pairs = [(f"We will call you {'again ' * n}soon", f"سوف نتصل بك {'مرة ' * n}قريبا") for n in range(30)]
    pairs.append(("My national id is 1087654321 now", "الرقم الذي عندي هو 555 الآن يا صديقي"))
    rows = [{"text": text, "target": target} for text, target in pairs]
    audit = work.audit({"a.csv": rows}, "translation", columns={"text": "text", "reference": "target"})
    assert audit.found("translation", "reason") == ["the reference changes a number"]
    assert leaks(passed_on(work, audit), "1087654321") == {}


@pytest.fixture
def private_contract(work):
    rows = texts(*marked(["one", "one", "two"]), id=marked(["1", "2", "3"]), y=marked(["a", "b", "a"]))
    work.write({"hidden.jsonl": rows, "guesses.csv": [{"id": row["id"], "y": "a"} for row in rows[:2]]}, "own")
    settings = {"columns": {"id": "id", "text": "text", "label": "y"}, "labels": ["a"], "waivers": "waivers.csv"}
    files = {"train.csv": texts("three", "three", id="45", y="aa")}
    return work.contract(files, splits={"train": "train.csv", "gold": PRIVATE}, **settings)


@pytest.mark.system
def test_no_command_prints_a_private_cell_into_a_log(work, private_contract):
    work.audit_target(private_contract)
    work.write({"hidden.jsonl": texts(*marked(["one", "one", "new"]), id=marked(["1", "2", "4"]), y=[MARK] * 3)}, "own")
    work.write({"train.csv": texts("three", "three", "four", id="456", y="aaa")})
    commands = [
        ("run", private_contract),
        ("run", private_contract, "--json"),
        ("fix", private_contract, "--out", "mended", "--drop-duplicates"),
        ("diff",),
        ("diff", "--json"),
        ("waive", private_contract, "--check", "labels", "--reason", "known"),
        ("sample", private_contract, "--rows", "3", "--out", "mended/sample.xlsx"),
        ("score", private_contract, "own/guesses.csv", "--split", "gold"),
    ]
    done = [work.run(*command) for command in commands]
    assert [each.returncode for each in done] == [1, 1, 1, 0, 0, 0, 0, 2], [each.stderr for each in done]
    printed = {str(command): each.stdout + each.stderr for command, each in zip(commands, done, strict=True)}
    copied = {path.name: all_text(path) for path in (work.folder / "mended").iterdir()}
    assert leaks(printed | copied | {"waivers": all_text(work.folder / "waivers.csv")}) == {}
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
