"""The reviewed sample, from the draw to the decision. The verdicts here are model-written."""

import subprocess
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score
from support.commands import invoke
from support.deliveries import texts
from support.repairs import planned

from corpus_audit.checks.review.tally import VerdictCounts, agreement
from corpus_audit.review.drawing import proportional
from corpus_audit.review.sampling import SampleOptions, write_sample

COLUMNS = {"id": "id", "text": "text", "dialect": "d"}
REVIEW = {"sheets": ["sheets/*.xlsx"], "max_error": 10}


def rows(first, count):
    return [{"id": f"0{n}", "text": f"جملة رقم {n}", "d": "MA" if n % 4 else "EG"} for n in range(first, first + count)]


FILES = {"train.csv": rows(0, 160), "test.csv": rows(160, 40)}


def draw(work, size, name="a", files=FILES, contract=None, **options):
    keys = {"columns": COLUMNS, "review": REVIEW} | (contract or {})
    with planned(work, files, **keys).context() as context:
        write_sample(context, work.folder / f"sheets/{name}.xlsx", SampleOptions(size, **options))
    return work.folder / f"sheets/{name}.xlsx"


def read(path):
    header, *cells = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in cells]


def fill(path, verdicts, save_as=None, **first_row):
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for number, verdict in enumerate(verdicts, 2):
        book.active.cell(number, header.index("verdict") + 1, verdict)
    for name, value in first_row.items():
        book.active.cell(2, header.index(name) + 1, value)
    book.save(path.with_stem(save_as or path.stem))


def reviewed(work, files=FILES):
    return work.audit(files, only=["review"], columns=COLUMNS, review=REVIEW)


def message(audit):
    return audit.checks["review", None].message


def test_the_sample_is_seeded_and_in_proportion(work):
    first, again, other = read(draw(work, 40)), read(draw(work, 40, "b")), read(draw(work, 40, "c", seed="2"))
    assert first == again != other
    counts = Counter((row["split"], row["dialect"]) for row in first)
    assert counts == {("train", "MA"): 24, ("train", "EG"): 8, ("test", "MA"): 6, ("test", "EG"): 2}
    assert all(row["text"] == f"جملة رقم {int(row['id'])}" for row in first)
    sheet = openpyxl.load_workbook(work.folder / "sheets/a.xlsx").active
    [choices] = sheet.data_validations.dataValidation
    assert (sheet.sheet_view.rightToLeft, choices.formula1, str(choices.sqref)) == (True, '"ok,wrong,unsure"', "E2:E41")
    assert list(first[0]) == ["id", "split", "dialect", "text", "verdict", "note", "correction", "row_key"]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 50), min_size=1, max_size=12), st.integers(1, 300), st.text(max_size=3).map(ascii))
def test_each_group_gets_its_share_rounded(sizes, size, seed):
    quotas, drawn = proportional(sizes, size, seed), min(size, sum(sizes))
    assert sum(quotas) == drawn
    assert all(abs(quota - drawn * rows / sum(sizes)) < 1 for quota, rows in zip(quotas, sizes, strict=True))


def test_the_sheet_has_no_private_row_no_personal_data_and_no_formula(work):
    work.write({"own.csv": texts("the owner's")}, "own")
    splits = {"a": "a.csv", "b": {"files": "b.csv", "private": True}, "c": {"files": "own.csv", "source": "own"}}
    files, contract = {"a.csv": texts("=1+1", "call +966503184729"), "b.csv": texts("private")}, {"splits": splits}
    contract["columns"] = {"text": "text"}
    sheet = draw(work, 9, files=files, contract=contract)
    assert {row["text"] for row in read(sheet)} == {"=1+1", "call [PHONE]"}
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook(sheet).active for cell in row)
    assert len(read(draw(work, 9, "b", files, contract, with_private=True))) == 3


@pytest.mark.parametrize(
    ("row", "contract", "shown"),
    [
        (
            {"w": ["in", "Fez"], "t": ["O", "B-LOC"]},
            {"tokens": "w", "tags": "t"},
            {"text": "in Fez", "tags": "Fez  B-LOC"},
        ),
        (
            {"q": "?", "A": "x", "B": "y", "key": "B"},
            {"text": "q", "choices": ["A", "B"], "label": "key"},
            {"choices": "A: x\nB: y", "label": "B"},
        ),
        (
            {"m": [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "ho"}]},
            {"text": "m"},
            {"conversation": "user: hi\n\nassistant: ho"},
        ),
        ({"p": "a", "h": "b", "s": 2.5}, {"text": ["p", "h"], "score": "s"}, {"text: h": "b", "score": "2.5"}),
    ],
)
def test_each_kind_of_answer_is_shown(work, row, contract, shown):
    [cells] = read(draw(work, 1, files={"a.jsonl": [row]}, contract={"columns": contract}))
    assert shown.items() <= cells.items()
    assert cells["id"] == "a.jsonl, line 1"


