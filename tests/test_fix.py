import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import invoke
from support.deliveries import encoded, texts, workbook
from support.repairs import fixed, logged

from corpus_audit.demo import demo_contracts

SPANS = {"column": "s"}


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.parquet", "a.xlsx", "a.csv.gz"])
def test_untouched_rows_read_back_the_same_and_a_second_fix_changes_nothing(work, name):
    is_nested = name in ("a.jsonl", "a.json", "a.parquet")
    contract = {"spans": SPANS, "columns": {"id": "id", "text": "text"}}

    def row(number, text, slip):
        spans = [{"text": "X", "start": len(text), "end": len(text) + 1 + slip, "score": 0.5}]
        return {"id": f"00{number}", "text": f"{text}X ", "s": spans if is_nested else json.dumps(spans)}

    def content(rows):
        # One cell of two lines keeps a TSV quoted, whichever rows go.
        data = encoded(name.removesuffix(".gz"), [row(0, "two\nlines", 0), *rows])
        return gzip.compress(data) if name.endswith(".gz") else data

    @settings(max_examples=2)
    @given(st.lists(st.text('a",;\\ق😀[', max_size=5), min_size=3, max_size=3, unique=True), st.data())
    def holds(pool, data):
        drawn = data.draw(
            st.lists(st.tuples(st.sampled_from(pool), st.sampled_from([1, 0, -1])), min_size=4, max_size=8)
        )
        firsts = {text: n for n, (text, _) in reversed(list(enumerate(drawn)))}
        expected = content([row(n, text, 0) for n, (text, _) in enumerate(drawn) if firsts[text] == n])
        once, _ = fixed(work, {name: content([row(n, *cells) for n, cells in enumerate(drawn)])}, **contract)
        assert work.read(name, once[name]) == work.read(name, expected)
        twice, repairs = fixed(work, once, **contract)
        assert (twice, repairs.made) == (once, {})

    holds()


@pytest.mark.parametrize(
    ("name", "before", "after", "part"),
    [
        (
            "a.jsonl",
            '\ufeff{ "text":"a \\u0642", "n":1.10, "s":[{"end":9,"start":"1" ,"text":"ق"}]}\r\n'
            'broken\r\n{"text":"b"}\r\n{"text":"b"}',
            '\ufeff{ "text":"a \\u0642", "n":1.10, "s":[{"end":3,"start":"2" ,"text":"ق"}]}\r\n'
            'broken\r\n{"text":"b"}\r\n',
            {},
        ),
        (
            "a.json",
            '{"v": 1.0, "data": [\n {"text": "b", "s": []},\n 7,\n {"text": "b"},\n {"text": "b"}\n]}',
            '{"v": 1.0, "data": [\n {"text": "b", "s": []},\n 7\n]}',
            {},
        ),
        (
            "a.csv",
            "Title\n\nTEXT;s\n\"ق\nق\";\n\"ق\nق\";\nأ ب;[{'start': 0, 'end': 1, 'text': 'ب'}]",
            "Title\n\nTEXT;s\n\"ق\nق\";\nأ ب;[{'start': 2, 'end': 3, 'text': 'ب'}]",
            {"encoding": "cp1256"},
        ),
        ("a.tsv", "text\ts\r\nق\t\r\nق\t\r\n", "text\ts\r\nق\t\r\n", {"encoding": "utf-16"}),
        (
            "a.jsonl",
            '{"text": "a b", "s": {"start": [0, 0], "text": ["a", "b"]}}\n',
            '{"text": "a b", "s": {"start": [0, 2], "text": ["a", "b"]}}\n',
            {},
        ),
    ],
    ids=range(5),
)
def test_every_other_byte_stays(work, name, before, after, part):
    encoding = part.get("encoding", "utf-8")
    files, _ = fixed(work, {name: before.encode(encoding)}, splits={"a": {"files": name} | part}, spans=SPANS)
    assert files[name] == after.encode(encoding)


def test_squad_and_label_studio(work):
    def squad(start, count):
        questions = [{"text": "what", "s": [{"text": "cat", "start": start}]}] * count
        return json.dumps({"data": [{"paragraphs": [{"context": "a cat", "qas": questions}]}]}, indent=1).encode()

    assert fixed(work, {"a.json": squad(1, 3)}, spans=SPANS | {"over": "context"})[0]["a.json"] == squad(2, 1)

    def studio(end, count):
        results = [{"type": "choices", "value": {"choices": ["x"]}}, {"value": {"start": 0, "end": end, "text": "a"}}]
        return json.dumps([{"data": {"text": "a b"}, "annotations": [{"result": results}]}] * count).encode()

    assert fixed(work, {"a.json": studio(2, 2)}, spans={"column": "spans"})[0]["a.json"] == studio(1, 1)


