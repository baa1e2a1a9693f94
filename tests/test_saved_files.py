"""Files as their own tools and their owners save them."""

import io
import json
import uuid

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.deliveries import encoded, texts, workbook

from corpus_audit.contract.taxonomy import load_taxonomy
from corpus_audit.errors import UnreadableError
from corpus_audit.sources.cells import as_cell
from corpus_audit.sources.compression import compression_of, open_compressed

ROWS = texts("الشاي بارد", "warm bread")
LABELLED = {"text": "text", "label": "label"}


def task(data, *results):
    return {"id": 1, "data": data, "annotations": [{"completed_by": 3, "result": list(results)}] if results else []}


def result(kind, name, region=None, **value):
    return {"id": region, "type": kind, "from_name": name, "to_name": "text", "value": value}


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_compressed_file_is_read_whole_or_refused(work, suffix):
    name, path = f"a.jsonl.{suffix}", work.folder / "packed"
    with open_compressed(path, compression_of(name), "wb") as file:
        file.write(encoded("a.jsonl", ROWS))
    packed = path.read_bytes()
    assert work.read(name, packed + packed)[0] == ROWS + ROWS
    for damaged in (packed[:-9], encoded("a.jsonl", ROWS)):
        with pytest.raises(UnreadableError, match="is not a whole"):
            work.read(name, damaged)


@pytest.mark.parametrize("delimiter", ",;")
def test_a_space_after_each_delimiter_is_no_part_of_the_cell(work, delimiter):
    content = 'id| text| label\n1| "cold, hard| stale"| neg\n2|  indented| pos\n3| no label|\n'
    rows, lines, rejects = work.read("a.csv", content.replace("|", delimiter), LABELLED)
    assert [(row["text"], row["label"]) for row in rows] == [
        (f"cold, hard{delimiter} stale", "neg"),
        (" indented", "pos"),
        ("no label", ""),
    ]
    assert (lines, rejects) == ([2, 3, 4], {})


def test_a_space_that_the_header_lacks_is_text(work):
    assert work.read("a.csv", "id,text\n1, one\n2, two\n")[0][0]["text"] == " one"


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("above", "rejected"),
    [
        ([["Batch 3", None], ["Vendor", "Cedar"]], []),
        ([["Batch 3", None], ["stale cake", "neg"]], [2]),
        ([[f"dish {n}", "mixed"] for n in range(6)], [1, 2, 3, 4, 5, 6]),
    ],
)
def test_full_rows_above_the_header_are_rejected_and_notes_are_not(work, name, above, rejected):
    table = [*above, ["text", "label"], *[[f"soup {n}", label] for n, label in enumerate(["pos", "neg"] * 2)]]
    as_csv = "".join(f"{text},{label or ''}\n" for text, label in table)
    rows, _, rejects = work.read(name, as_csv if name == "a.csv" else workbook({"S": table}), LABELLED)
    assert (len(rows), rejects) == (4, dict.fromkeys(rejected, "it is a full row above the header"))


def test_the_first_visible_sheet_is_read(work):
    book = openpyxl.load_workbook(io.BytesIO(workbook({"Old": [["text"], ["old"]], "New": [["text"], ["new"]]})))
    book["Old"].sheet_state, book.active = "hidden", 1
    book.save(content := io.BytesIO())
    assert work.read("a.xlsx", content.getvalue())[0] == texts("new")
    assert work.read("a.xlsx", content.getvalue(), sheet="Old")[0] == texts("old")


def test_a_cover_sheet_is_passed_over(work):
    content = workbook({"Empty": [], "Cover": [["Batch 3"], ["Sent in May"]], "Rows": [["text"], ["new"]]})
    assert work.read("a.xlsx", content)[0] == texts("new")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['"he said ""no"""', '"a, b"'], ['he said "no"', "a, b"]),
        (['"he said ""no"""', 'a 5" disk'], ['"he said ""no"""', 'a 5" disk']),
        (['"a saying"', '""'], ['"a saying"', '""']),
    ],
)
def test_quotes_in_a_tsv_are_text_unless_all_are_a_spreadsheets(work, cells, expected):
    content = "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells)
    assert [row["text"] for row in work.read("a.tsv", content)[0]] == expected


def test_where_matches_in_any_case_or_spacing(work):
    rows = texts("a", "b", "c", "d", split=["test", "Test", " TEST\xa0", "tests"])
    assert work.read("a.jsonl", rows, where={"split": "test"})[0] == rows[:3]


def test_parquet_with_half_floats_and_uuids(work):
    halves, key = pa.array(np.array([0.5, np.nan], np.float16)), uuid.UUID(int=255)
    columns = {"text": ["a", "b"], "score": halves, "vector": pa.FixedSizeListArray.from_arrays(halves.take([0, 0]), 1)}
    pq.write_table(pa.table(columns | {"id": pa.array([key.bytes, None], pa.uuid())}), content := io.BytesIO())
    assert work.read("a.parquet", content.getvalue())[0] == [
        {"text": "a", "score": "0.5", "vector": "[0.5]", "id": str(key)},
        {"text": "b", "score": None, "vector": "[0.5]", "id": None},
    ]


