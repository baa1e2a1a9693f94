"""A repair loses nothing that was not a repeat, and keeps nothing of what it dropped."""

import io
import json
import os
import signal
import subprocess

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support.deliveries import COMMAND, texts
from support.repairs import fixed, logged, unzipped

from corpus_audit.repair.log import LOG_FILE


def test_a_row_is_dropped_only_if_every_column_but_the_id_is_the_same(work):
    content = "id,text,note\n1,a,x\n2,a,y\n3,a ,x\n4,a,\n5,a,x \n"
    files, _ = fixed(work, {"a.csv": content}, columns={"id": "id", "text": "text"})
    assert files["a.csv"].decode() == content.replace("3,a ,x\n", "")


def test_an_id_that_has_another_role_is_compared(work):
    content = "n,dialect,text\n1,EG,a\n1,MA,a\n2,MA,a\n"
    files, _ = fixed(work, {"a.csv": content}, columns={"id": ["n", "dialect"], "dialect": "dialect", "text": "text"})
    assert files["a.csv"].decode() == content.replace("2,MA,a\n", "")


def test_spans_that_differ_in_any_field_are_kept(work):
    spans = [[{"start": 0, "end": 1, "text": "a", "weight": weight}] for weight in (1, 5, 1)]
    _, repairs = fixed(work, {"a.jsonl": texts("a", "a", "a", s=spans)}, spans={"column": "s"})
    assert (repairs.made, logged(work.folder / "copy", "line")) == ({"drop": 1}, [("3",)])


def test_two_recordings_of_one_text_are_kept(work):
    rows = texts("a", "a", audio=[{"bytes": b"one", "path": None}, {"bytes": b"two", "path": None}])
    files, repairs = fixed(work, {"a.parquet": rows})
    assert pq.read_table(io.BytesIO(files["a.parquet"])).to_pylist() == rows
    assert list(repairs.refused) == ["the file has audio or images, which are not compared"]


def test_translations_that_share_a_source_file_stay_aligned(work):
    files = {"en.txt": "a\na\na\n", "eg.txt": "x\nx\nx\n", "ma.txt": "y\nz\ny\n"}
    parts = [{"lines": {"text": "en.txt", "reference": f"{name}.txt"}} for name in ("eg", "ma")]
    copied, repairs = fixed(work, files, splits={"a": parts}, columns={"text": "text", "reference": "reference"})
    assert copied == {"en.txt": b"a\na\n", "eg.txt": b"x\nx\n", "ma.txt": b"y\nz\n"}
    assert (repairs.made, sum(repairs.refused.values())) == ({"drop": 2}, 1)


@pytest.mark.parametrize("side", ["earlier", "later"])
def test_the_log_quotes_no_private_row_nor_a_row_that_equals_one(work, side):
    columns = {"id": "id", "text": "text", "label": "y"}
    work.write(
        {"SECRET.csv": "id,text,y\nSECRET1,SECRET a,SECRET\nSECRET2,SECRET b,SECRET\nSECRET3,SECRET b,SECRET\n"}, "own"
    )
    splits = {"train": "train.csv", "test": {"source": "own", "files": "SECRET.csv"}}
    fixed(
        work, {"train.csv": "id,text,y\n1,SECRET a,p\n2,open,p\n3,open,p\n"}, True, side, splits=splits, columns=columns
    )
    assert "SECRET" not in (work.folder / "copy" / LOG_FILE).read_text()
    assert len(log := logged(work.folder / "copy", "split", "line", "text")) == 3
    assert ("train", "4", "open") in log


def workbook_with_extras():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet("S")
        for number, row in enumerate([("text", "note", "n"), ("GONE text", "GONE note", 1), ("stays", "both", 2)]):
            sheet.write_row(number, 0, row)
        sheet.write_url("B2", "https://example.org/GONE", string="GONE note")
        sheet.write_url("B3", "https://example.org/stays", string="both")
        sheet.write_comment("A2", "GONE comment")
        sheet.write_comment("A3", "kept comment")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "=S!$A$2:$A$3", "values": "=S!$C$2:$C$3"})
        sheet.insert_chart("F2", chart)
        book.add_worksheet("Other").write_row(0, 0, ["both", "elsewhere"])
    return content.getvalue()


def test_nothing_of_a_dropped_row_stays_in_a_workbook(work):
    splits = {"train": {"files": "train.xlsx", "sheet": "S"}, "test": "test.csv"}
    files, _ = fixed(work, {"train.xlsx": workbook_with_extras(), "test.csv": texts("GONE text")}, splits=splits)
    assert b"GONE" not in unzipped(files["train.xlsx"])
    book = openpyxl.load_workbook(io.BytesIO(files["train.xlsx"]))
    assert [list(sheet.values)[-1] for sheet in book] == [("stays", "both", 2), ("both", "elsewhere")]
    assert (book["S"]["A3"].comment.text, book["S"]["B3"].hyperlink.target[-5:]) == ("kept comment", "stays")


@pytest.mark.parametrize("writer", [pq.ParquetWriter, pa.ipc.new_file, pa.ipc.new_stream])
def test_nothing_of_a_dropped_row_stays_in_a_dictionary(work, writer):
    cells = ["GONE, and long enough", "stays", "stays too"]
    table = pa.table({"text": pa.array(cells).dictionary_encode()})
    table = table.append_column("all", pa.array([[cell] for cell in cells], pa.list_(table["text"].type)))
    name, content = "train.parquet" if writer is pq.ParquetWriter else "train.arrow", io.BytesIO()
    with writer(content, table.schema) as file:
        file.write_table(table)
    files, _ = fixed(work, {name: content.getvalue(), "test.csv": texts(cells[0])})
    assert b"GONE" not in files[name]
    assert [row["text"] for row in work.read(name, files[name])[0]] == cells[1:]


def test_a_squad_paragraph_goes_with_its_last_question(work):
    def squad(*questions):
        paragraphs = [{"context": f"about {question}", "qas": [{"text": question}]} for question in questions]
        return json.dumps({"data": [{"paragraphs": paragraphs}]}).encode()

    files, _ = fixed(work, {"train.json": squad("gone", "stays"), "test.json": squad("gone")})
    assert files["train.json"] == squad("stays")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_fix_that_is_killed_leaves_no_copy_behind(work, stop):
    notes = {f"notes/{number}.md": "" for number in range(3000)}
    contract = work.contract({"a.csv": texts("a", "a")} | notes, splits={"a": "a.csv"})
    command = [COMMAND, "fix", contract, "--drop-duplicates", "--out", "release/copy"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not list(work.store.scratch.root.glob("*/copy/a.csv")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        os.kill(process.pid, stop)
    assert sorted(path.name for path in work.folder.iterdir()) == ["contract.yaml", "data"]
    assert stop == signal.SIGKILL or not list(work.store.scratch.root.glob("*/copy"))