@pytest.mark.parametrize(("wrong", "status"), [(1, "pass"), (4, "warn"), (15, "fail")])
def test_the_interval_decides(work, wrong, status):
    sheet = draw(work, 64)
    fill(sheet, ["Wrong "] * wrong + ["OK"] * (60 - wrong) + ["unsure"] * 2, note="stiff", correction="أفضل")
    audit, judged = reviewed(work), read(sheet)[:60]
    assert audit.status("review") == status
    rates = {figure.slice: figure for figure in audit.result.report.figures if figure.name == "review.error_rate"}
    for dialect in (None, "EG", "MA"):
        verdicts = [row["verdict"] for row in judged if dialect in (None, row["dialect"])]
        exact = binomtest(verdicts.count("Wrong "), len(verdicts))
        expected = [100 * share for share in (exact.statistic, *exact.proportion_ci())]
        assert [rates[dialect].value, rates[dialect].low, rates[dialect].high] == pytest.approx(expected)
    found = audit.found("review", "id", "value", "suggestion")
    assert sorted(row[0] for row in found) == sorted(row["id"] for row in judged[:wrong])
    assert (judged[0]["id"], "stiff", "أفضل") in found
    audit.result.save("out")
    vendors = openpyxl.load_workbook("out/findings.xlsx")
    assert "أفضل" in [cell for page in vendors for row in page.values for cell in row]


def test_more_rows_decide_an_undecided_sample(work):
    fill(draw(work, 20), ["ok"] * 20)
    assert "about 16 more rows would decide" in message(reviewed(work))
    assert binomtest(0, 35).proportion_ci().high > 0.1 >= binomtest(0, 36).proportion_ci().high
    fill(draw(work, 16, "b", more=True), ["ok"] * 16)
    audit = reviewed(work)
    assert (audit.status("review"), audit.figure("review.rows", None, "ok")) == ("pass", 36)
    assert VerdictCounts(10, 90).rows_to_decide(10) is None


def test_a_verdict_survives_reordering_and_lapses_with_its_row(work):
    sheet = draw(work, 60)
    fill(sheet, ["wrong"] * 15 + ["ok"] * 45)
    reordered = {name: some[::-1] for name, some in FILES.items()}
    assert reviewed(work, reordered).figure("review.error_rate") == 25
    wrong = {row["id"] for row in read(sheet)[:15]}
    patched = {
        name: [row | {"text": row["text"] + "."} if row["id"] in wrong else row for row in some]
        for name, some in FILES.items()
    }
    audit = reviewed(work, patched)
    assert (audit.figure("review.error_rate"), audit.figure("review.rows", None, "changed")) == (0, 15)
    assert (audit.status("review"), "a new sample would decide" in message(audit)) == ("warn", True)


def test_two_reviewers(work):
    first, second = ["ok"] * 6 + ["wrong"] * 3 + ["unsure"], ["ok"] * 5 + ["wrong"] * 3 + ["ok", "ok"]
    fill(sheet := draw(work, 10), second, save_as="b")
    fill(sheet, first)
    audit = reviewed(work)
    assert (audit.figure("review.agreement"), audit.figure("review.error_rate")) == (70, 40)
    assert audit.figure("review.kappa") == pytest.approx(cohen_kappa_score(first, second))
    assert Counter(audit.found("review", "reason")) == {f"{n} of 2 reviewers marked it wrong": 2 for n in (1, 2)}
    assert agreement([["ok", "ok"], ["ok"]]) == (100, None)


def test_an_empty_sheet_decides_nothing_and_an_unknown_verdict_is_named(work):
    sheet = draw(work, 5)
    assert reviewed(work).status("review") == "warn"
    fill(sheet, ["ok", "okay"])
    audit = reviewed(work)
    assert (audit.status("review"), "a.xlsx, row 3: 'okay' is no verdict" in message(audit)) == ("error", True)


def test_a_sheet_inside_the_delivery_is_not_obeyed(work):
    fill(sheet := draw(work, 60), ["ok"] * 60)
    sheet.rename(work.folder / "data/sheet.xlsx")
    audit = work.audit(FILES, only=["review"], columns=COLUMNS, review={"sheets": "data/sheet.xlsx"})
    assert (audit.status("review"), "inside the delivery" in message(audit)) == ("error", True)


def test_a_sheet_that_is_sorted_and_saved_by_libreoffice_reads_the_same(work, soffice):
    fill(sheet := draw(work, 30), ["wrong"] * 4 + ["ok"] * 26)
    before = reviewed(work)
    book = openpyxl.load_workbook(sheet)
    for number, cells in enumerate(sorted(list(book.active.values)[1:]), 2):
        for cell, value in zip(book.active[number], cells, strict=True):
            cell.value = value
    book.save(work.folder / "a.xlsx")
    sheet.unlink()
    profile = f"-env:UserInstallation={(work.folder / 'profile').as_uri()}"
    subprocess.run([soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", "sheets", "a.xlsx"], check=True)
    after = reviewed(work)
    assert (after.figures, after.found("review", "id")) == (before.figures, before.found("review", "id"))


def test_the_command_draws_more_rows_and_never_writes_over_a_sheet(work):
    contract = work.contract(FILES, columns=COLUMNS, review={"sheets": "sample.xlsx"})
    assert "Drew 7 rows" in invoke("sample", contract, "--rows", 7, "--out", "sample.xlsx").stdout
    fill(work.folder / "sample.xlsx", ["ok"] * 7)
    invoke("sample", contract, "--rows", 200, "--more", "--out", "more.xlsx")
    assert len(read(work.folder / "more.xlsx")) == 193
    done = work.run("sample", contract, "--rows", 9, "--out", "sample.xlsx")
    assert (done.returncode, len(read(work.folder / "sample.xlsx"))) == (2, 7)
