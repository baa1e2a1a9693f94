import pytest
from support.deliveries import texts


def test_values_ids_and_repeats(work):
    rows = texts(
        "a b", "\u3000", "a  b", "a b", "c", "", id=["1", "01", "1", " ", "", "5"], y=["x", "x", "x", "x", "", "x"]
    )
    audit = work.audit(
        {"a.csv": rows},
        "values,unique_ids,unique_text,similar_text",
        columns={"id": "id", "text": "text", "label": "y"},
    )
    assert audit.found("values", "line", "reason") == [
        (3, "'text' is blank"),
        (5, "'id' is blank"),
        (6, "'id' is blank; 'y' is blank"),
        (7, "'text' is blank"),
    ]
    assert audit.found("unique_ids", "line", "id", "partner_line") == [(4, "1", 2)]
    assert audit.found("unique_text", "line", "partner_line") == [(4, 2), (5, 2)]
    assert [audit.figure(f"duplicates.{level}", "a") for level in ("exact", "normalized", "folded")] == [1, 2, 2]
    assert audit.figure("findings", "a", "values") == 4


def test_leakage_by_level_split_and_dialect(work):
    files = {
        "train.jsonl": texts("one", "مدرسة", "both", " ", d=["EG"] * 4),
        "dev.jsonl": texts("both", "two  words", d=["EG"] * 2),
        "test.jsonl": texts("one", "both", "two words", "مَدرسه!", " ", "new", d=["EG", "dev", "EG", "EG", "EG", "LB"]),
    }
    audit = work.audit(files, "leakage,similar_text,dialect_coverage", columns={"text": "text", "dialect": "d"})
    assert [audit.figure(f"leakage.{level}", "test") for level in ("exact", "normalized", "folded")] == [2, 3, 4]
    slices = ("train", "dev", "EG", "LB", "dialect:dev")
    assert [audit.figure("leakage.normalized", "test", name) for name in slices] == [2, 2, 2, 0, 1]
    assert audit.found("leakage", "split", "line", "partner_split", "partner_line") == [
        ("dev", 1, "train", 3), ("test", 1, "train", 1), ("test", 2, "train", 3), ("test", 3, "dev", 2),
        ("test", 4, "train", 2),
    ]  # fmt: skip
    assert audit.found("similar_text", "text") == []
    assert ("leakage", "train") not in audit.checks
    assert audit.found("dialect_coverage", "value") == ["LB", "dev"]
    assert audit.status("dialect_coverage") == "warn"


def test_several_text_columns_match_only_if_all_do(work):
    pairs = [("a b", "c"), ("a", "b c"), ("a b", "d"), ("a  b", "c"), ("e", "")]
    audit = work.audit(
        {"a.csv": [{"p": p, "h": h} for p, h in pairs]}, "values,unique_text", columns={"text": ["p", "h"]}
    )
    assert audit.found("unique_text", "line", "partner_line") == [(5, 2)]
    assert audit.found("values", "line") == [6]
    assert audit.figure("duplicates.exact", "a") == 0


def test_repeats_are_within_system_rater_and_per_and_taken_with_the_output(work):
    rows = texts(*"aaaaa", id="11112", out="xxxyx", sys="ABAAA", d=["EG", "EG", "LB", "EG", "EG"])
    columns = {"id": "id", "text": "text", "output": "out", "system": "sys", "dialect": "d"}
    audit = work.audit(
        {"a.csv": rows}, "unique_text,unique_ids", columns=columns, checks={"unique_text": {"per": "dialect"}}
    )
    assert audit.found("unique_text", "line") == [6]
    assert audit.found("unique_ids", "line") == [4, 5]
    assert audit.figure("duplicates.exact", "a") == 3


