"""The reports other than the page: findings.csv, the workbook, the summary and JUnit."""

import subprocess
from xml.etree import ElementTree

import openpyxl
import pytest
from markdown_it import MarkdownIt
from support.deliveries import texts
from support.reports import AWKWARD, all_text, awkward_audit, csv_rows, reports, sheet

from corpus_audit.report import workbook
from corpus_audit.report.wording import percent

LABELLED = {"columns": {"text": "text", "label": "y"}}
WITH_THE_VERDICT = ("report.html", "findings.xlsx", "summary.md", "junit.xml")


def test_every_audit_lists_its_findings_for_the_owner(work):
    def listed(rows):
        audit = work.audit({"a.csv": rows}, only="unique_text", columns={"text": "text", "id": "id"})
        rows = csv_rows(reports(audit)["findings.csv"])
        assert [row["finding"] for row in rows] == audit.found("unique_text", "finding")
        return [(row["check"], row["line"], row["id"], row["text"], row["state"]) for row in rows]

    assert listed(texts("=نص", "=نص", id="ab")) == [("unique_text", "3", "b", "'=نص", "new")]
    assert listed(texts("one", "two", id="ab")) == []


def test_a_finding_on_a_reference_keeps_its_source_beside_it(work):
    rows = [{"en": "The door is open.", "ar": "البا\x07ب مفتوح."}, {"en": "It \x07rains.", "ar": "إنها تمطر."}]
    audit = work.audit({"a.csv": rows}, only="text_hygiene", columns={"text": "en", "reference": "ar"})
    listed = [(row["marked_in"], row["text"], row["input"]) for row in csv_rows(reports(audit)["findings.csv"])]
    assert listed == [("reference", "البا\\x07ب مفتوح.", "The door is open."), ("text", "It \\x07rains.", "")]


def test_findings_are_new_open_or_waived_in_every_report(work):
    first = work.audit({"a.csv": texts("old", "old", "known", "known")})
    assert "New" not in reports(first, "first")["summary.md"].read_text()
    waived = first.found("unique_text", "finding")[1]
    (work.folder / "waivers.csv").write_text(f"finding,reason,date\n{waived},agreed,2026-01-01\n")
    second = work.audit({"a.csv": texts("fresh", "fresh", "known", "known", "old", "old")}, waivers="waivers.csv")
    files, states = reports(second), [("fresh", "new"), ("known", "waived"), ("old", "open")]
    for rows in (csv_rows(files["findings.csv"]), sheet(files["findings.xlsx"], "unique_text")):
        assert [(row["text"], row["state"]) for row in rows if row["finding"].startswith("unique_text")] == states
    summary = MarkdownIt().render(files["summary.md"].read_text())
    assert "<strong>New</strong> since the last delivery: <code>unique_text</code> 1." in summary
    assert "The owner has waived 1 finding." in summary


def test_each_output_with_the_verdict_says_what_was_checked_and_what_was_not(work):
    work.write({"forgotten.csv": texts("x")})
    rows = [{"tweet": text, "y": "a", "sarcasm": "no"} for text in ("one", "two", "three", "three")]
    audit = work.audit({"train.csv": rows}, columns={"text": "tweet", "label": "y"})
    files = reports(audit)
    for name in WITH_THE_VERDICT:
        content = all_text(files[name])
        assert "4 rows (train 4)" in content, name
        assert "2 columns (tweet as text, y as label)" in content, name
        assert "1 column (sarcasm)" in content, name
        assert "1 file (" in content and "forgotten.csv" in content, name
        assert " skipped checks (" in content, name
        assert ("<v>0.25</v>" if name.endswith("xlsx") else "25.0%") in content, name


def test_near_copies_across_splits_are_called_leakage(work):
    text = "الغرفة واسعة ونظيفة والفطور متنوع والموظفين محترمين جدا والموقع قريب من البحر"
    audit = work.audit(
        {"train.csv": texts(text), "test.csv": texts(f"{text} والله", "غير")}, only="leakage,similar_text"
    )
    assert audit.status("leakage", "test") == "pass"
    summary = reports(audit)["summary.md"].read_text()
    assert "Leakage, counting near copies of an earlier split's texts: 1 row of test (50.0%)." in summary


def test_a_question_with_other_choices_is_not_called_leakage(work):
    question = "أي مدينة من المدن التالية تقع على ساحل البحر الأبيض المتوسط في شمال أفريقيا"
    train = [{"text": question, "a": "تونس", "b": "فاس"}]
    test = [{"text": question, "a": "وهران", "b": "أسوان"}, {"text": f"{question} اليوم", "a": "فاس", "b": "تونس"}]
    columns = {"text": "text", "choices": ["a", "b"]}
    audit = work.audit({"train.csv": train, "test.csv": test}, only="leakage,similar_text", columns=columns)
    assert audit.found("similar_text", "line") == [3]
    assert "an earlier split's texts: 1 row of test (50.0%)." in reports(audit)["summary.md"].read_text()


def test_a_broken_rule_does_not_hide_the_verdict_on_the_data(work):
    audit = work.audit({"a.csv": texts("a", "a")}, only="unique_text,rules", rules={"mine": "select nope from rows"})
    assert audit.verdict == "error"
    for name in WITH_THE_VERDICT:
        content = all_text(reports(audit)[name])
        assert "The data fails the audit. Part of the audit could not be run." in content, name
        assert "1 unfinished check (mine)" in content, name
        assert "says nothing about the data" not in content, name


