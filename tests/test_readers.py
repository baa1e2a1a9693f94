import datetime
import gzip
import io
import json
import re

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.deliveries import encoded, texts, workbook

from corpus_audit.errors import UnreadableError
from corpus_audit.readers import json_document, streams
from corpus_audit.readers.delimited_syntax import Syntax

FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
AS_TYPED = texts(
    "007", "None", "NA", "2024-1-5", " padded ", "1e5", "true", "الأكل بارد، وما عجبني", id=list("abcdefgh")
)
CLEAN = [{"id": "1", "text": "الغرفة واسعة, بزاف"}, {"id": "2", "text": "two"}]
BOTH = {"id": "id", "text": "text"}


@pytest.fixture
def tiny_blocks(monkeypatch):
    for module in (streams, json_document):
        monkeypatch.setattr(module, "BLOCK_BYTES", 37)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("suffix", FORMATS)
def test_values_stay_as_typed(work, suffix, packed):
    content = encoded(f"a.{suffix}", AS_TYPED)
    rows, _, rejects = work.read(f"a.{suffix}{'.gz' * packed}", gzip.compress(content) if packed else content)
    assert (rows, rejects) == (AS_TYPED, {})


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
def test_any_text_survives_any_block_boundary(work, tiny_blocks, suffix):
    @settings(max_examples=25)
    @given(st.lists(st.text('a"\\,;\t\r\n []{}ق😀\u2028\ufeff', min_size=1, max_size=30), min_size=1, max_size=12))
    def survives(values):
        written = [{"id": str(n), "text": text} for n, text in enumerate(values)]
        content = encoded(f"a.{suffix}", written)
        rows, lines, rejects = work.read(f"a.{suffix}", content, BOTH)
        assert (rows, rejects) == (written, {})
        if suffix == "csv":
            assert all(content.splitlines()[line - 1].startswith(b"%d," % n) for n, line in enumerate(lines))

    survives()


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('\ufeffid,text\r\n1,"الغرفة واسعة, بزاف"\r\n2,two\r\n', [2, 3]),
        ('id,text\r1,"الغرفة واسعة, بزاف"\r2,two', [2, 3]),
        ('id,text\n1,"الغرفة واسعة, بزاف"\r\n\n  \n,\n2,two\n\n', [2, 6]),
        ("id;text\n1;الغرفة واسعة, بزاف\n2;two\n;\n", [2, 3]),
        ("sep=;\nid;text\n1;الغرفة واسعة, بزاف\n2;two\n", [3, 4]),
        ("id|text\n1|الغرفة واسعة, بزاف\n2|two\n", [2, 3]),
        ("id\ttext\n1\tالغرفة واسعة, بزاف\n2\ttwo\n", [2, 3]),
        ('"id"\t"text"\n"1"\t"الغرفة واسعة, بزاف"\n"2"\t"two"\n', [2, 3]),
        ('\nBatch 3, "final"\n\n ID ,TEXT\n1,"الغرفة واسعة, بزاف"\n2,two\n', [5, 6]),
        ('Text,\nid,text\n1,"الغرفة واسعة, بزاف"\n2,two\n', [3, 4]),
        ('id,text,\n1,"الغرفة واسعة, بزاف"\n2,two\n', [2, 3]),
    ],
)
def test_csv_as_people_save_it(work, content, lines):
    assert work.read("a.csv", content, BOTH) == (CLEAN, lines, {})


@pytest.mark.parametrize("quoted", [False, True])
@settings(max_examples=300)
@given(st.lists(st.sampled_from(["a", ",", '"', '"a,"', "\n", "\r\n", "\r", ",a\n"]), max_size=8))
def test_the_quick_look_at_csv_vouches_only_for_what_the_pattern_matches(quoted, pieces):
    syntax, data = Syntax(",", quoted), "".join([*pieces, "\n"]).encode()
    if lines := syntax.sound_lines(data, 2):
        assert re.fullmatch(b"(?:%s)+" % syntax.record(2), data)
        assert lines == len(data.splitlines())
    assert Syntax(",", quoted=True).sound_lines(b'"a ""b""\nc",\r\n,d\n', 2) == 3


