"""Each format and layout is repaired in its own bytes, or the change is refused with a reason."""

import bz2
import json
import lzma
import shutil

import pyarrow as pa
import pytest
from support.deliveries import encoded, texts
from support.repairs import fixed, logged

TAGGED = {"tokens": "tokens", "tags": "tags"}
TRANSLATED = {"id": "id", "text": "source", "reference": "target"}


def conllu(number, word):
    return f"# sent_id = {number}\n1\t{word}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"


def tmx(*units, encoding="utf-8"):
    body = "".join(
        f'\n <tu tuid="{number}">'
        + "".join(f'<tuv xml:lang="{language}"><seg>{text}</seg></tuv>' for language, text in sides.items())
        + "</tu>"
        for number, sides in units
    )
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<tmx version="1.4"><header srclang="en"/>'
    return f"{head}<body>{body}\n</body></tmx>".encode(encoding)


def xliff(*ids):
    units = "".join(f'<trans-unit id="{n}"><source>a</source><target>ق</target></trans-unit>' for n in ids)
    return f'<xliff version="1.2"><file><body><trans-unit id="x" translate="no"/>{units}</body></file></xliff>'


PAIR, OTHER = {"en": "a &amp; b", "ar": "ق"}, {"en": "c", "ar": "ج"}
REPEATS = {
    "conll": (
        "a.conll",
        "-DOCSTART- O\r\n\r\nق B-LOC\r\nb O\r\n\r\nق B-LOC\r\nb O\r\n\r\nق O\r\nb O\r\n\r\nق O\r\nb O",
        "-DOCSTART- O\r\n\r\nق B-LOC\r\nb O\r\n\r\nق O\r\nb O\r\n\r\n",
        {},
        TAGGED,
    ),
    "conllu": (
        "a.conllu",
        conllu(1, "a") + "# newdoc\n" + conllu(2, "a") + conllu(3, "b"),
        conllu(1, "a") + "# newdoc\n" + conllu(3, "b"),
        {},
        TAGGED | {"id": "sent_id"},
    ),
    "token table": (
        "a.csv",
        "n,tokens,tags\n1,a,O\n,b,O\n2,a,O\n,b,O\n3,a,O\n",
        "n,tokens,tags\n1,a,O\n,b,O\n3,a,O\n",
        {"sentence_id": "n"},
        TAGGED | {"id": "n"},
    ),
    "txt": ("a.txt", "one, two\nthree\none, two\nfour", "one, two\nthree\nfour", {}, {"text": "text"}),
    "json lists": (
        "a.json",
        '[["a", 1], ["c"], ["a", 1], ["b", 2]]',
        '[["a", 1], ["c"], ["b", 2]]',
        {"header": ["text", "y"]},
        {"text": "text"},
    ),
    "tmx": (
        "a.tmx",
        tmx((1, PAIR), (2, PAIR), (3, OTHER), encoding="utf-16"),
        tmx((1, PAIR), (3, OTHER), encoding="utf-16"),
        {},
        TRANSLATED,
    ),
    "xliff": ("a.xliff", xliff(1, 2), xliff(1), {}, TRANSLATED),
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize(("name", "before", "after", "part", "columns"), REPEATS.values(), ids=REPEATS)
def test_a_repeat_is_cut_out(work, name, before, after, part, columns):
    files, repairs = fixed(work, {name: before}, splits={"a": {"files": name} | part}, columns=columns)
    assert (files[name], repairs.refused) == (as_bytes(after), {})


def test_a_translation_unit_stays_while_one_of_its_languages_does(work):
    content = tmx((1, PAIR), (2, PAIR | {"fr": "f"}))
    files, repairs = fixed(work, {"a.tmx": content}, columns=TRANSLATED)
    assert (files["a.tmx"], repairs.refused) == (content, {"its translation unit has other rows, which stay": 1})


@pytest.mark.parametrize(
    ("suffix", "pack", "unpack"),
    [
        ("bz2", bz2.compress, bz2.decompress),
        ("xz", lzma.compress, lzma.decompress),
        (
            "zst",
            lambda data: pa.compress(data, "zstd", asbytes=True),
            lambda data: pa.CompressedInputStream(pa.BufferReader(data), "zstd").read(),
        ),
    ],
)
def test_an_edited_file_is_packed_again(work, suffix, pack, unpack):
    files, _ = fixed(work, {f"a.csv.{suffix}": pack(b"text\na\na\nb\n")})
    assert unpack(files[f"a.csv.{suffix}"]) == b"text\na\nb\n"


def test_an_archive_is_copied_as_a_folder_and_its_hidden_files_are_accounted_for(work):
    hidden = {".gitattributes": "*.csv text\n", ".env": "TOKEN=1", ".git/HEAD": "x"}
    work.write({"a.csv": "text\na\na\n", "more.csv": "text\nz\n"} | hidden, "packed")
    for source in ("packed", shutil.make_archive("delivery", "gztar", "packed")):
        _, repairs = fixed(work, {}, source=source, splits={"a": "a.csv"})
        assert (work.folder / "copy/a.csv").read_text() == "text\na\n"
        assert (work.folder / "copy/.gitattributes").read_text() == hidden[".gitattributes"]
        assert (sorted(repairs.left_out), repairs.unread) == ([".env", ".git/"], ["more.csv"])


def test_a_name_in_braces_tells_rows_apart_and_renamed_spans_are_moved(work):
    def rows(column, start, count):
        return encoded("a.jsonl", [{"text": "a b", column: [{"text": "b", "start": start}]}] * count)

    part = {"files": "{dialect}.jsonl", "rename": {"errors": "s"}}
    files = {"eg.jsonl": rows("s", 2, 2), "ma.jsonl": rows("errors", 1, 1)}
    copied, _ = fixed(work, files, splits={"a": part}, spans={"column": "s"})
    assert copied == {"eg.jsonl": rows("s", 2, 1), "ma.jsonl": rows("errors", 2, 1)}


def test_a_partner_goes_with_its_row_from_a_file_that_splits_share(work):
    files = {
        "train.csv": "id,text\n1,a\n2,b\n3,c\n",
        "test.csv": "id,text\n3,c\n4,a\n",
        "y.csv": "id,y\n4,p\n3,q\n2,r\n1,s\n",
    }
    splits = {name: {"files": f"{name}.csv", "join": {"files": "y.csv", "on": "id"}} for name in ("train", "test")}
    copied, _ = fixed(work, files, splits=splits)
    assert (copied["train.csv"], copied["y.csv"]) == (b"id,text\n2,b\n", b"id,y\n4,p\n3,q\n2,r\n")


@pytest.mark.parametrize(
    ("name", "before", "after", "rows"),
    [("y.csv", "y\n0\n0\n1\n", "y\n0\n1\n", 2), ("y.json", '{"y": [0, 0, 1]}', '{"y": [0, 0, 1]}', 3)],
)
def test_files_that_are_joined_by_order_stay_in_step(work, name, before, after, rows):
    part = {"files": "a.jsonl", "join": {"files": name}}
    copied, _ = fixed(work, {"a.jsonl": texts("a", "a", "b"), name: before}, splits={"a": part})
    assert (copied[name].decode(), copied["a.jsonl"].count(b"\n")) == (after, rows)


@pytest.mark.parametrize("side", ["earlier", "later"])
@pytest.mark.parametrize("settings", [{}, {"leakage": {"level": "normalized"}}])
def test_what_leakage_flags_is_dropped_and_no_more(work, side, settings):
    files = {
        "train.jsonl": texts("Which one?", "أين هو", "Which one?", choices=[["a", "b"], ["x", "y"], ["c", "d"]]),
        "test.jsonl": texts("Which one?", "اين هو؟", "Which one?", choices=[["b", "a"], ["x", "y"], ["e", "f"]]),
    }
    contract = {"columns": {"text": "text", "choices": "choices"}, "checks": settings}
    flagged = work.audit(files, only=["leakage"], **contract).found("leakage", "line")
    copied, _ = fixed(work, files, False, side, **contract)
    split = "train" if side == "earlier" else "test"
    assert flagged == ([1] if settings else [1, 2])
    assert logged(work.folder / "copy", "split", "line") == [(split, str(line)) for line in flagged]
    assert work.audit(copied, only=["leakage"], **contract).status("leakage", "test") == "pass"


def test_a_chat_is_a_repeat_only_if_every_turn_is(work):
    def chat(first_answer):
        said = ["hi", first_answer, "more", "done"]
        return {"text": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(said)]}

    files, _ = fixed(work, {"a.jsonl": [chat("one"), chat("two"), chat("one")]})
    assert list(map(json.loads, files["a.jsonl"].splitlines())) == [chat("one"), chat("two")]


def test_a_row_that_holds_a_benchmark_item_is_dropped_and_not_quoted(work):
    item = "how many camels does the trader have left after he sells three of them"
    work.write({"items.csv": texts(item)}, "bench")
    benchmarks = {"sums": {"source": "bench", "files": "items.csv", "text": "text"}}
    files, _ = fixed(work, {"train.csv": f"text\nstays\nAnswer this: {item}? Four.\n"}, benchmarks=benchmarks)
    assert files["train.csv"] == b"text\nstays\n"
    assert logged(work.folder / "copy", "line", "text") == [("3", "")]
