"""Checks that keep a delivery from passing by being short, respelt or unchecked."""

import pytest
from support.deliveries import texts


def numbered(count):
    return texts(*(f"sentence number {n}" for n in range(count)))


def test_size_against_the_rows_owed(work):
    statuses = [work.audit({"a.csv": numbered(3)}, "size", rows={"a": owed}).status("size", "a") for owed in (3, 4)]
    assert statuses == ["pass", "fail"]


def test_size_against_the_last_accepted_delivery(work):
    assert work.audit({"a.csv": numbered(10)}).status("size", "a") == "skipped"
    # The first of these is rejected, and so is not what the second is held against.
    for only in ((), "size"):
        assert work.audit({"a.csv": numbered(4)}, only).found("size", "reason") == [
            "the split has 4 rows, and had 10 in the last accepted delivery"
        ]
    assert work.audit({"a.csv": numbered(5)}, "size").status("size", "a") == "pass"
    assert work.audit({"a.csv": numbered(4)}, "size", rows={"a": 4}).status("size", "a") == "pass"


def test_the_owners_rows_pay_no_debt_of_the_vendors(work):
    work.write({"b.csv": texts("c", "d", d=["EG", "EG"])}, "own")
    settings = {
        "splits": {"a": ["a.csv", {"files": "b.csv", "source": "own"}]},
        "dialects": {"EG": 2},
        "rows": {"a": 2},
    }
    files, columns = {"a.csv": texts("a", d=["EG"])}, {"text": "text", "dialect": "d"}
    audit = work.audit(files, "size,dialect_coverage", columns=columns, **settings)
    assert audit.flagged() == {("size", "a"): "fail", ("dialect_coverage", None): "fail"}


def test_other_spellings_of_a_label_or_tag(work):
    labels = ["pos", "pos", "POS", "pos.", "p os", "neg", "né", "né", "ne\u0301"]
    files = {"a.csv": texts(*"abcdefghi", y=labels, d=["EG"] * 8 + ["eg"]), "b.csv": texts("j", y=["Neg"], d=["EG"])}
    columns = {"text": "text", "label": "y", "dialect": "d"}
    audit = work.audit(files, "label_spelling", columns=columns)
    assert set(audit.found("label_spelling", "value", "suggestion")) == {
        ("POS", "pos"), ("pos.", "pos"), ("p os", "pos"), ("ne\u0301", "né"), ("eg", "EG"), ("Neg", "neg"),
    }  # fmt: skip
    listed = work.audit(files, "label_spelling", columns=columns, labels=["pos"], dialects=["EG"])
    assert listed.status("label_spelling", "a") == "skipped"


@pytest.mark.parametrize(
    ("columns", "rules", "gaps"),
    [
        ({}, {}, ["sentiment"]),
        ({"label": "sentiment"}, {}, []),
        ({"ignore": ["sentiment"]}, {}, [None]),
        ({"dialect": "url"}, {"known": "from rows where sentiment = ''"}, []),
    ],
)
def test_coverage(work, columns, rules, gaps):
    rows = texts("a", sentiment=["pos"], url=["x"], label_id=["1"])
    audit = work.audit({"a.csv": rows}, "coverage", columns={"text": "text"} | columns, rules=rules)
    assert audit.found("coverage", "value") == gaps


def test_every_column_is_named_with_its_roles(work):
    rows = [{"Text": "a", "meta": {"tag": "x"}, "url": "u"}]
    report = work.audit({"a.jsonl": rows}, "values", columns={"text": "text", "label": "meta.tag"}).result.report
    assert report.columns == {"text": ["text"], "meta": ["label"], "url": [], "meta.tag": ["label"]}
    assert [item.name for item in report.unaudited] == ["url"]


@pytest.mark.parametrize(("level", "lines"), [("exact", [2]), ("normalized", [2, 3]), (None, [2, 3, 4, 5])])
def test_leakage_at_each_level(work, level, lines):
    files = {"a.csv": texts("one two"), "b.csv": texts("one two", "one  two", "one two\u200f", "«One two»", "other")}
    audit = work.audit(files, "leakage", checks={"leakage": {"level": level}} if level else {})
    assert audit.found("leakage", "line") == lines


def test_repeats_go_by_the_whole_input_and_per_any_column(work):
    rows = texts(*"qqqq", c=[["x", "y"], ["y", "x"], ["x", "z"], ["x", "z"]], aspect=["food", "food", "food", "price"])
    settings = {"columns": {"text": "text", "choices": "c"}}
    files = {"a.jsonl": rows, "b.jsonl": texts("q", c=[["z", "x"]])}
    audit = work.audit(files, "unique_text,similar_text,leakage", **settings)
    assert (audit.found("unique_text", "line"), audit.figure("most_repeated", "a")) == ([4], 4)
    assert audit.found("similar_text", "split", "line", "partner_line") == [("a", 2, 1)]
    assert audit.found("leakage", "split", "line", "partner_line") == [("b", 1, 3)]
    assert audit.result.report.tables[0].rows == [[4, "q", "a.jsonl, line 1"]]
    apart = work.audit({"a.jsonl": rows}, "unique_text", checks={"unique_text": {"per": "aspect"}}, **settings)
    assert apart.status("unique_text", "a") == "pass"
    mistyped = work.audit({"a.jsonl": rows}, "unique_text", checks={"unique_text": {"per": "aspekt"}}, **settings)
    assert "there is no role or column 'aspekt'" in mistyped.result.problems[0]


def test_leakage_by_either_side_of_a_pair(work):
    files = {"a.csv": texts("p", h=["q"]), "b.csv": texts("q", "r", "s", h=["t", "p", "u"])}
    audit = work.audit(files, "leakage", columns={"text": ["text", "h"]})
    assert (audit.figure("leakage.normalized", "b"), audit.figure("leakage.any_column", "b")) == (0, 2)


@pytest.mark.parametrize(("whole", "status"), [(30, "warn"), (3, "skipped")])
def test_a_span_that_cuts_a_word_where_that_is_rare(work, whole, status):
    rows = [{"text": "بيت كبير", "s": [[0, 3]] * whole}, {"text": "بيت كبير", "s": [[4, 6]]}]
    audit = work.audit({"a.jsonl": rows}, "span_bounds", spans={"column": "s"})
    assert audit.status("span_bounds", "a") == status
    assert audit.found("span_bounds", "line", "value") == ([(2, "كب")] if status == "warn" else [])


def test_a_later_split_cannot_outvote_the_first_ones_spelling(work):
    files = {"a.csv": texts("a", y=["POS"]), "b.csv": texts("b", "c", y=["pos", "pos"])}
    audit = work.audit(files, "label_spelling", columns={"text": "text", "label": "y"})
    assert audit.found("label_spelling", "split", "value", "suggestion") == [("b", "pos", "POS")] * 2


def test_a_split_cannot_hide_its_leaks_by_dropping_a_column(work):
    files = {"a.csv": texts("p", aspect=["food"]), "b.csv": texts("p")}
    audit = work.audit(files, "values", checks={"leakage": {"per": "aspect"}})
    assert audit.found("values", "split", "reason") == [("b", "the file has no column 'aspect'")]


def test_a_blank_label_in_a_list_is_blank(work):
    rows = texts(*"abcd", y=[["p"], [""], ["p", " "], []])
    assert work.audit({"a.jsonl": rows}, "values", columns={"text": "text", "label": "y"}).found("values", "line") == [
        2,
        3,
    ]