def test_groups_and_conflicts(work):
    files = {
        "a.csv": texts(*"pqrs", g=["1", "1", "2", ""], y="xyxx"),
        "b.csv": texts(*"rtu", g=["3", "2", ""], y="yxy"),
    }
    audit = work.audit(
        files, "group_leakage,label_conflicts,group_labels", columns={"text": "text", "label": "y", "group": "g"}
    )
    assert audit.found("group_leakage", "line", "value", "partner_line") == [(3, "2", 4)]
    assert audit.found("label_conflicts", "split", "line", "partner_split") == [("a", 4, "b"), ("b", 2, "a")]
    assert audit.found("group_labels", "line", "partner_line") == [(2, 3), (3, 2)]
    assert [audit.figure(name) for name in ("label_conflicts", "group_label_conflicts")] == [1, 1]
    assert audit.figure("leakage.group", "b", "a") == 1


def test_a_misspelt_group_column_is_never_a_pass(work):
    audit = work.audit(
        {"a.csv": texts("p", g="1"), "b.csv": texts("q", g="1")},
        "values,group_leakage",
        columns={"text": "text", "group": "gg"},
    )
    assert (audit.verdict, audit.status("group_leakage", "b")) == ("fail", "skipped")


def test_labels_and_dialects(work):
    rows = texts("a", "b", "c wifi", "d @user http://x.co/abc", y=["pos", "Pos ", "meh", ""], d=["EG", "eg", "EG", ""])
    settings = {"labels": ["pos", "neg"], "dialects": {"EG": 2, "LB": 1}}
    audit = work.audit(
        {"a.csv": rows}, "annotations", columns={"text": "text", "label": "y", "dialect": "d"}, **settings
    )
    assert audit.found("labels", "value", "suggestion") == [("Pos ", "pos"), ("meh", None)]
    assert audit.found("dialect_tags", "line", "suggestion") == [(3, "EG"), (5, None)]
    assert (audit.found("dialect_coverage", "value"), audit.status("dialect_coverage")) == (["LB"], "fail")
    assert [audit.figure("label_rows", "a", label) for label in ("pos", "neg", "meh")] == [1, 0, 1]
    assert [audit.figure("latin_share", "a", name) for name in (None, "EG")] == [25, 50]


def test_lists_of_labels_are_sets(work):
    rows = texts("a", "a", "b", "b", "c", y=[["p", "q"], ["q", "p", "p"], ["p"], ["p", "z"], []])
    audit = work.audit(
        {"a.jsonl": rows}, "label_conflicts,labels,values", columns={"text": "text", "label": "y"}, labels=["p", "q"]
    )
    assert audit.found("label_conflicts", "line") == [3, 4]
    assert audit.found("labels", "line", "value") == [(4, "z")]
    assert (audit.figure("label_rows", "a", "p"), audit.status("values", "a")) == (4, "pass")


@pytest.mark.parametrize(("target_label", "lines"), [({}, [2, 3]), ({"x": "y"}, [3, 4])])
def test_blind_gold(work, target_label, lines):
    rows = texts("a", "b", "c", y=["x", "x", ""], r=["", "answer", ""])
    columns, splits = {"text": "text", "label": "y", "reference": "r"}, {"a": {"files": "a.csv", "blind": True}}
    audit = work.audit(
        {"a.csv": rows}, "annotations,contents", columns=columns, splits=splits, labels=["z"], target_label=target_label
    )
    assert audit.found("blind_gold", "line") == lines
    assert audit.flagged() == {("blind_gold", "a"): "warn"}
    assert audit.status("labels", "a") == "skipped"


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({}, "fail"),
        ({"max_share": 25}, "warn"),
        ({"max_share": 24.9}, "fail"),
        ({"severity": "warn"}, "warn"),
        ({"severity": "off"}, "skipped"),
    ],
)
def test_overrides(work, settings, status):
    files = {"a.csv": texts("a"), "b.csv": texts(*"abcd")}
    audit = work.audit(files, "leakage,readable", checks={"leakage": settings})
    assert (audit.status("leakage", "b"), audit.verdict) == (status, status.replace("skipped", "pass"))
    assert audit.figure("leakage.exact", "b") == 1