def test_each_broken_csv_line_is_rejected_alone(work):
    content = 'id,text\n1,"two\nlines"\n2,"never closed\n3,fine\n4,too,many\n5\n6,"also fine"\n7,"cut of'
    rows, lines, rejects = work.read("a.csv", content)
    assert ([row["id"] for row in rows], lines) == (["1", "3", "6"], [2, 5, 8])
    assert list(rejects) == [4, 6, 7, 9]
    assert rejects[6] == "it has 3 cells where the header has 2"


def test_quotes_that_were_not_doubled_stay_in_the_text(work):
    rows, _, rejects = work.read("a.csv", 'id,text\n"1","قال "لا" و,مشى"\n2,"no" he said\n3,a 5" disk\n')
    assert ([row["text"] for row in rows], rejects) == (['قال "لا" و,مشى', '"no" he said', 'a 5" disk'], {})


def test_a_tsv_is_quoted_only_if_that_breaks_fewer_lines(work):
    bare = 'id\ttext\n1\t"so it begins\n2\tand ends"\n'
    assert [row["text"] for row in work.read("a.tsv", bare)[0]] == ['"so it begins', 'and ends"']
    rows, _, rejects = work.read("a.tsv", bare + "3\n")
    assert (len(rows), list(rejects)) == (2, [4])
    assert work.read("a.tsv", 'id\ttext\n1\t"a ""b""\nc"\n2\td\n')[:2] == (
        [{"id": "1", "text": 'a "b"\nc'}, {"id": "2", "text": "d"}],
        [2, 4],
    )


def test_a_single_column_may_hold_commas(work):
    assert work.read("a.csv", 'text\none, two\n"three, four"\n')[0] == texts("one, two", "three, four")


def test_a_data_cell_is_not_taken_for_the_header(work):
    with pytest.raises(UnreadableError, match=r"no column 'text'\. Its columns are: 'sentence', 'kind'"):
        work.read("a.csv", "sentence,kind\none,image\ntwo,text\nthree,image\n")


def test_each_broken_json_line_is_rejected_alone(work):
    lines = [b'{"text": "\xd9\x82"}', b'{"text": "cut', b"", b"[1]", b'{"text": 1, "text": 2}', b'{"text": "\xd9']
    lines += [b'{"text": "\\ud83d"}', b'\xef\xbb\xbf{"text": "\xd8\xb7", "late": null}', b"null"]
    rows, places, rejects = work.read("a.jsonl", b"\n".join(lines))
    assert ([row["text"] for row in rows], places) == (["ق", "ط"], [1, 8])
    assert {line: reason.split(":")[0] for line, reason in rejects.items()} == {
        2: "it is not valid JSON",
        4: "it is not a JSON object",
        5: "it gives one key twice",
        6: "it holds bytes that are not UTF-8",
        7: "an escape in it stands for half of a character",
        9: "it is not a JSON object",
    }


def test_json_numbers_keep_their_spelling_and_nan_is_missing(work):
    numbers = ["1.10", "1e3", "1.0", "12345678901234567890123", "NaN", '"NaN"', '"x\\": 1.50,"', "0.00001"]
    rows = work.read("a.jsonl", "".join(f'{{"text": {number}}}\n' for number in numbers))[0]
    assert rows == texts(*numbers[:4], None, "NaN", 'x": 1.50,', "0.00001")


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table", "lines", "lists", "wrapped"])
def test_json_documents_of_each_layout(work, orient):
    frame = pd.DataFrame(CLEAN)
    special = {"lines": encoded("a.jsonl", CLEAN), "lists": json.dumps(frame.to_dict("list"))}
    special["wrapped"] = json.dumps({"version": "1", "rows": CLEAN, "more": [1]}, indent=1)
    rows = work.read("a.json", special.get(orient) or frame.to_json(orient=orient), BOTH)[0]
    assert [{key: row[key] for key in BOTH} for row in rows] == CLEAN


