"""report.html, in a real browser."""

import re

import openpyxl
import pytest
from support.dates import with_today_named
from support.deliveries import texts
from support.marked_data import DATA_SETS
from support.reports import AWKWARD, awkward_audit, csv_rows, reports

from corpus_audit.demo import demo_contracts
from corpus_audit.report import page_data

LABELLED = {"columns": {"text": "text", "label": "y"}}


def show(page, audit):
    """Open an audit's page, and return a list that collects each request and message other than its own load."""
    noise, address = [], reports(audit)["report.html"].resolve().as_uri()
    page.on("request", lambda request: request.url == address or noise.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: noise.append(str(message)))
    page.goto(address)
    return noise


def cards(page):
    return page.locator("#list .finding")


def saved(page, button, path):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path)
    return csv_rows(path)


def left_edge(locator, piece):
    """Where on the screen a piece of an element's text is drawn."""
    find = """(element, piece) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
        while (!walker.nextNode().data.includes(piece));
        const start = walker.currentNode.data.indexOf(piece);
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + piece.length);
        return range.getBoundingClientRect().left;
    }"""
    return locator.evaluate(find, piece)


def test_data_stays_text_and_nothing_is_fetched(work, page):
    noise = show(page, awkward_audit(work))
    assert page.locator("h1").inner_text() == AWKWARD[1]
    assert page.locator("script").count() == 2
    assert page.locator("img, i, b:text-is('a'):not(:has(bdi))").count() == 0
    assert page.locator(".checks").get_by_text("<i>[`r`]/*").count() > 0
    page.select_option("#filter-check", "leakage")
    shown = [card.locator(".text").first for card in cards(page).all()]
    assert [text.text_content() for text in shown[:4]] == [*AWKWARD[:3], "bellU+0007 U+0000 ]]> &amp; _x0041_ <!--"]
    assert shown[4].get_attribute("dir") == "rtl"
    page.set_viewport_size({"width": 375, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert noise == []
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy


def test_search_ignores_spelling_and_combines_with_filters_pages_and_the_download(work, page, tmp_path):
    rows = texts(*(f"جملة رقم {n}" for n in range(44)), "أُحِبُّ مدرســة مصطفى ٢٠", y="x" * 45, d=["EG"] * 30 + ["MA"] * 15)
    columns = {"text": "text", "label": "y", "dialect": "d"}
    audit = work.audit({"train.csv": rows, "test.csv": rows[:2]}, "labels,leakage", columns=columns, labels=["pos"])
    show(page, audit)
    assert (page.inner_text("#count"), cards(page).count()) == ("49 findings", 20)
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Next").click()
    assert cards(page).count() == 9
    page.fill("#search", "مصطفي احب مدرسه 20")
    assert cards(page).locator(".place").all_text_contents() == ["train.csv, line 46"]
    assert cards(page).locator("mark.hit").count() == 4
    page.fill("#search", "جمله")
    page.select_option("#filter-dialect", "MA")
    assert [row["line"] for row in saved(page, "Download", tmp_path / "shown.csv")] == list(map(str, range(32, 46)))
    page.locator(".checks a[data-check='labels'][data-split='test']").click()
    assert page.inner_text("#count") == "2 findings"
    assert cards(page).first.locator("p.soft").text_content() == "Allowed: pos"


def test_ticked_findings_are_saved_as_waivers_that_the_next_audit_obeys(work, page):
    files = {"a.csv": texts("same", "same", "other", "other", y="xyxx")}
    settings = {"waivers": "waivers.csv", **LABELLED}
    show(page, work.audit(files, **settings))
    page.keyboard.press("/")
    page.keyboard.type("same")
    page.locator("#download").focus()
    for _ in range(3):  # Each of the three findings with that reason, by keyboard.
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
    page.fill("#waiver-reason", 'معروف, "agreed"')
    lines = saved(page, "Save as waivers", work.folder / "waivers.csv")
    assert {(line["reason"], with_today_named(line["date"])) for line in lines} == {('معروف, "agreed"', "today")}
    assert len(lines) == 4

    audit = work.audit({"a.csv": texts("same", "same", "other", "mended", y="xyxx")}, **settings)
    assert audit.status("unique_text", "a") == audit.status("label_conflicts") == "pass"
    show(page, audit)
    page.locator(".checks a[data-check='unique_text'][data-state='waived']").click()
    assert cards(page).count() == 1
    assert 'Waived because: معروف, "agreed"' in cards(page).text_content()
    assert page.locator("#waivers td code").all_inner_texts() == [lines[1]["finding"]]


def test_the_evidence_shows_the_fault(work, page):
    long = "كلمة " * 200
    files = {
        "train.csv": texts(f"{long}\x07 آخر", "نص واحد", "نص واحد", "الجو حلو", y=["a", "pos", "neg", "a"]),
        "test.csv": texts("الجو حلو\u200f", y="a"),
    }
    show(page, work.audit(files, "text_hygiene,label_conflicts,leakage", **LABELLED))
    page.select_option("#filter-check", "label_conflicts")
    assert cards(page).locator(".chip:has-text('label') b").all_text_contents() == ["pos", "neg"]
    page.select_option("#filter-check", "leakage")
    assert cards(page).locator("mark").all_text_contents() == ["حلوU+200F", "حلو"]
    page.select_option("#filter-check", "text_hygiene")
    assert cards(page).locator("mark").all_text_contents() == ["U+0007"]
    assert len(cards(page).locator(".text").text_content()) < 450
    cards(page).get_by_role("button", name="Show all").click()
    assert cards(page).locator(".text").text_content() == f"{long}U+0007 آخر"


def test_a_span_is_marked_beside_its_repair(work, page):
    show(page, work.audit_target(demo_contracts()[0], only="span_offsets"))
    assert [cards(page).locator(f".{kind} mark").first.text_content() for kind in ("wrong", "right")] == [
        "أريد أن ",
        "أريد أن",
    ]


def test_a_second_delivery_marks_new_findings_and_the_edited_column(work, page):
    settings = {"columns": {"id": "id", "text": "text", "reference": "target"}}
    work.audit({"a.csv": texts("old", "old", "kept", id="123", target=["x", "x", "a small room"])}, **settings)
    rows = texts("old", "old", "kept", "new", "new", id="12345", target=["x", "x", "a large room", "y", "y"])
    show(page, work.audit({"a.csv": rows}, **settings))
    page.locator(".checks a[data-check='unique_text'][data-state='new']").click()
    assert cards(page).locator(".badge").all_text_contents() == ["fail", "new"]
    assert cards(page).locator(".text").first.text_content() == "new"
    edited = page.locator("#changes .finding", has_text="edited")
    assert edited.locator("code").all_text_contents() == ["target"]
    assert edited.locator("mark").all_text_contents() == ["small", "large"]


def test_an_arabic_file_name_keeps_its_line_number_in_order(work, page):
    show(page, work.audit({"دفعة 2.jsonl": texts("a", "a")}, "unique_text", splits={"train": "دفعة 2.jsonl"}))
    place = cards(page).locator(".finding-head .place")
    edges = [left_edge(place, piece) for piece in ("دفعة", "2.", "jsonl", ", line 2")]
    assert edges == sorted(edges)


def test_the_leaderboard_names_everyone_in_order_with_the_floors_among_them(work, page):
    gold = "aaaaaabbbb"
    guesses = {f"team{n:02}": "b" * 10 for n in range(40)} | {"winner": gold}
    work.write({f"{name}.csv": texts(*"0123456789", y=labels) for name, labels in guesses.items()}, "own")
    work.write({"board.csv": [{"team": "published", "score": "75"}]}, "own")
    audit = work.audit(
        {"test.csv": texts(*"0123456789", y=gold)},
        "floors",
        submissions={name: {"split": "test", "files": f"own/{name}.csv"} for name in guesses},
        tables={"board": "own/board.csv"},
        leaderboard={"table": "board", "split": "test", "scores": {"score": "accuracy"}},
        **LABELLED,
    )
    show(page, audit)
    names = page.locator(".board").first.locator("tbody th").all_inner_texts()
    assert names[:2] == ["1. winner submission", "2. published published"]
    assert " floor: " in names[2]
    assert sum("team" in name for name in names) == 40


def test_the_profile_gives_lengths_and_how_the_splits_differ(work, page):
    files = {"train.csv": texts("a", "bb", "c" * 30, "d" * 31, y="xxxy"), "test.csv": texts("e", "f", y="yy")}
    show(page, work.audit(files, **LABELLED))
    rows = [row.split() for row in page.locator("#profile tbody tr").all_inner_texts()]
    assert ["train", "4", "1", "2", "16", "31"] in rows
    differences = {row[0]: row[3] for row in rows if row[1:3] == ["of", "test"]}
    assert (differences["Labels"], differences["Lengths"]) == ("75.0%", "50.0%")


def test_past_its_limits_the_page_says_so_and_keeps_the_small_checks_whole(work, page, monkeypatch):
    monkeypatch.setattr(page_data, "MAX_FINDINGS", 10)
    monkeypatch.setattr(page_data, "_MAX_CHARACTERS", 2_000)
    rows = texts(*(f"row {n}" for n in range(30)), "😀 " * 5_000 + "\x07" + " end" * 500, y="x" * 31)
    show(page, work.audit({"a.csv": rows}, "labels,text_hygiene", labels=["pos"], **LABELLED))
    notes = page.locator("#findings .note")
    assert "holds 10 of the 32 findings" in notes.first.inner_text()
    assert "cut to 400 characters" in notes.last.inner_text()
    assert notes.first.locator("a").get_attribute("href") == "findings.csv"
    page.select_option("#filter-check", "text_hygiene")
    assert cards(page).locator("mark").all_text_contents() == ["U+0007"]


@pytest.mark.parametrize(("theme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 24, 30)")])
def test_the_first_screen_decides_in_both_themes_on_a_desktop_a_phone_and_paper(work, page, theme, paper):
    page.emulate_media(color_scheme=theme)
    noise = show(page, work.audit_target(demo_contracts()[1]))
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == paper
    page.click("#theme")
    assert page.evaluate(background) != paper
    assert page.inner_text(".verdict h2") == "Reject this delivery"
    cards_box = page.locator(".cards").bounding_box()
    assert cards_box["y"] + cards_box["height"] < page.viewport_size["height"]
    for link in page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))"):
        assert page.locator(link).count() == 1 if link.startswith("#") else (work.folder / "out" / link).is_file(), link
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) <= 6
    page.set_viewport_size({"width": 375, "height": 800})
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert noise == []


