import unicodedata
from collections import Counter

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.deliveries import texts

from corpus_audit.readers.typed import columns
from corpus_audit.readers.typed.span_arrays import spans_hold
from corpus_audit.text.offsets import CAUSES, add_offset_causes, true_start

PIECES = [
    "قطة",
    "هه",
    "ه",
    "😀",
    "é",
    "e\u0301",
    "أ",
    "ا\u0654",
    "a",
    "b",
    " ",
    "\xa0",
    "\u2003",
    "\x1c",
    "\t",
    "\r\n",
    "\n",
]


def cut(units, start, end):
    return units[start:end] if 0 <= start <= end <= len(units) else None


def lf(text):
    return text and text.replace("\r\n", "\n")


def nfc(text):
    return text and unicodedata.normalize("NFC", text)


def plain_cause(text, start, end, span):
    if cut(text, start, end) == span:
        return None
    clipped = cut(text, start, min(end, len(text)))
    fits = {
        "whitespace": clipped not in (None, span) and "".join(clipped.split()) == "".join(span.split()),
        "inclusive_end": cut(text, start, end + 1) == span,
        "utf16": cut(text.encode("utf-16-le"), 2 * start, 2 * end) == span.encode("utf-16-le"),
        "utf8": cut(text.encode(), start, end) == span.encode(),
        "newlines": lf(span) in (cut(lf(text), start, end), lf(cut(lf(text).replace("\n", "\r\n"), start, end))),
        "unicode_form": nfc(span)
        in [nfc(cut(t, start, end)) for t in (text, nfc(text), unicodedata.normalize("NFD", text))],
        "moved": span in text,
        "absent": True,
    }
    return next(cause for cause in fits if fits[cause])


@st.composite
def spans(draw):
    before, span, after = ("".join(draw(st.lists(st.sampled_from(PIECES), min_size=n, max_size=4))) for n in (0, 1, 0))
    size = draw(
        st.sampled_from(
            [
                len,
                lambda t: len(t.encode()),
                lambda t: len(t.encode("utf-16-le")) // 2,
                lambda t: len(lf(t)),
                lambda t: len(nfc(t)),
            ]
        )
    )
    slip = st.sampled_from([0, 0, 0, 0, 1, -1, 3])
    said = draw(st.sampled_from([span, span, span, nfc(span), "x"]))
    return before + span + after, size(before) + draw(slip), size(before + span) + draw(slip), said


def test_sql_causes_equal_plain_python():
    database, seen = duckdb.connect(), Counter()
    add_offset_causes(database)

    @settings(max_examples=40)
    @given(st.lists(spans(), min_size=60, max_size=60))
    def agree(cases):
        database.register("cases", pa.table(list(zip(*cases, strict=True)), names=["t", "s", "e", "x"]))
        found = database.sql(
            "select case when not offsets_hold(t, s, e, x) then offset_cause(t, s, e, x) end from cases"
        )
        for case, (cause,) in zip(cases, found.fetchall(), strict=True):
            assert cause == plain_cause(*case), case
            seen[cause] += 1
            if cause and (start := true_start(*case, cause)) is not None:
                assert case[0][start:].startswith(case[3]), case

    agree()
    assert set(seen) == {None, *CAUSES}


@pytest.mark.parametrize(
    ("text", "start", "end", "span", "cause", "expected"),
    [
        ("cat dog cat", 4, 7, "cat", "moved", None),
        ("cat dog cat", 5, 8, "cat", "moved", 8),
        ("cat dog cat", None, None, "cat", "moved", None),
        ("cat dog cat", None, None, "dog", "moved", 4),
        ("ققققق ق", 2, 4, "ق", "utf8", 1),
        ("😀😀aaa", 4, 5, "a", "utf16", 2),
        ("\r\n\r\n\r\naaaa", 4, 5, "a", "newlines", 7),
        ("a  b and a b", 0, 4, "a b", "whitespace", None),
    ],
)
def test_a_repair_is_offered_only_where_it_is_certain(text, start, end, span, cause, expected):
    assert true_start(text, start, end, span, cause) == expected