def test_an_empty_split_fails_and_passes_nothing(work):
    files = {"a.csv": "text\n", "b.jsonl": "", "c.jsonl": "{\n", "d.json": "[]", "e.csv": texts("a")}
    audit = work.audit(files, checks={"readable": {"max_share": 50}})
    assert audit.flagged() == {("readable", split): "fail" for split in "abcd"} | {("coverage", None): "warn"}
    assert {check.status for (_, split), check in audit.checks.items() if split == "a"} == {"fail", "skipped"}


def test_every_offending_row_is_kept(work):
    audit = work.audit({"a.csv": texts(*["same"] * 40_000)}, only="unique_text")
    assert audit.found("unique_text", "line") == list(range(3, 40_002))


def test_text_hygiene_names_the_damage_and_leaves_ordinary_text_alone(work):
    arabic = "الفندق نظيف جدا"
    damaged = {
        arabic.encode().decode("cp1252", "ignore"): "mojibake",
        arabic.encode().decode("cp1256"): "mojibake",
        arabic.encode("cp1256").decode("cp1252"): "mojibake",
        "it’s a café".encode().decode("cp1252"): "mojibake",
        "?????? ???? ???": "question marks",
        "a\ufffdb": "U+FFFD",
        "a\x1b[0m": "control character",
        "ﺍﻟﻨﺼﺮ": "presentation forms",
        "#NAME?": "error value",
    }
    sound = [
        arabic,
        "محمد ﷺ ﴿آية﴾ ٥٠﷼",
        "می\u200cخواهم",
        "क्\u200dषि",
        "\u200fنص\u200e \u202bx\u202c",
        "👩\u200d👧",
        "a\tb\r\nc",
    ]
    sound += ["«IRMÃ» à\xa0»", "ÉTÉ À PARIS", "ماذا؟؟ ???", "#NAME? is an error", "طظ، ضغط؟ خط…", "1.22E+18", "Þú ÁÐUR"]
    ids = ["1.22E+18", *(f"{n}e5" for n in range(99))]
    audit = work.audit(
        {"a.jsonl": texts("x", *damaged, *sound, id=ids)}, "text_hygiene", columns={"id": "id", "text": "text"}
    )
    found = dict(audit.found("text_hygiene", "value", "reason"))
    assert list(found) == ["1.22E+18", *damaged]
    assert all(kind in found[text] for text, kind in damaged.items())


def test_odd_names_of_files_columns_and_splits(work):
    column, rows = (
        "الن\"ص '[1]",
        lambda *values: [{"الن\"ص '[1]": v, "_line": "x", "label": "l", "part": "p"} for v in values],
    )
    files = {"it's [1].csv": rows("a"), "it's 1.csv": rows("b"), "د/x=1/ب*.jsonl": rows("a", "b")}
    splits = {"تدريب": "it's [1].csv", "test-a": "د/*/*.jsonl", "test_a": "it's ?.csv", "class": "IT'S [1].CSV"}
    audit = work.audit(
        files, "leakage,labels", name="my/data set", splits=splits, columns={"text": column, "label": "_line"}
    )
    assert audit.found("leakage", "split", "text", "line") == [
        ("test-a", "a", 1),
        ("test_a", "b", 2),
        ("class", "a", 2),
    ]
    assert audit.figure("label_rows", "test-a", "x") == 2


def test_two_outputs_for_one_text_may_have_different_labels(work):
    rows = texts(*"aaa", out="xyx", y=["good", "bad", "bad"])
    audit = work.audit({"a.csv": rows}, "label_conflicts", columns={"text": "text", "output": "out", "label": "y"})
    assert audit.found("label_conflicts", "line") == [2, 4]


@pytest.mark.parametrize(("scores", "lines"), [([-1.0, -1.0], []), ([-1.0, 0.5], [2, 3])])
def test_scores_that_are_all_minus_one_are_withheld(work, scores, lines):
    settings = {"columns": {"text": "text", "score": "s"}, "splits": {"a": {"files": "a.csv", "blind": True}}}
    assert (
        work.audit({"a.csv": texts("a", "b", s=scores)}, "blind_gold", **settings).found("blind_gold", "line") == lines
    )


