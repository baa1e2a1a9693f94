"""Cells parsed once into lists, turns and spans."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.deliveries import texts

from corpus_audit.engine.stored import open_audit
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.report.publishing import side_of


def view(work, rows, selected, name="a.jsonl", **settings):
    audit = work.audit({name: rows}, "readable", **settings)
    assert audit.result.problems == []
    with open_audit(work.store, side_of(work.store, audit.result.key).manifest) as opened:
        found = opened.context.fetch(f"select {selected} from rows order by seq")
    return [row if len(row) > 1 else row[0] for row in found]


def chat(*turns):
    return [{"role": speaker, "content": content} for speaker, content in turns]


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), max_size=8))
def test_a_list_reads_the_same_however_it_was_printed(words):
    printed = [json.dumps(words), repr(words), str(np.array(words, dtype=object)), repr(np.array(words, dtype=object))]
    printed = [cell for cell in printed if "shape=" not in cell]
    assert list(map(parse_cell, printed)) == [words] * len(printed)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("[0 1\n 2]", [0, 1, 2]),
        ("[np.int64(3), np.str_('a'), None, nan]", [3, "a", None, None]),
        ("[{'start': 0, 'tags': array(['a', 'b'], dtype='<U1')}]", [{"start": 0, "tags": ["a", "b"]}]),
        ("[(0, 4, 'PER')]", [[0, 4, "PER"]]),
        ("{'joy', 'fear'}", ["joy", "fear"]),
        ("[10:30]", None),
        ("{'a': 1, 'b'}", None),
        ("[{}, {'a': (1, 2)}]", [{}, {"a": [1, 2]}]),
        ("(1)", None),
        ("[deleted]", None),
        ("[1 2 ... 8 9]", None),
        ("[1] and [2]", None),
        ("['a'", None),
        ("[" * 5000, None),
    ],
)
def test_printed_cells(cell, value):
    assert parse_cell(cell) == value


def test_a_tool_call_in_one_split_hides_no_leak(work):
    call = {"role": "assistant", "tool_calls": [{"name": "search"}]}
    train = [{"text": [*chat(("user", "one")), call]}, {"text": chat(("user", "two"), ("assistant", "a"))}]
    files = {"train.jsonl": train, "test.jsonl": [{"text": chat(("user", "two"), ("assistant", "b"))}]}
    assert work.audit(files, "leakage").found("leakage", "text") == ["two"]


def test_turns_under_any_names(work):
    parts = [{"type": "text", "text": "look"}, {"type": "image"}]
    rows = [
        {
            "c": chat(
                ("system", "be kind"), ("user", parts), ("assistant", "yes"), ("user", "more"), ("assistant", "no")
            )
        },
        {"c": [{"from": "guest", "value": "hello"}, {"from": "clerk", "value": "welcome"}]},
    ]
    found = view(work, rows, "text, reference, len(turns)", columns={"text": "c", "reference": "c"})
    assert found == [("look\nmore", "no", 5), ("hello", "welcome", 2)]


def test_a_cell_that_lacks_its_columns_shape_is_a_finding(work):
    rows = texts("['a', 'b']", "['c']", "['d', 'e")
    assert work.audit({"a.csv": rows}, "values").found("values", "line") == [4]
    assert work.audit({"a.csv": rows}, "values", shapes={"text": "text"}).found("values", "line") == []


def test_lists_of_each_role(work):
    row = {"t": "['a' 'b']", "g": "B-X O", "c": "{'text': ['x', 'y'], 'label': ['A', 'B']}", "v": "p; q", "s": "٣٫٥"}
    row |= {"r": '["", "one", "two"]', "w": '{"from": "gpt", "value": "fine"}', "l": "plain"}
    columns = {"tokens": "t", "tags": "g", "choices": "c", "votes": "v", "score": "s", "chosen": "w", "rejected": "l"}
    assert view(
        work, [row], "text, tokens, tags, choices, votes, score, chosen, rejected", "a.csv", columns=columns
    ) == [("a b", ["a", "b"], ["B-X", "O"], ["x", "y"], ["p", "q"], 3.5, "fine", "plain")]
    assert view(work, [row], "reference, answers", columns={"text": "l", "reference": "r"}) == [("one", ["one", "two"])]


@pytest.mark.parametrize(
    ("cell", "settings", "spans"),
    [
        ([5, 0, 1, 2, 6], {"layout": "indices"}, [(0, 3, None), (5, 7, None)]),
        ([], {"layout": "indices"}, []),
        ([2, 4], {}, [(2, 4, None)]),
        ({"day": {"span": [0, 2]}, "room": None}, {"start": "span.0", "end": "span.1"}, [(0, 2, "day")]),
        ({"PER": [[0, 2], [3, 5]], "LOC": [6, 7]}, {}, [(0, 2, "PER"), (3, 5, "PER"), (6, 7, "LOC")]),
        ([{"at": {"from": 1, "to": 3}}], {"start": "at.from", "end": "at.to"}, [(1, 3, None)]),
        ({"start": [1], "end": [2], "category": ["x"]}, {}, [(1, 2, "x")]),
        ([{"s": 1, "S": 3}], {"start": "s", "end": "S"}, [(1, 3, None)]),
        ([{"start": 1, "end": 3, "Text": "x"}], {"category": "Text"}, [(1, 3, "x")]),
    ],
)
def test_layouts_of_spans(work, cell, settings, spans):
    selected = "list_transform(spans, lambda span: (span.first, span.last, span.category))"
    assert view(work, [{"text": "abcdefgh", "s": cell}], selected, spans={"column": "s"} | settings) == [spans]


@pytest.mark.parametrize("settings", [{}, {"start": "begin", "end": "stop", "text": "words"}, {"start": "begin"}])
def test_a_field_that_no_span_has_is_the_contracts_mistake(work, settings):
    rows = [{"text": "abc", "s": [{"begin": 0, "stop": 2, "surface": "ab"}]}]
    audit = work.audit({"a.jsonl": rows}, "span_offsets", spans={"column": "s"} | settings)
    assert audit.verdict == "error"
    assert "Their fields are: 'begin', 'stop', 'surface'" in audit.result.problems[0]


def test_a_column_that_holds_lists_only_in_a_later_split(work):
    files = {"train.jsonl": texts("one", r=["a"]), "test.jsonl": texts(chat(("user", "one")), r=[["b", "c"]])}
    audit = work.audit(files, "leakage", columns={"text": "text", "reference": "r"})
    assert audit.found("leakage", "text", "reference") == [("one", "b")]


def test_a_list_of_objects_may_be_indented(work):
    rows = texts("q", r=[json.dumps([{"text": "a"}], indent=1)])
    assert view(work, rows, "answers", "a.csv", columns={"text": "text", "reference": "r"}) == [["a"]]


def test_a_span_with_neither_an_end_nor_a_text_is_a_finding(work):
    rows = texts("abc", "def", s=[[{"start": 0, "end": 3}], [{"start": 1}]])
    assert work.audit({"a.jsonl": rows}, "span_offsets", spans={"column": "s"}).found("span_offsets", "line") == [2]


def test_the_same_question_under_another_system_prompt_is_only_a_near_copy(work):
    rows = texts(*(chat(("system", prompt), ("user", "who are you"), ("assistant", "me")) for prompt in "xyx"))
    audit = work.audit({"a.jsonl": rows}, "unique_text,similar_text")
    assert (audit.found("unique_text", "line"), audit.found("similar_text", "line")) == ([3], [2])


def test_a_multi_hot_label_is_the_set_of_its_positions(work):
    rows = texts("a", "b", "c", y=[[0, 1, 0], [1, 0, 1], [0, 1]])
    assert view(work, rows, "labels", columns={"text": "text", "label": "y"}) == [["1"], ["0", "2"], ["0", "1"]]


def test_a_text_of_invisible_marks_is_blank(work):
    rows = texts("\u200f \u200b", "\u200fa", id="12")
    assert work.audit({"a.csv": rows}, "values").found("values", "line") == [2]


def test_a_delivered_column_cannot_stand_in_for_a_typed_one(work):
    rows = [
        {"text": "abc", "s": [{"start": 0, "end": 1, "text": "c"}], "_typed_spans_hold": True, "_TYPED_text_0": n}
        for n in "xy"
    ]
    audit = work.audit({"a.jsonl": rows}, "span_offsets,unique_text", spans={"column": "s"})
    assert (audit.found("span_offsets", "line"), audit.found("unique_text", "line")) == ([1, 2], [2])


@pytest.mark.parametrize("other", ["b.jsonl", "b.parquet"])
def test_spans_that_came_in_types_read_as_those_that_came_as_text(work, other):
    rows = [{"text": "abc", "s": cell} for cell in ([{"end": 2, "start": 1, "note": "n", "category": 7}], [], None)]
    files, span = (
        {"a.parquet": rows, other: rows},
        {"first": 1, "last": 2, "text": None, "category": "7", "severity": None},
    )
    audit = work.audit(files, "readable", splits={"all": list(files)}, spans={"column": "s"})
    with open_audit(work.store, side_of(work.store, audit.result.key).manifest) as opened:
        assert opened.context.fetch("select spans from rows order by seq") == [([span],), ([],), ([],)] * 2


def test_small_files_that_are_typed_together_keep_their_order_and_places(work):
    files = {f"{number}.jsonl": [{"text": f"t{number}", "y": [number]}] * 2 for number in range(5)}
    files["2.jsonl"] = [{"text": "t2", "y": [2], "note": "another column"}]
    audit = work.audit(files, "readable", splits={"all": "*.jsonl"}, columns={"text": "text", "label": "y"})
    with open_audit(work.store, side_of(work.store, audit.result.key).manifest) as opened:
        found = opened.context.fetch("select file, line, labels from rows")
    assert found == [(name, line, [name[0]]) for name, rows in files.items() for line in range(1, len(rows) + 1)]