def test_an_undecided_review_is_in_the_verdict_though_no_row_is_wrong(work, page):
    rows = texts(*(f"جملة رقم {n}" for n in range(40)), id=range(40), d=["EG", "MA"] * 20)
    settings = {
        "columns": {"id": "id", "text": "text", "dialect": "d"},
        "review": {"sheets": "sheet.xlsx", "max_error": 5},
    }
    assert work.run("sample", work.contract({"a.csv": rows}, **settings), "--rows", 10, "--out", "sheet.xlsx").stdout
    book = openpyxl.load_workbook("sheet.xlsx")
    for cell in next(column for column in book.active.columns if column[0].value == "verdict")[1:]:
        cell.value = "ok"
    book.save("sheet.xlsx")
    show(page, work.audit({"a.csv": rows}, "review", **settings))
    assert "0 wrong of 10 reviewed rows" in page.inner_text(".verdict li")
    rates = [" ".join(row.split()) for row in page.locator("#review tbody tr").all_inner_texts()]
    assert rates == ["the whole sample 0.0% 0.0% to 30.8%", "EG 0.0% 0.0% to 52.2%", "MA 0.0% 0.0% to 52.2%"]


def test_raters_and_the_tables_that_checks_give_are_shown(work, page):
    rows, settings, _ = DATA_SETS["raters"]
    repeated = [{"id": f"x{n}", "text": "سؤال مكرر `هنا`", "r": "r1", "y": "a"} for n in range(9)]
    show(page, work.audit({"a.jsonl": rows + repeated}, "raters,unique_text", **settings))
    assert page.locator("#raters tbody tr").first.inner_text().split()[:2] == ["r0", "50.0%"]
    commonest = page.locator("#tables tbody tr").first
    assert commonest.locator("td").first.inner_text() == "9"
    assert commonest.locator(".text[dir='rtl']").inner_text() == "سؤال مكرر `هنا`"