@pytest.mark.parametrize(("side", "train", "test"), [("earlier", "b\n", "a\nc\n"), ("later", "a\nb\na\n", "c\n")])
def test_leaked_rows_go_from_one_side(work, side, train, test):
    splits = {name: {"lines": {"text": f"{name}.txt"}} for name in ("train", "test")}
    files, _ = fixed(work, {"train.txt": "a\nb\na\n", "test.txt": "a\nc\n"}, False, side, splits=splits)
    assert files == {"train.txt": train.encode(), "test.txt": test.encode()}


def test_it_never_picks_between_labels(work):
    files, _ = fixed(work, {"a.csv": "text,y\na,x\na,y\na,x\n"}, columns={"text": "text", "label": "y"})
    assert files["a.csv"] == b"text,y\na,x\na,y\n"


def test_a_workbook_with_formulas_keeps_its_row_numbers(work):
    content = workbook({"S": [["text", "n"], ["a", 1], ["a", 2], ["a", "=B2"], ["b", "=B4"]]})
    files, repairs = fixed(work, {"a.xlsx": content}, columns={"id": "n", "text": "text"})
    assert list(openpyxl.load_workbook(io.BytesIO(files["a.xlsx"]))["S"].values)[1:] == [
        ("a", 1),
        (None, None),
        ("a", "=B2"),
        ("b", "=B4"),
    ]
    assert repairs.refused == {"it holds a formula": 1}


def test_a_turn_of_a_conversation_is_left_and_reported(work):
    files = {"a.jsonl": encoded("a.jsonl", [{"text": ["a", "a"]}])}
    copied, repairs = fixed(work, files, splits={"a": {"files": "a.jsonl", "unnest": "text"}})
    assert (copied, list(repairs.refused.values())) == (files, [1])


def test_the_command_logs_its_changes_and_audits_the_copy(work):
    done = work.run("fix", demo_contracts()[0], "--out", "copy", "--drop-leaked")
    assert "Re-anchored 5 spans and dropped 1 row" in done.stdout
    assert (done.returncode, "span_offsets" in done.stdout) == (0, False)
    log = logged(work.folder / "copy", "change", "line", "new_offsets")
    assert (len(log), log[:2]) == (6, [("drop", "1", ""), ("re-anchor", "5", "0:4")])
    assert work.store.history("demo-error-spans").deliveries() == []


@pytest.mark.parametrize(("out", "message"), [("data", "not an empty folder"), ("data/new", "inside the delivery")])
def test_nothing_is_written_over(work, out, message):
    done = work.run("fix", work.contract({"a.csv": texts("a")}), "--out", out)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert [path.name for path in (work.folder / "data").iterdir()] == ["a.csv"]


QUESTION = "how many camels does the trader have left after he sells three of them"
PROMPT = "read the review below with great care and then say in one word what the guest felt about the stay"


@pytest.mark.parametrize(
    ("side", "leakage", "dropped"),
    [
        ("earlier", {}, [("train", "2")]),
        ("later", {}, [("test", "2")]),
        ("earlier", {"level": "normalized"}, []),
        ("earlier", {"per": "d"}, []),
    ],
)
def test_a_text_inside_a_longer_one_is_dropped_and_a_shared_prompt_is_not(work, side, leakage, dropped):
    files = {
        "train.csv": texts(f"Answer this: {QUESTION}? Four.", f"{PROMPT}: fine", d=["EG", "EG"]),
        "test.csv": texts(QUESTION, f"{PROMPT}: dirty", f"{PROMPT}: noisy", d=["MA", "EG", "EG"]),
    }
    fixed(work, files, False, side, checks={"leakage": leakage})
    assert logged(work.folder / "copy", "split", "line") == dropped


CARD = """\ufeff---\r
pretty_name: تجربة\r
dataset_info:\r
  splits:\r
  - {{name: train, num_examples: {}}}  # as counted\r
  - name: validation\r
    num_examples: {}\r
---\r
num_examples: 3\r
"""
CARD_FILES = {"train.csv": texts("a", "a", "b"), "dev.csv": texts("c", "c", "c")}
CARD_SPLITS = {"train": "train.csv", "dev": "dev.csv"}


def test_the_cards_counts_are_lowered_and_a_wrong_one_stays_wrong(work):
    files, repairs = fixed(work, CARD_FILES | {"README.md": CARD.format(3, 10)}, splits=CARD_SPLITS)
    assert (files["README.md"].decode(), repairs.is_card_updated) == (CARD.format(2, 8), True)


def test_a_count_that_cannot_be_lowered_is_named(work):
    card = CARD.format("&rows 3", "*rows")
    contract = work.contract(CARD_FILES | {"README.md": card}, splits=CARD_SPLITS)
    done = invoke("fix", contract, "--out", "copy", "--drop-duplicates")
    assert (done.exit_code, "Correct README.md by hand" in " ".join(done.stdout.split())) == (1, True)
    assert (work.folder / "copy/README.md").read_bytes() == card.encode()
