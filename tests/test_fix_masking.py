"""`fix --mask-personal`. The numbers and addresses are made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import invoke
from support.deliveries import encoded, texts
from support.repairs import fixed, unzipped

from corpus_audit.repair.log import LOG_FILE

PHONE, ARABIC_PHONE, MAIL = "+966 50 318 4729", "٠١٠٦٤٨٢٧٣١٩", "salma.k@mailbox.net"


def masked(work, files, **contract):
    return fixed(work, files, False, None, True, **contract)


def annotated(pieces, marked, as_text=False):
    """A row whose text is the pieces, with a span over each of the marked ones."""
    starts = [len(" ".join([*pieces[:index], ""])) for index in range(len(pieces))]
    spans = [{"start": starts[n], "end": starts[n] + len(pieces[n]), "text": pieces[n]} for n in marked]
    return {"text": " ".join(pieces), "s": json.dumps(spans) if as_text else spans}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.parquet", "a.xlsx"])
def test_spans_follow_their_words_and_nothing_personal_is_left(work, name):
    def rows(phone, mail):
        as_text = name in ("a.csv", "a.xlsx")
        first = annotated(["اتصل على", phone, "أو", mail, "😀 اليوم"], range(5), as_text) | {"sender": mail}
        return [first, annotated(["plain", "row"], [1], as_text) | {"sender": "nobody"}]

    files, repairs = masked(work, {name: rows(ARABIC_PHONE, MAIL)}, spans={"column": "s"})
    cells = [work.read(name, content)[0] for content in (files[name], encoded(name, rows("[PHONE]", "[EMAIL]")))]
    got, expected = ([row | {"s": json.loads(row["s"])} for row in side] for side in cells)
    assert (got, repairs.made["mask"], repairs.refused) == (expected, 1, {})
    written = (unzipped(files[name]) if name == "a.xlsx" else files[name]) + (
        work.folder / "copy" / LOG_FILE
    ).read_bytes()
    assert not any(secret.encode() in written for secret in (ARABIC_PHONE, MAIL))


def test_any_span_marks_the_same_words_after_masking(work):
    @settings(max_examples=2)
    @given(
        st.lists(st.lists(st.sampled_from([PHONE, MAIL, "ق", "word"]), min_size=2, max_size=6), min_size=8, max_size=8)
    )
    def holds(drawn):
        def rows(names):
            all_pieces = [[names.get(piece, piece) + "," for piece in pieces] for pieces in drawn]
            return encoded("a.jsonl", [annotated(pieces, range(len(pieces))) for pieces in all_pieces])

        files, _ = masked(work, {"a.jsonl": rows({})}, spans={"column": "s"})
        assert files["a.jsonl"] == rows({PHONE: "[PHONE]", MAIL: "[EMAIL]"})

    holds()


@pytest.mark.parametrize(
    ("before", "after", "layout"),
    [
        ([[17, 20, "X"]], [[8, 11, "X"]], {}),
        ([17, 18, 19], [8, 9, 10], {"layout": "indices"}),
        ({"when": {"start": 17, "end": 20}}, {"when": {"start": 8, "end": 11}}, {}),
        ([{"at": [17, 20]}], [{"at": [8, 11]}], {"start": "at.0", "end": "at.1"}),
        ([{"start": 8, "end": 20, "text": "318 4729 now"}], [{"start": 0, "end": 11, "text": "[PHONE] now"}], {}),
    ],
)
def test_spans_move_in_each_layout(work, before, after, layout):
    files, _ = masked(work, {"a.jsonl": texts(f"{PHONE} now", s=[before])}, spans={"column": "s"} | layout)
    assert json.loads(files["a.jsonl"]) == {"text": "[PHONE] now", "s": after}


TOKENS = {"tokens": "tokens", "tags": "tags"}
IN_PLACE = {
    "escaped json": ("a.jsonl", '{"n":1.10,"text":"\\u0642 @"}\n', MAIL, "[EMAIL]", {}, {"text": "text"}),
    "chat": ("a.jsonl", '{"text":[{"role":"user","content":"@"}]}\n', PHONE, "[PHONE]", {}, {"text": "text"}),
    "unnest": ("a.jsonl", '{"text":["@","b","to @"]}\n', MAIL, "[EMAIL]", {"unnest": "text"}, {"text": "text"}),
    "txt": ("a.txt", "one\r\ncall @", PHONE, "[PHONE]", {}, {"text": "text"}),
    "conll": ("a.conll", "to O\n@ O\n\nb O\n", "+966 O\n503184729", "[PHONE] O\n[PHONE]", {}, TOKENS),
    "tokens": ("a.csv", "tokens,tags\n\"['to', '@']\",[]\n", "+966', '503184729", "[PHONE]', '[PHONE]", {}, TOKENS),
    "xliff": (
        "a.xliff",
        '<xliff version="1.2"><file><trans-unit><source>@</source><target>إلى @</target></trans-unit></file></xliff>',
        MAIL,
        "[EMAIL]",
        {},
        {"text": "source", "reference": "target"},
    ),
    "squad": (
        "a.json",
        '{"data": [{"paragraphs": [{"context": "at @", "qas": [{"text": "who"}, {"text": "where"}]}]}]}',
        MAIL,
        "[EMAIL]",
        {},
        {"text": ["text", "context"]},
    ),
}


@pytest.mark.parametrize(("name", "template", "old", "new", "part", "columns"), IN_PLACE.values(), ids=IN_PLACE)
def test_only_the_personal_data_changes(work, name, template, old, new, part, columns):
    contract = {"splits": {"a": {"files": name} | part}, "columns": columns}
    files, repairs = masked(work, {name: template.replace("@", old)}, **contract)
    assert (files[name].decode(), repairs.refused) == (template.replace("@", new), {})


def test_a_row_that_cannot_be_dropped_is_still_masked(work):
    files = {"a.jsonl": [{"text": [MAIL, MAIL]}]}
    copied, _ = fixed(work, files, mask=True, splits={"a": {"files": "a.jsonl", "unnest": "text"}})
    assert json.loads(copied["a.jsonl"]) == {"text": ["[EMAIL]", "[EMAIL]"]}


def test_the_command_fails_if_the_copy_is_not_clean(work):
    rows = [{"text": f"write to {MAIL}", "card": 1}, {"text": "paid", "card": 4539148803436467}]
    done = invoke("fix", work.contract({"a.parquet": rows}), "--mask-personal", "--out", "copy")
    assert "Masked personal data in 1 row." in done.stdout
    assert (done.exit_code, "personal data is left in 1 row" in done.stderr) == (1, True)


def test_the_earlier_turns_of_a_preferred_answer_are_masked(work):
    def rows(mail):
        turns = [{"role": "user", "content": f"write to {mail}"}, {"role": "assistant", "content": "noted"}]
        return texts("a question", c=[turns], r=["no"])

    files, _ = masked(work, {"a.jsonl": rows(MAIL)}, columns={"text": "text", "chosen": "c", "rejected": "r"})
    assert files["a.jsonl"] == encoded("a.jsonl", rows("[EMAIL]"))
