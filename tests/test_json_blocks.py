"""The compiled pass over JSON Lines gives the careful reader's cells, or gives up."""

import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.requests import request_for

from corpus_audit.readers.json_blocks import parsed_block
from corpus_audit.readers.json_lines import parse_objects
from corpus_audit.readers.streams import Block, lines_of

FLAT = pa.schema(dict.fromkeys(["text", "نص", 'a"b', ""], pa.string()))
WITH_SPANS = FLAT.append(pa.field("spans", pa.list_(pa.struct({"start": pa.int64(), "text": pa.string()}))))
TEXTS = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from('"\\/\n\t\0ع😊\x7f߿ࠀ\uffff'), max_size=8)
SPANS = st.lists(st.builds(dict, start=st.integers(-(2**63), 2**63 - 1), text=TEXTS), max_size=3)
ROWS = st.builds(
    lambda cells, spans: cells | spans,
    st.dictionaries(st.sampled_from(FLAT.names), TEXTS | st.none(), min_size=1),
    st.fixed_dictionaries({}, optional={"spans": SPANS | st.none()}),
)
LINES = st.builds(
    json.dumps, ROWS, ensure_ascii=st.booleans(), separators=st.sampled_from([(",", ":"), (", ", ": "), ("\t,", " :")])
)
NUMBERS = st.from_regex(r"-?(0|[1-9][0-9]{0,21})(\.[0-9]{1,18})?([eE][-+]?[0-9]{1,3})?", fullmatch=True)


def fast_rows(lines, schema=WITH_SPANS):
    rows = parsed_block(Block("".join(f"{line}\n" for line in lines).encode(), damaged=False), schema)
    return None if rows is None else rows.to_pylist()


def as_row(line):
    """By Python's parser, with a number or boolean at the top as it is written."""
    pairs = json.loads(line, object_pairs_hook=list)
    assert len(dict(pairs)) == len(pairs)
    row, as_written = json.loads(line), json.loads(line, parse_int=lambda digits: str(int(digits)), parse_float=str)
    cells = {key: json.dumps(value) if isinstance(value, bool) else value for key, value in as_written.items()}
    return dict.fromkeys(WITH_SPANS.names) | cells | {"spans": row.get("spans")}


@given(st.lists(LINES, min_size=1, max_size=4), st.sampled_from(["", "\r", " "]))
def test_plain_lines_are_read_in_any_spelling(lines, end):
    # The padding makes room for the cells of the keys that a line leaves out.
    assert fast_rows([" " * 20 + line + end for line in lines]) == list(map(as_row, lines))


@settings(max_examples=600)
@given(LINES, st.data())
def test_a_damaged_line_is_given_up_or_read_as_python_reads_it(line, data):
    start = data.draw(st.integers(0, len(line)))
    end = data.draw(st.sampled_from([start, start + 1, start + 2, len(line)]))
    inserted = data.draw(st.sampled_from(["", *'"\\{}[],:0-.eu\t\r', "null", "true", "\\ud83d", "\\udc00"]))
    lines = ['{"text": "first, and long enough to make room"}', line[:start] + inserted + line[end:]]
    assert (rows := fast_rows(lines)) is None or rows == list(map(as_row, lines))


@pytest.mark.parametrize(
    "value",
    [
        *("01", "-", "1.", ".5", "1e", "1e+", "+1", "0x10", "1 2", "NaN", "tru", "nul", "falsey", "", "[]", "{}"),
        *(r'"\x41"', r'"\u00g0"', r'"\ud83d"', r'"\ud83d\u0041"', r'"\ude0a\ud83d"', '"a\tb"', '"open', '"a\\'),
        *('"a",', '"a"} {"text": "b"', '"a", "text": "b"', 'null, "text": "b"', '"a", "other": 1'),
        '"a", "spans": "[]"',
        '"a", "spans": [{"start": 1, "text": "a"},]',
        '"a", "spans": [{"text": "a", "start": 1}]',
        '"a", "spans": [{"start": "1", "text": "a"}]',
        '"a", "spans": [{"start": 1.0, "text": "a"}]',
        '"a", "spans": [{"start": 1, "text": 2}]',
        '"a", "spans": [{"start": 1, "text": "a", "more": 3}]',
    ],
)
def test_what_is_not_plain_is_given_up(value):
    sound = '{"text": "a line that is long enough to make room"}'
    odd = f'{{"text": {value}}}'
    assert fast_rows([sound, sound]) is not None
    assert fast_rows([sound, odd]) is fast_rows([odd, sound]) is None


def test_lines_that_leave_out_most_columns_take_no_more_room_than_their_block():
    wide = pa.schema({f"column {number}": pa.string() for number in range(5000)})
    assert fast_rows(['{"column 1": 1}'] * 10_000, wide) is None


@settings(max_examples=30)
@given(st.lists(NUMBERS | st.sampled_from(["-0", "-0.0", "9.000000000000001", "true"]), min_size=1, max_size=3))
def test_both_ways_keep_a_number_as_it_is_written(work, numbers):
    lines = [f'{{"text": {number}}}' for number in numbers]
    with request_for(work, "a.jsonl", "") as request:
        careful = parse_objects(request, lines_of("\n".join(lines).encode()), np.arange(len(lines)), damaged=False)
    expected = [{"text": "0" if number == "-0" else number} for number in numbers]
    assert fast_rows(lines, careful.cells.schema) == expected
    assert careful.cells.to_pylist() == expected