def test_json_rows_that_are_lists(work):
    pairs, header = [["cold tea", 1.10], ["short"], ["warm bread", None]], ["text", "score"]
    expected = [{"text": "cold tea", "score": "1.1"}, {"text": "warm bread", "score": None}]
    outcome = (expected, [1, 3], {2: "it is not a list of 2 cells"})
    assert work.read("a.json", json.dumps(pairs), header=header) == outcome
    splits = json.dumps({"train": pairs, "test": pairs[:1]})
    assert work.read("b.json", splits, header=header, field="train") == outcome
    with pytest.raises(UnreadableError, match="'train', 'test'"):
        work.read("b.json", splits, header=header)
    assert work.read("c.json", '{"q1": "yes"}', header=["id", "text"])[0] == [{"id": "q1", "text": "yes"}]


def test_wmt_header_comment_and_weights(work):
    assert work.read("a.tsv", "id\ttext\t# See the manual\n1\tone\n") == ([{"id": "1", "text": "one"}], [2], {})
    categories = ["Source issue", "Accuracy/Creative Reinterpretation", "Source error", "Accuracy/Omission"]
    assert [load_taxonomy("mqm").weight(category, "Major") for category in categories] == [0, 0, 5, 5]


def test_label_studio_answers_replace_what_came_with_the_task(work):
    data = {"text": "cold tea", "label": "todo"}
    tasks = [
        task(data),
        task(data, result("choices", "label", choices=["neg"]), result("number", "stars", number=0)),
        task(data, result("choices", "topics", choices=["tea"]), result("textarea", "text", text=["iced tea"])),
        task(data, result("choices", "topics", choices=["tea", "heat"])),
    ]
    rows = work.read("a.json", json.dumps(tasks))[0]
    assert [(row["label"], row["stars"], row["topics"], row["text_answer"]) for row in rows] == [
        (None, None, None, None),
        ("neg", "0", None, None),
        (None, None, '["tea"]', "iced tea"),
        (None, None, '["tea","heat"]', None),
    ]
    assert {(row["text"], row["label_prefilled"]) for row in rows} == {("cold tea", "todo")}


def test_label_studio_regions(work):
    place = {"start": 0, "end": 8, "text": "cold\\ntea"}
    page = {"start": "/p[1]/text()[1]", "end": "/p[1]/text()[1]", "startOffset": 0, "endOffset": 3, "text": "tea"}
    labelled = result("labels", "errors", "r1", labels=["Style"], **place)
    tasks = [
        task({"text": "cold\ntea"}, labelled, result("choices", "severity", "r1", choices=["Minor"], **place)),
        task({"text": "cold\\ntea"}, labelled),
        task({"text": "<p>tea</p>"}, result("hypertextlabels", "errors", "r1", hypertextlabels=["Style"], **page)),
    ]
    first, second, third = work.read("a.json", json.dumps(tasks))[0]
    assert json.loads(first["spans"]) == [place | {"labels": ["Style"], "text": "cold\ntea", "severity": "Minor"}]
    assert json.loads(second["spans"])[0]["text"] == "cold\\ntea"
    assert (third["spans"], json.loads(third["regions"])) == (None, [{"hypertextlabels": ["Style"], "text": "tea"}])


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_label_studio_flat_exports(work, name):
    common = {"text": "cold\ntea", "annotator": 1, "annotation_id": 1}
    first = {"topics": {"choices": ["tea", "heat"]}, "stars": [{"rating": 4}], "label": []}
    second = {"topics": "tea", "stars": [{"rating": 0}], "label": [{"start": 0, "end": 8, "text": "cold\\ntea"}]}
    written = [common | first, common | second]
    if name == "a.csv":
        written = [{key: as_cell(cell) for key, cell in row.items()} for row in written]
    rows = work.read(name, written)[0]
    assert [(row["topics"], row["stars"]) for row in rows] == [('["tea","heat"]', "4"), ('["tea"]', "0")]
    assert [json.loads(row["label"]) for row in rows] == [[], [{"start": 0, "end": 8, "text": "cold\ntea"}]]


@pytest.mark.parametrize(
    ("index", "columns", "cited"),
    [([40, 0, 7], {}, ("index", 0, None)), (["x", "y", "z"], {"id": "index"}, ("row", 2, "y"))],
)
def test_a_finding_cites_the_index_of_a_data_frame(work, index, columns, cited):
    frame = pd.DataFrame({"text": ["the tea was cold", "", "the bread was warm"]}, index=index)
    audit = work.audit_target({"train": frame}, only="values", columns=columns)
    assert audit.found("values", "unit", "line", "id") == [cited]