@pytest.mark.parametrize(("share", "words"), [(0, "0.0%"), (0.01, "<0.1%"), (99.99, ">99.9%"), (100, "100.0%")])
def test_a_share_never_rounds_to_none_or_all(share, words):
    assert percent(share) == words


def test_markdown_and_junit_keep_text_as_text(work):
    files = reports(awkward_audit(work))
    html = MarkdownIt("commonmark").enable("table").render(files["summary.md"].read_text())
    assert not any(tag in html for tag in ("<script", "<img", "<b>", "<i>", "<a ", "\x1b"))
    assert "&lt;b&gt;a&lt;/b&gt;" in html
    suite = ElementTree.parse(files["junit.xml"]).find("testsuite")
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["leakage", *["<i>[`r`]/*"] * 2]
    assert (suite.get("failures"), suite.get("skipped")) == ("3", "2")


def test_junit_has_only_what_the_schema_of_jenkins_allows(work):
    """The attributes and children that junit-10.xsd gives each of the elements that are used."""
    counts = {"name", "time", "tests", "failures", "errors"}
    allowed = {
        "testsuites": (counts, {"testsuite"}),
        "testsuite": (counts | {"skipped"}, {"testcase", "system-out"}),
        "testcase": ({"name", "classname"}, {"failure", "error", "skipped", "system-out"}),
        "system-out": (set(), set()),
    } | dict.fromkeys(("failure", "error", "skipped"), ({"message", "type"}, set()))
    only, rows = "unique_text,text_hygiene,labels,rules", texts("a", "a", "\ufffd", y="xxx")
    audit = work.audit({"a.csv": rows}, only, rules={"mine": "select nope from rows"}, **LABELLED)
    root = ElementTree.parse(reports(audit)["junit.xml"]).getroot()
    assert {element.tag for element in root.iter()} == set(allowed)
    for element in root.iter():
        attributes, children = allowed[element.tag]
        assert set(element.attrib) <= attributes
        assert {child.tag for child in element} <= children
    assert {"name", "tests", "failures", "errors"} <= set(root[0].attrib)


def test_the_workbook_gives_the_partner_and_lays_arabic_out_from_the_right(work):
    files = {
        "train.csv": texts("RT @user: الأوضة حلوة", y=["pos"]),
        "test.csv": texts("RT @user: الاوضه حلوه", y=["neg"]),
    }
    path = reports(work.audit(files, only="leakage", **LABELLED))["findings.xlsx"]
    [row] = sheet(path, "leakage")
    assert (row["label"], row["its text"], row["its label"]) == ("neg", "RT @user: الأوضة حلوة", "pos")
    header, cells = openpyxl.load_workbook(path)["leakage"].rows
    layout = {name.value: cell.alignment for name, cell in zip(header, cells, strict=True)}
    assert [(layout[name].readingOrder, layout[name].horizontal) for name in ("text", "its text", "reason")] == [
        (2, "right"),
        (2, "right"),
        (1, "left"),
    ]


def test_the_workbook_opens_in_libreoffice_with_no_formula(work, soffice):
    path = reports(awkward_audit(work))["findings.xlsx"]
    command = [soffice, f"-env:UserInstallation={(work.folder / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "xlsx", "--outdir", "resaved", path], check=True, capture_output=True)
    resaved = work.folder / "resaved/findings.xlsx"
    assert not any(c.data_type == "f" for page in openpyxl.load_workbook(resaved) for row in page for c in row)
    found = [row["text"] for row in sheet(resaved, "leakage")]
    assert found[:3] + found[4:5] == [*AWKWARD[:3], AWKWARD[4]]
    assert found[3].startswith("bell\\x07 \\x00 ]]> &amp; _x")
    assert all(text.endswith("[…]") and len(text.encode("utf-16-le")) < 2 * 32_767 for text in found[5:])


def test_what_exceeds_a_sheet_goes_to_csv(work, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    rows = texts("a", "b", "=c", "-d", "e", "e", y=["Pos"] * 5 + ["pos"])
    files = reports(work.audit({"a.csv": rows}, "labels,unique_text", labels=["pos"], **LABELLED))
    assert [row["line"] for row in sheet(files["findings.xlsx"], "unique_text")] == [7]
    listed = sheet(files["findings.xlsx"], "labels")
    assert [(row["line"], row["suggested value"]) for row in listed] == [(2, "pos"), (3, "pos")]
    overflow = csv_rows(files["findings-labels.csv"])
    assert [(row["line"], row["text"]) for row in overflow] == [("4", "'=c"), ("5", "'-d"), ("6", "e")]
    assert "the other 3 are in findings-labels.csv" in all_text(files["findings.xlsx"])


def test_a_partial_or_unreadable_audit_has_reports_too(work):
    partial = reports(work.audit({"a.csv": texts("a", "b")}, only="unique_text"))
    assert all("Only some checks were run." in all_text(partial[name]) for name in WITH_THE_VERDICT)
    assert "No decision: only some checks were run" in partial["report.html"].read_text()
    unreadable = reports(work.audit({}, splits={"a": "gone.csv"}), "second")
    assert all("gone.csv" in all_text(unreadable[name]) for name in WITH_THE_VERDICT)
