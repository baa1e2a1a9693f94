import csv
import subprocess
import zipfile
from xml.etree import ElementTree

import openpyxl
from markdown_it import MarkdownIt
from support.deliveries import texts

import corpus_audit
from corpus_audit.checks import overlap
from corpus_audit.demo import demo_contracts
from corpus_audit.report import workbook

HOSTILE = [
    "=1+1",
    '<script>alert(1)</script><img src="http://127.0.0.1:1/x">',
    "@SUM(A1) ![x](http://127.0.0.1:1/x) | `y`",
    "bell\x07 \x00 ]]> &amp; _x0041_",
    "RT @user: الغرفة 12 نظيفة wifi!",
    "ق" * 40_000,
    "😀" * 20_000,
]


def reports(audit, folder="out"):
    return {path.name: path for path in audit.result.save(folder)}


def sheet(path, title):
    header, *rows = openpyxl.load_workbook(path)[title].iter_rows(values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def hostile(work):
    rows = texts(*HOSTILE, y=HOSTILE)
    files, splits = {"a.jsonl": rows, "b.jsonl": rows}, {"<b>a</b>": "a.jsonl", "=b\x1b": "b.jsonl"}
    rules = {"<i>[r]/*": "from rows"}
    return work.audit(files, name=HOSTILE[1], splits=splits, columns={"text": "text", "label": "y"}, rules=rules)


def opened(page, path):
    """Open a report, and give every request and message other than its own load."""
    noise, address = [], path.resolve().as_uri()
    page.on("request", lambda request: request.url == address or noise.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: noise.append(message))
    page.goto(address, wait_until="networkidle")
    return noise


def test_the_report_shows_text_as_text_and_fetches_nothing(work, page):
    assert opened(page, reports(hostile(work))["report.html"]) == []
    assert page.locator("h1").inner_text() == HOSTILE[1]
    assert page.locator("script, img, b:text-is('a'):not(:has(bdi))").count() == 0
    assert page.locator(".text", has_text="RT @user").first.get_attribute("dir") == "rtl"
    page.set_viewport_size({"width": 375, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_span_is_marked_beside_its_repair_and_print_shows_every_row(work, page):
    assert opened(page, corpus_audit.audit(demo_contracts()[0]).files[0]) == []
    assert [page.locator(f".{kind} mark").first.text_content() for kind in ("wrong", "right")] == [
        "أريد أن ",
        "أريد أن",
    ]
    assert page.locator(".heat td").first.inner_text() == "1 (16.7%)"
    folded = page.locator("details .finding").first
    assert not folded.evaluate("row => row.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("row => row.checkVisibility()")


def test_the_report_stays_small_and_says_where_it_is_cut(work):
    rows = texts(*['"<&>"' * 300] * 70)
    audit = work.audit({f"s{n}.csv": rows for n in range(14)})
    page = reports(audit)["report.html"]
    assert 1_000_000 < page.stat().st_size < 5_000_000
    assert "of 69 are shown" in page.read_text()


def test_markdown_and_junit_keep_text_as_text(work):
    files = reports(hostile(work))
    html = MarkdownIt("commonmark").enable("table").render(files["summary.md"].read_text())
    assert not any(tag in html for tag in ("<script", "<img", "<b>", "<i>", "<a ", "\x1b"))
    assert "&lt;b&gt;a&lt;/b&gt;" in html
    suite = ElementTree.parse(files["junit.xml"]).find("testsuite")
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["leakage", "<i>[r]/*", "<i>[r]/*"]
    assert (suite.get("failures"), suite.get("skipped")) == ("3", "6")


def test_the_workbook_opens_in_libreoffice_with_no_formula(work, soffice):
    path = reports(hostile(work))["findings.xlsx"]
    command = [soffice, f"-env:UserInstallation={(work.folder / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", "xlsx", "--outdir", "resaved", path], check=True, capture_output=True)
    resaved = work.folder / "resaved/findings.xlsx"
    assert not any(c.data_type == "f" for page in openpyxl.load_workbook(resaved) for row in page for c in row)
    found = [row["text"] for row in sheet(resaved, "leakage")]
    assert found[:3] + found[4:5] == [*HOSTILE[:3], HOSTILE[4]]
    assert found[3].startswith("bell\\x07 \\x00 ]]> &amp; _x")
    assert all(text.endswith("[…]") and len(text.encode("utf-16-le")) < 2 * 32_767 for text in found[5:])


def test_what_exceeds_a_sheet_goes_to_csv(work, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    rows = texts("a", "b", "=c", "-d", "e", y=["Pos"] * 5)
    files = reports(work.audit({"a.csv": rows}, columns={"text": "text", "label": "y"}, labels=["pos"]))
    assert [(row["line"], row["suggested value"]) for row in sheet(files["findings.xlsx"], "labels")] == [
        (2, "pos"),
        (3, "pos"),
    ]
    with files["findings-labels.csv"].open(encoding="utf-8-sig") as file:
        assert [(row["line"], row["text"]) for row in csv.DictReader(file)] == [("4", "'=c"), ("5", "'-d"), ("6", "e")]
    summary = str(list(openpyxl.load_workbook(files["findings.xlsx"])["Summary"].values))
    assert "the other 3 are in findings-labels.csv" in summary


def test_what_is_passed_on_only_counts_private_rows_and_crashes(work, monkeypatch):
    work.write({"hidden.csv": texts("shared text", "SECRET one", "SECRET one", y=["x", "SECRET", "y"])}, "own")
    splits = {"gold": {"files": "hidden.csv", "source": "own"}, "train": "train.csv"}
    monkeypatch.setattr(overlap, "_conflict_figure", lambda *_: (work.folder / "SECRET").read_text())
    files = {"train.csv": texts("shared text", "twice", "twice", y="yxx")}
    audit = work.audit(files, splits=splits, columns={"text": "text", "label": "y"}, labels=["x", "y"])
    files = reports(audit)
    with zipfile.ZipFile(files["findings.xlsx"]) as book:
        passed_on = "".join(book.read(name).decode() for name in book.namelist())
    assert "twice" in passed_on
    assert "touch a private split" in passed_on
    passed_on += files["summary.md"].read_text() + files["junit.xml"].read_text()
    assert not [word for word in ("SECRET", "shared text", "hidden.csv", str(work.folder)) if word in passed_on]
    assert "SECRET one" in files["report.html"].read_text()


def test_a_partial_or_unreadable_audit_has_reports_too(work):
    partial = reports(work.audit({"a.csv": texts("a", "a")}, only="unique_text"))
    assert [row["line"] for row in sheet(partial["findings.xlsx"], "unique_text")] == [3]
    unreadable = reports(work.audit({}, splits={"a": "gone.csv"}), "second")
    assert all("gone.csv" in unreadable[name].read_text() for name in ("report.html", "summary.md", "junit.xml"))


def test_every_audit_lists_its_findings_for_the_owner(work):
    def listed(rows):
        audit = work.audit({"a.csv": rows}, only="unique_text", columns={"text": "text", "id": "id"})
        with reports(audit)["findings.csv"].open(encoding="utf-8-sig") as file:
            return [(row["check"], row["line"], row["id"], row["text"]) for row in csv.DictReader(file)]

    assert listed(texts("=نص", "=نص", id="ab")) == [("unique_text", "3", "b", "'=نص")]
    assert listed(texts("one", "two", id="ab")) == []