def test_each_layout_of_spans_is_checked(work):
    cells = [
        '[{"start": 0, "end": 3, "text": "the"}, {"start": 4, "end": 8, "text": "cat"}]',
        '[[0, 3], [4, 99, "X"]]',
        "[{'start': 5, 'end': 8, 'text': 'cat'}]",
        '{"start": [0, 5], "text": ["the", "cat"]}',
        '{"start": "4", "end": 7.0, "text": "cat"}',
        '[{"start": 4.5, "end": 7, "text": "cat"}, {"start": -3, "end": 11, "text": "sat"}]',
        "see the comment",
        "",
        "null",
        '[{"start": 99999999999999, "end": 99999999999999}]',
    ]
    audit = work.audit(
        {"a.csv": texts(*["the cat sat"] * len(cells), s=cells)}, spans={"column": "s"}, only="span_offsets"
    )
    assert audit.found("span_offsets", "line", "suggestion") == [
        (2, "4:7"), (3, None), (4, "4:7"), (5, "4:7"), (7, "4:7"), (7, "8:11"), (8, None), (11, None),
    ]  # fmt: skip
    assert [audit.figure(name, "a") for name in ("spans", "offset_mismatches")] == [11, 7]
    assert audit.figure("offset_mismatches", "a", "moved") == 4


def test_spans_over_tokens_are_skipped_and_a_missing_column_is_not_a_pass(work):
    files = {"a.jsonl": [{"text": ["a", "b"], "s": [[0, 1]]}], "b.jsonl": texts("c d")}
    audit = work.audit(files, "values,span_offsets", spans={"column": "s"})
    assert [audit.status("span_offsets", split) for split in "ab"] == ["skipped", "skipped"]
    [(split, reason)] = audit.found("values", "split", "reason")
    assert (split, reason.partition(";")[0]) == ("b", "the file has no column 's'")


def test_utf16_offsets_are_found_without_the_spans_text(work):
    rows = [{"text": "😊😊 in Cairo today", "s": [spans]} for spans in ([8, 13, "LOC"], [6, 11, "LOC"])]
    audit = work.audit({"a.jsonl": rows}, "span_offsets", spans={"column": "s"})
    assert audit.found("span_offsets", "line", "value", "suggestion") == [(1, "Cairo", "6:11")]
    assert audit.figure("offset_mismatches", "a", "utf16") == 1


@settings(max_examples=40)
@given(st.lists(spans(), min_size=30, max_size=30))
def test_the_compiled_screen_passes_just_the_spans_that_hold(cases):
    listed = pa.array([[{"first": start, "last": end, "text": span}] for _, start, end, span in cases])
    holds = spans_hold(listed, pa.array([case[0] for case in cases]))
    assert holds.to_pylist() == [plain_cause(*case) is None for case in cases]


def test_a_large_split_has_the_findings_of_a_small_one(work, monkeypatch):
    marked = [
        ("😀 ab cd", 3, 5, None),
        ("ab cd", 0, 2, None),
        ("ab", 0, 3, None),
        ("ab cd", 3, 5, "cd"),
        ("ab", 1, 2, "a"),
    ]
    rows = [{"text": text, "s": [{"start": start, "end": end, "text": span}]} for text, start, end, span in marked]
    monkeypatch.setattr(columns, "KERNELS_FROM_BYTES", 5000)
    files = {"a.jsonl": [*rows, {"text": "x" * 5000, "s": []}], "b.jsonl": rows}
    audit = work.audit(files, "span_offsets,leakage", spans={"column": "s"})
    assert audit.found("span_offsets", "split", "line") == [(split, line) for split in "ab" for line in (1, 3, 5)]
    assert audit.found("leakage", "line") == [1, 2, 3, 4, 5]