BLIND_TEST = {"train": "train.csv", "test": {"files": "test.csv", "blind": True}}


@pytest.mark.parametrize(
    ("columns", "checks", "reason"),
    [
        ({}, {"leakage": {"per": ["a"]}}, "the file has no column 'a'"),
        ({"system": "a"}, {"leakage": {"per": ["system"]}}, "the file has no column 'a'"),
        ({"choices": ["a", "b"]}, {}, "the file has no column 'a'; the file has no column 'b'"),
    ],
)
def test_a_blind_split_may_not_hide_its_leaks_by_leaving_out_a_column(work, columns, checks, reason):
    files = {"train.csv": texts("leaked", a="x", b="y", y="A"), "test.csv": texts("leaked")}
    columns = {"text": "text", "label": "y"} | columns
    audit = work.audit(files, "values", splits=BLIND_TEST, columns=columns, checks=checks)
    assert audit.found("values", "split", "reason") == [("test", reason)]


@pytest.mark.parametrize(
    ("check", "columns"),
    [
        ("values", {"reference": "y"}),
        ("values", {"label": "y"}),
        ("preference_pairs", {"chosen": "y", "rejected": "other"}),
        ("choices", {"choices": ["y", "other"]}),
    ],
)
def test_an_answer_of_invisible_marks_is_blank(work, check, columns):
    rows = texts(*"abcd", y=["\u200f", "\u200fنعم", "\u061c \u200b", "لا"], other="wxyz")
    assert work.audit({"a.csv": rows}, check, columns={"text": "text"} | columns).found(check, "line") == [2, 4]


@pytest.mark.parametrize(("columns", "lines"), [({}, [3]), ({"label": "y"}, [])])
def test_a_row_needs_a_vote_where_there_is_no_other_answer(work, columns, lines):
    rows = texts("a", "b", one=["x", ""], two=["", ""], y="xx")
    audit = work.audit({"a.csv": rows}, "values", columns={"text": "text", "votes": ["one", "two"]} | columns)
    assert audit.found("values", "line") == lines


@pytest.mark.parametrize("role", ["label", "reference", "votes"])
def test_a_stand_in_in_every_row_is_no_answer_left_in(work, role):
    files = {"a.csv": texts("a", "b", y=["?", "Hidden"]), "b.csv": texts("c", "d", "e", y=["?", "yes", ""])}
    splits = {name: {"files": f"{name}.csv", "blind": True} for name in "ab"}
    audit = work.audit(files, "blind_gold", splits=splits, columns={"text": "text", role: "y"})
    assert audit.found("blind_gold", "split", "line") == [("b", 2), ("b", 3)]


def test_a_class_id_with_a_decimal_point_is_another_spelling(work):
    files = {"train.csv": texts("a", "b", y=["1", "10"]), "test.csv": texts("c", "d", "e", y=["1.0", "10", "1.05"])}
    audit = work.audit(files, "label_spelling", columns={"text": "text", "label": "y"})
    assert audit.found("label_spelling", "value", "suggestion") == [("1.0", "1")]


def test_the_share_with_latin_letters_is_of_the_references_that_are_there(work):
    files = {"a.csv": texts(*"abcd", r=["okay", "مرحبا", "", ""], d="xxxy"), "b.csv": texts("e", r=[""], d="x")}
    audit = work.audit(files, "annotations", columns={"text": "text", "reference": "r", "dialect": "d"})
    shares = {key[1:]: value for key, value in audit.figures.items() if key[0] == "latin_share"}
    assert shares == {("a", None): 50, ("a", "x"): 50}


def test_a_text_of_fillers_is_blank_and_a_language_column_is_no_annotation(work):
    rows = texts("\u3164", "\u2800 \ufe0f", "\u2764\ufe0f", y=["p"] * 3, target_language=["ar"] * 3)
    audit = work.audit({"a.csv": rows}, "values,coverage", columns={"text": "text", "label": "y"})
    assert (audit.found("values", "line"), audit.status("coverage")) == ([2, 3], "pass")