def test_json_rows_are_numbered_by_line_unless_all_are_on_one(work):
    assert work.read("a.json", json.dumps({"data": CLEAN}, indent=1))[1] == [3, 7]
    assert work.read("a.json", json.dumps(CLEAN))[1] == [1, 2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"text": "a"},\n{"text": "b', "cut off"),
        ("a.json", '[{"text": "a"},\n{"text" "b"}]', "line 2: it is not valid JSON"),
        ("a.json", '[{"text": "a"}] [{"text": "b"}]', "goes on after"),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', "name one as `field`"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 5000 + "]" * 5000 + "}", "line 1, is nested deeper"),
        ("a.csv", "text\nقطة\n".encode("cp1256"), r"a\.csv, line 2.*`encoding`"),
        ("a.csv", "text\nقطة\n".encode("utf-16"), "`encoding`"),
        ("a.csv", "text,Text,text\n1,2,3\n", "2 columns called 'text'"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"a\n" * 999)[:-9], "not a whole gzip"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("a.parquet", encoded("a.parquet", CLEAN)[:-9], "not a whole Parquet"),
        ("a.xlsx", "text\na\n", "cannot be opened as a workbook"),
        ("a.dat", "text\na\n", "give `format`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(work, name, content, message):
    with pytest.raises(UnreadableError, match=message):
        work.read(name, content)


def test_a_line_past_the_limit_is_refused(work, tiny_blocks, monkeypatch):
    monkeypatch.setattr(streams, "LONGEST_LINE", 100)
    with pytest.raises(UnreadableError, match="line 3: a row is longer than the limit"):
        work.read("a.csv", "text\nshort\n" + "x" * 500 + "\n")


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16"])
def test_a_declared_encoding(work, tiny_blocks, encoding):
    assert work.read("a.csv", encoded("a.csv", CLEAN).decode().encode(encoding), encoding=encoding)[0] == CLEAN


def test_workbook_cells_typed_as_numbers_dates_and_errors(work):
    cells = [7, 2.5, 1220650000000000001, datetime.date(2024, 1, 5), True, "#NAME?"]
    sheets = {"Notes": [["x"]], "Dev": [[], [None, "Batch 3"], [], [None, " Text"], *([None, cell] for cell in cells)]}
    rows, lines, _ = work.read("a.xlsx", workbook(sheets), sheet="dev")
    assert rows == texts("7", "2.5", "1.22065E+18", "2024-01-05", "true", "#NAME?")
    assert lines == [5, 6, 7, 8, 9, 10]
    with pytest.raises(UnreadableError, match="Its sheets are: 'Notes', 'Dev'"):
        work.read("a.xlsx", workbook(sheets), sheet="Test")


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused(work):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "text", "x"
    book.save(out)
    with pytest.raises(UnreadableError, match="stray cells"):
        work.read("a.xlsx", out.getvalue())


def test_parquet_types(work):
    table, out = {"text": pa.array(["a"]).dictionary_encode(), "n": [2**62], "f": [float("nan")]}, io.BytesIO()
    pq.write_table(pa.table(table | {"l": [[{"k": "ق"}]], "audio": [{"bytes": b"\xff", "path": "a"}]}), out)
    assert work.read("a.parquet", out.getvalue())[0] == [{"text": "a", "n": str(2**62), "f": None, "l": '[{"k":"ق"}]'}]


def test_header_set_and_where(work):
    part = {"format": "tsv", "header": ["text", "status"], "where": {"status": ["final", "007"]}, "set": {"d": "Gulf"}}
    rows, lines, _ = work.read("a.0", "a\tfinal\nb\tdraft\nc\t007\nd\t7\n", **part)
    assert (rows, lines) == (texts("a", "c", status=["final", "007"], d=["Gulf"] * 2), [1, 3])
    with pytest.raises(UnreadableError, match="no column 'state'"):
        work.read("a.csv", CLEAN, where={"state": "final"})


def test_unnest_goes_in_step_and_loses_no_row(work):
    talks = [{"en": [{"t": "a"}, {"t": "b"}], "ar": [{"t": "أ"}]}, {"en": [], "ar": []}]
    rows, lines, _ = work.read("a.jsonl", talks, {"text": "en.t", "reference": "ar.t"}, unnest=["en", "ar"])
    assert ([(row["en.t"], row["ar.t"]) for row in rows], lines) == ([("a", "أ"), ("b", None), (None, None)], [1, 1, 2])


def test_every_line_of_line_files_is_a_row(work, tiny_blocks):
    work.write({"b.txt": "".join(f"{n}\r\n" for n in range(30))})
    lines = ['"a",\tb', "", *(f"a longer line {n}" for n in range(28))]
    rows = work.read("a.txt", "\n".join(lines), lines={"text": "a.txt", "n": "b.txt"})[0]
    assert rows == texts(*lines, n=list(map(str, range(30))))
    with pytest.raises(UnreadableError, match=r"a\.txt has 2, b\.txt has 30"):
        work.read("a.txt", "a\nb\n", lines={"text": "a.txt", "n": "b.txt"})
