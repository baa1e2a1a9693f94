import csv
import json

import pytest
from support.commands import invoke
from support.deliveries import texts

from corpus_audit.changes.diff import compare
from corpus_audit.report.publishing import side_of


def rows(*cells):
    return [dict(zip(("id", "text", "y"), row.split("|"), strict=True)) for row in cells]


OLD = {
    "train.csv": rows(
        "1|kept|x", "2|the room was very clean|x", "3|turned|x", "4|gone|x", "5|walks|y", "6|bad|?", "7|still bad|?"
    ),
    "test.csv": rows("8|kept|x"),
}
NEW = {
    "train.csv": rows("1|kept|x", "2|the room was very dirty|x", "3|turned|y", "6|bad|y", "7|still bad|?", "9|fresh|!"),
    "test.csv": rows("5|walks|y"),
}


CHECKS = ["labels", "leakage", "unique_text"]


def changes(work, old, new, only=CHECKS, **settings):
    sides = [side_of(work.store, work.audit(files, only=only, **settings).result.key) for files in (old, new)]
    return compare(work.store, *sides)


@pytest.mark.parametrize("ids", [{"id": "id"}, {}], ids=["with ids", "without"])
def test_rows_findings_and_shares(work, ids):
    found = changes(work, OLD, NEW, columns={"text": "text", "label": "y"} | ids, labels=["x", "y"])
    assert [(row.change, row.new_text or row.old_text) for row in found.examples] == [
        ("added", "fresh"),
        ("removed", "gone"),
        ("removed", "kept"),
        ("edited", "the room was very dirty"),
        ("relabelled", "turned"),
        ("relabelled", "bad"),
        ("moved", "walks"),
    ]
    assert {f.check: (f.mended, f.new, f.open) for f in found.findings} == {"labels": (1, 1, 1), "leakage": (1, 0, 0)}
    assert (found.shifts[0].split, found.shifts[0].value, found.shifts[0].old, found.shifts[0].new) == (
        "test",
        "x",
        100,
        0,
    )


def test_order_format_and_row_numbers_are_not_edits(work):
    old, new = {"a.csv": texts("p", "q", "q", "r", id="1234")}, {"a.jsonl": texts("r", "q", "p", id="123")}
    found = changes(work, old, new, columns={"id": "id", "text": "text"}, checks={"stray_files": {"severity": "off"}})
    assert {kind: count for kind, count in found.rows.items() if count} == {"removed": 1, "renumbered": 2}
    assert [(f.check, f.mended) for f in found.findings] == [("unique_text", 1)]


def test_a_finding_is_not_mended_if_its_check_did_not_run(work):
    old = work.audit({"a.csv": texts("p", "p")}, only=CHECKS).result.key
    new = work.audit({"a.csv": texts("p", "p", "q")}, only=["readable"]).result.key
    [finding] = compare(work.store, side_of(work.store, old), side_of(work.store, new)).findings
    assert (finding.mended, finding.unchecked) == (0, 1)


def test_the_command(work):
    work.write(OLD, "old")
    work.audit(OLD)
    assert "has not had two different deliveries" in work.run("diff").stderr
    work.audit(NEW)
    assert "1 moved\n  test.csv, line 2: train → test: “walks”" in invoke("diff", "--out", "rows.csv").stdout
    with (work.folder / "rows.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 7
    assert json.loads(invoke("diff", "set", "2", "1", "--json").stdout)["rows"]["added"] == 2
    assert json.loads(invoke("diff", "contract.yaml", "old", "2", "--json").stdout)["rows"]["added"] == 1
    assert len(work.store.history("set").deliveries()) == 2


def chat(answer):
    return [{"role": "user", "content": "hello"}, {"role": "assistant", "content": answer}]


@pytest.mark.parametrize(
    ("old", "new", "columns", "edited"),
    [
        ({"text": "a", "to": "x", "by": "k"}, {"text": "a", "to": "y", "by": ""}, {"reference": "to"}, ["to", "by"]),
        ({"text": "a b c"}, {"text": "a b d"}, {}, ["text"]),
        ({"text": chat("hi")}, {"text": chat("go away")}, {}, ["text"]),
        ({"text": ["a"], "t": ["O"]}, {"text": ["a"], "t": ["B-X"]}, {"tokens": "text", "tags": "t"}, ["t"]),
        ({"text": "a", "c": ["x", "y"]}, {"text": "a", "c": ["x", "z"]}, {"choices": "c"}, ["c"]),
        (
            {"text": "a", "w": "x", "l": "y"},
            {"text": "a", "w": "y", "l": "x"},
            {"chosen": "w", "rejected": "l"},
            ["w", "l"],
        ),
        ({"text": "a"}, {"text": "a", "note": "new"}, {}, ["note"]),
    ],
)
def test_an_edited_row_names_its_columns(work, old, new, columns, edited):
    found = changes(work, {"a.jsonl": [old]}, {"a.jsonl": [new]}, "readable", columns={"text": "text"} | columns)
    [row] = found.examples
    values = [json.loads(cell) if cell and cell[0] == "[" else cell for cell in (row.old_value, row.new_value)]
    assert (row.change, row.columns, values) == ("edited", edited, [old.get(edited[0]), new[edited[0]]])


def test_a_finding_keeps_its_id_until_its_row_changes(work):
    def delivery(*rows):
        return {"a.csv": texts(*(row[0] for row in rows), y=[row[1:] for row in rows])}

    contract = {"columns": {"text": "text", "label": "y"}, "labels": ["ok"], "waivers": "waivers.csv"}
    old = work.audit(delivery("a?", "b?", "c?"), only=CHECKS, **contract)
    (work.folder / "waivers.csv").write_text(f"finding\n{old.found('labels', 'finding')[2]}\n")
    new = work.audit(delivery("c?", "b!", "a?"), only=CHECKS, **contract)
    [found] = compare(work.store, *(side_of(work.store, audit.result.key) for audit in (old, new))).findings
    assert (found.open, found.mended, found.new, found.waived) == (1, 1, 1, 1)
