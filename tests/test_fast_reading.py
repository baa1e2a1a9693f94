"""The fast ways of reading give what the careful ones give."""

import json
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_audit.readers import json_blocks, json_lines, splits, writing
from corpus_audit.readers.typed import columns
from corpus_audit.text.code_points import code_points
from corpus_audit.text.folding import folded
from corpus_audit.text.text_hash import text_hashes

SOUND = '{"id": 1, "text": "a \\"b\\" \\\\ \\u0645", "ok": true, "s": [{"start": 0, "end": 1, "text": "a"}]}'
ODD_LINES = [
    "",
    "  ",
    SOUND + SOUND,
    SOUND + "\r",
    "\ufeff" + SOUND,
    '{"id": 1,\n"text": "over two lines"}',
    '{"text": "a", "text": "twice"}',
    '{"text": "half \\ud83d"}',
    '{"text": "other half \\udc00"}',
    '{"text": 1.10}',
    '{"text": "x", "id": "007"}',
    '{"text": "x", "id": 1.0}',
    '{"text": "x", "id": 123456789012345678901234567890}',
    '{"text": "x", "id": NaN}',
    '{"text": "2024-01-01", "new": "key"}',
    '{"text": "x"}',
    "{}",
    '{"text": "x", "s": null}',
    '{"text": "x", "s": [null]}',
    '{"text": "x", "s": [{"start": 0}]}',
    '{"text": "x", "s": [{"start": 0, "end": 9, "text": ""}]}',
    '{"text": "x", "s": [{"start": -1, "end": 99999999999, "text": "x"}]}',
    '{"text": "tab\there"}',
    "[1]",
    '{"text": "cut',
]


@pytest.mark.parametrize("line", ODD_LINES)
def test_a_block_gives_the_same_audit_either_way(work, monkeypatch, line):
    content = "\n".join([SOUND, SOUND, line, SOUND, ""])
    monkeypatch.setattr(json_blocks, "_SAMPLED_BYTES", 2 * len(SOUND) + 2)
    settings = {"spans": {"column": "s"}, "rules": {"cells": "select * exclude (_row) from rows"}}

    def findings(fast_from):
        monkeypatch.setattr(json_lines, "FAST_FROM_BYTES", fast_from)
        monkeypatch.setattr(columns, "KERNELS_FROM_BYTES", fast_from)
        monkeypatch.setenv("CORPUS_AUDIT_HOME", str(work.folder.parent / f"store-{fast_from}"))
        audit = work.audit({"a.jsonl": content}, "readable,span_offsets,cells", **settings)
        return [
            audit.found(check, "finding", "line", "reason", "value") for check in ("readable", "span_offsets", "cells")
        ]

    assert findings(0) == findings(10**9)


def test_sound_lines_take_the_fast_way(work, monkeypatch):
    monkeypatch.setattr(json_lines, "FAST_FROM_BYTES", 0)
    monkeypatch.delattr(json_lines, "parse_objects")
    flat = json.dumps({"text": "a", "id": 7, "ok": False})
    cells, lines, _ = work.read("a.jsonl", f"{flat}\r\n{flat}\r\n")
    assert (cells, lines) == ([{"text": "a", "id": "7", "ok": "false"}] * 2, [1, 2])


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_the_copy_of_doubtful_rows_hides_no_finding(work, monkeypatch, name):
    """The first file has few rows whose spans miss, and gets a copy of them. The second has many, and gets none."""

    def rows(count, every):
        spans = [[{"start": int(n % every == 0), "end": 4, "text": "word"}] for n in range(count)]
        return [{"text": f"word {n}", "s": json.dumps(s) if name.endswith("csv") else s} for n, s in enumerate(spans)]

    monkeypatch.setattr(splits, "_BYTES_TYPED_AT_ONCE", 1)
    monkeypatch.setattr(writing, "_BYTES_PER_FILE", 1)
    files = {name: rows(20_000, 1000), f"more-{name}": rows(20_000, 5)}
    audit = work.audit(files, "span_offsets", splits={"all": list(files)}, spans={"column": "s"})
    assert len(list(work.store.home.glob("splits/*/doubtful-*"))) == 1
    assert audit.found("span_offsets", "text") == [f"word {n}" for step in (1000, 5) for n in range(0, 20_000, step)]


@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("أإآٱىةـًّΣςİǅﻻﷺẞᾼ각\u200f ."), max_size=12))
def test_a_text_has_the_hash_of_its_folded_form(text):
    texts = pa.array([text])
    assert text_hashes([texts]) == text_hashes([folded(texts)]) == text_hashes([texts], compiled=False)


@given(st.lists(st.none() | st.text(st.characters(exclude_categories=["Cs"]), max_size=6), min_size=2, max_size=6))
def test_a_slice_of_texts_is_decoded_and_hashed_as_python_does_it(texts):
    sliced = pa.array(texts, pa.string())[1:]
    points = code_points(sliced)
    decoded = ["".join(map(chr, points.units[start:end])) for start, end in pairwise(points.starts)]
    assert decoded == [text or "" for text in texts[1:]]
    assert list(text_hashes([sliced])) == list(text_hashes([sliced], compiled=False))


def test_texts_with_other_letters_have_other_hashes():
    assert len(set(text_hashes([pa.array(["ab", "ba", "abc", "باب", "بابا", "😊", "1", ""])]))) == 8
