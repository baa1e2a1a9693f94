"""Every file, sheet and row of a delivery is audited, or named as not audited."""

import pytest
from support.deliveries import texts, workbook

from corpus_audit.report.wording import not_checked

DIVIDED = {split: {"files": "all.csv", "where": {"split": split}} for split in ("train", "test")}
HEADER = ["id", "text", "label"]
JOINED = {"id": "id", "text": "text", "label": "label"}


def unaudited(audit):
    return {piece.name: piece.reason for piece in audit.result.report.unaudited if piece.kind != "column"}


def test_rows_that_no_split_takes_fail(work):
    rows = texts(*"abcde", split=["train", "Test ", "tset", "", "test"])
    audit = work.audit({"all.csv": rows}, splits=DIVIDED, only="stray_rows")
    assert audit.found("stray_rows", "file", "line", "value") == [("all.csv", 4, "tset"), ("all.csv", 5, "")]
    assert (audit.status("stray_rows"), list(unaudited(audit))) == ("fail", ["2 rows of all.csv"])


def test_rows_that_two_splits_take_do_not_hide_one_that_neither_does(work):
    splits = DIVIDED | {"test": {"files": "all.csv", "where": {"split": ["train", "test"]}}}
    audit = work.audit({"all.csv": texts(*"abc", split=["train", "test", "dev"])}, splits=splits, only="stray_rows")
    assert audit.found("stray_rows", "value") == ["dev"]


@pytest.mark.parametrize("names", [["train"], ["train", "test"]])
def test_rows_that_a_filter_leaves_out_are_only_counted(work, names):
    rows = texts(*"abcd", split=["train", "test"] * 2, language=["ar", "ar", "en", "en"])
    splits = {name: {"files": "all.csv", "where": {"split": name, "language": "ar"}} for name in names}
    audit = work.audit({"all.csv": rows}, splits=splits, only="stray_rows")
    assert (audit.status("stray_rows"), list(unaudited(audit))) == ("pass", [f"{4 - len(names)} rows of all.csv"])


@pytest.mark.parametrize(("sheet", "lines"), [({}, [2, 3]), ({"sheet": "First"}, [])])
def test_a_further_sheet_with_the_same_header_fails_unless_one_is_named(work, sheet, lines):
    sheets = {
        "First": [HEADER, [1, "cold tea", "neg"]],
        "Notes": [["text", "meaning"], ["neg", "a complaint"]],
        "Empty": [],
        "More": [["ID", "Text"], [2, "warm bread"], [3, "stale cake"]],
    }
    splits = {"train": {"files": "a.xlsx"} | sheet}
    audit = work.audit({"a.xlsx": workbook(sheets)}, splits=splits, only="stray_rows")
    assert audit.found("stray_rows", "line") == lines
    assert unaudited(audit) == {
        "a.xlsx, sheet 'Notes'": "no split reads its 1 row",
        "a.xlsx, sheet 'More'": "no split reads its 2 rows",
    }


def test_further_lists_and_untranslated_units_are_named(work):
    units = '<trans-unit><source>Yes</source></trans-unit><trans-unit translate="no"><source>v2</source></trans-unit>'
    files = {"a.json": '{"data": [{"source": "a"}], "more": [{"source": "b"}]}', "b.xlf": f"<xliff>{units}</xliff>"}
    audit = work.audit(files, columns={"text": "source"}, only="stray_rows")
    assert (audit.status("stray_rows"), list(unaudited(audit))) == ("pass", ["a.json, 'more'", "1 unit of b.xlf"])


def test_a_row_of_either_joined_file_with_no_partner_fails(work):
    files = {
        "train.csv": "id,text\n1,a\n2,b\n,c\n",
        "test.csv": "id,text\n3,d\n4,e\n",
        "labels.csv": "key,label\n3,pos\n1,neg\n9,pos\n,neg\nbroken\n",
    }
    join = {"files": "labels.csv", "on": "id", "rename": {"key": "id"}}
    splits = {"train": {"files": "train.csv", "join": join}, "test": {"files": "test.csv", "join": join, "blind": True}}
    audit = work.audit(files, splits=splits, columns=JOINED, only="stray_rows,stray_files")
    assert set(audit.found("stray_rows", "file", "line", "text")) == {
        ("train.csv", 3, "b"),
        ("train.csv", 4, "c"),
        *(("labels.csv", line, None) for line in (4, 5, 6)),
    }
    assert audit.flagged() == {("stray_rows", None): "fail"}


@pytest.mark.parametrize(("labels", "found"), [("0\n1\n", []), ("0\n", [("a.csv", 3)]), ("0\n1\n1\n", [("a.lst", 3)])])
def test_files_joined_by_order_have_as_many_rows(work, labels, found):
    splits = {"train": {"files": "a.csv", "join": {"files": "a.lst", "format": "txt", "header": ["label"]}}}
    audit = work.audit(
        {"a.csv": "id,text\n1,a\n2,b\n", "a.lst": labels}, splits=splits, columns=JOINED, only="stray_rows"
    )
    assert audit.found("stray_rows", "file", "line") == found


def test_a_file_of_no_known_kind_is_stray_and_every_other_is_named(work):
    others = ["a.orig", "test.pl", "LICENSE", "run.py", "old.csv", "cache-0123456789abcdef.arrow"]
    files = {"a.csv": texts("a")} | dict.fromkeys([*others, *(f"clips/{n}.wav" for n in range(11))], "x")
    (work.write(files) / "linked").symlink_to(work.folder / "data" / "clips")
    checks = {"stray_files": {"ignore": "old.*"}}
    audit = work.audit(files, splits={"train": "a.csv"}, checks=checks, only="stray_files")
    assert audit.found("stray_files", "file") == ["a.orig", "linked", "test.pl"]
    assert set(unaudited(audit)) == {*others, "linked", "clips/*.wav (11 files)"}
    assert not_checked(audit.result.report)[0].startswith("18 files (")
