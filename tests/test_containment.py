"""The index finds what the definition of containment, written out plainly, finds."""

import random

import numpy as np
import pyarrow as pa
import pytest
from support.deliveries import texts

from corpus_audit.engine.contained import contained_pairs_beyond_templates
from corpus_audit.engine.context import open_stored
from corpus_audit.text.containment import ContainmentIndex, item_grams, word_spans


def grams(text):
    words = text.split()
    return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}


def contains(row, item):
    own = grams(item)
    return 10 * len(own & grams(row)) >= 7 * len(own) if own else bool(item) and item == row


@pytest.mark.parametrize("seed", range(6))
def test_the_index_agrees_with_the_definition(seed):
    draw = random.Random(seed)

    def words(most):
        return draw.choices(["a", "b", "باب", "d", "ee", "f"][: 2 + seed], k=draw.randrange(most))

    template = words(30)
    items = [[*draw.choice([template, []]), *words(30)] for _ in range(80)]
    items += items[:10]
    rows = [[*words(3), *item[: len(item) - draw.randrange(8)], *words(3)] for item in draw.choices(items, k=150)]
    items, rows = [" ".join(item) for item in items], [" ".join(row) for row in rows]
    pairs = {(r, i) for r, row in enumerate(rows) for i, item in enumerate(items) if contains(row, item)}
    index = ContainmentIndex([item_grams(pa.array(items[:30])), item_grams(pa.array(items[30:]))])
    for _ in range(2):
        found = set()
        for start in (0, 75):
            hits = index.search(pa.array(rows[start : start + 75]))
            found |= set(zip(hits.rows + start, hits.items, strict=True))
        assert pairs and found <= pairs
        assert {row for row, _ in found} == {row for row, _ in pairs}
        assert {(min(r for r, i in pairs if i == item), item) for _, item in pairs} <= found
        assert set(np.flatnonzero(index.found)) == {item for _, item in pairs}
        index.forget_found()


def test_a_hit_is_marked_in_the_text_as_it_is_written():
    item = "كم عدد الارجل عند ثلاث قطط وخمس دجاجات في الحديقه"
    written = "كَم عدد الأرجل - عند ثلاث قطط،وخمس دجاجات\nفي الحديقة؟"
    cells = pa.array(["hello there", None, f"😀 ... سؤال:  {written} الجواب ٢٢", "Why?", "Short one!"])
    row_starts = np.array([0, 3, 5])
    hits = ContainmentIndex([item_grams(pa.array([item, "short ONE"]))]).search(cells, row_starts)
    marked = [
        cells[cell].as_py()[start:end] for cell, start, end in zip(*word_spans(cells, row_starts, hits), strict=True)
    ]
    assert marked == [written, "Short one!"]


ITEM = "A baker packs twelve rolls in each of seven baskets and sells all but five of them before noon"
OTHER = "كم كتابا بقي على الرف بعد أن استعار الطلاب تسعة كتب من أصل عشرين"


def audit_against(work, rows, benchmarks, **settings):
    for name, items in (("sums", [ITEM, "What is zero times six?", "unused " * 9]), ("shelf", [OTHER])):
        work.write({"items.jsonl": [{"q": item} for item in items]}, under=name)
    named = {name: {"source": name, "files": "items.jsonl", "text": "q"} | own for name, own in benchmarks.items()}
    return work.audit({"train.jsonl": rows}, only=["contamination"], benchmarks=named, **settings)


def test_items_are_found_in_any_cell_and_those_of_a_private_benchmark_are_private(work):
    rows = texts(
        f"Solve this: {ITEM.upper()}! Show the steps.",
        "Recite one",
        "what is zero times six",
        "So what is zero times six, then?",
        " ".join(ITEM.split()[:12]),
        f"{OTHER} {ITEM}",
        answer=["79", f"سؤال: {OTHER}؟", "0", "0", "", ""],
    )
    columns = {"text": "text", "reference": "answer"}
    audit = audit_against(work, rows, {"shelf": {"private": False}, "sums": {}}, columns=columns)
    assert audit.status("contamination", "train") == "fail"
    assert audit.found("contamination", "line", "private") == [(1, True), (2, False), (3, True), (6, True)]
    assert audit.found("contamination", "reason", "span_start", "span_end")[0] == (
        "it holds 100% of an item of sums (items.jsonl, line 1)",
        12,
        13 + len(ITEM),
    )
    assert [audit.figure("contamination.items", "train", name) for name in ("sums", "shelf")] == [2, 1]


@pytest.mark.parametrize(("wrong", "message"), [({"text": "question"}, "no column"), ({"files": "x.csv"}, "x.csv")])
def test_a_benchmark_that_cannot_be_read_is_an_error_and_no_pass(work, wrong, message):
    outcome = audit_against(work, texts("hello"), {"sums": wrong}).checks["contamination", "train"]
    assert outcome.status == "error" and message in outcome.message


@pytest.mark.parametrize("most_grams", [1, 1000])
def test_contained_leakage_is_counted_for_each_earlier_split(work, monkeypatch, most_grams):
    monkeypatch.setattr("corpus_audit.engine.contained.MAX_INDEXED_GRAMS", most_grams)
    monkeypatch.setattr("corpus_audit.engine.splits.Split.batch_rows", lambda split: 2)
    files = {
        "train.csv": texts(f"First, {ITEM}.", "Short one", "other"),
        "dev.csv": texts(f"{ITEM} and {OTHER}"),
        "test.csv": texts(ITEM, "short ONE!", "short", ITEM, OTHER),
    }
    audit = work.audit(files, only=["similarity"])
    assert [audit.figure("leakage.contained", "test", part) for part in (None, "train", "dev")] == [4, 3, 3]
    assert audit.figure("leakage.contained", "dev") == 0


PROMPT = " ".join(f"rule{number}" for number in range(120))


@pytest.mark.parametrize(("most_grams", "train_rows", "test_rows"), [(1, 3, 4), (10_000, 3, 4), (10_000, 12, 0)])
def test_rows_that_share_only_a_template_are_not_safe_to_drop(work, monkeypatch, most_grams, train_rows, test_rows):
    monkeypatch.setattr("corpus_audit.engine.contained.MAX_INDEXED_GRAMS", most_grams)
    monkeypatch.setattr("corpus_audit.engine.splits.Split.batch_rows", lambda split: 2)
    train = [f"{PROMPT} what is {number} doubled" for number in range(train_rows)]
    test = [f"{PROMPT} what is {number} halved" for number in range(test_rows)]
    files = {
        "train.csv": texts(f"First, {OTHER}", *train, f"{PROMPT} {ITEM}. Show the steps."),
        "dev.csv": texts("in no other split"),
        "test.csv": texts(f"{PROMPT} {ITEM}", *test, PROMPT if test else "alone", OTHER, f"{OTHER}!"),
    }
    audit = work.audit(files, only=["similarity"])
    assert audit.figure("leakage.contained", "test") == (test_rows + 4 if test else 3)
    with open_stored(work.store, work.store.audits.get(audit.result.key)) as context:
        pairs = {name: contained_pairs_beyond_templates(context, context.splits[name]) for name in ("dev", "test")}
        assert context.database.sql(f"from {pairs['dev']}").fetchall() == []
        found = context.database.sql(
            f"""
            select own.text, other.text from {pairs["test"]} pair
            join rows own using (seq) join rows other on other.seq = pair.partner order by pair.seq
            """
        ).fetchall()
    assert found == [
        (f"{PROMPT} {ITEM}", f"{PROMPT} {ITEM}. Show the steps."),
        (OTHER, f"First, {OTHER}"),
        (f"{OTHER}!", f"First, {OTHER}"),
    ]


def test_a_text_inside_a_longer_one_is_warned_of_but_not_a_copy_or_a_shared_prompt(work):
    asked = [f"{PROMPT} what is {number} halved" for number in range(3)]
    files = {"train.csv": texts(f"{PROMPT} {PROMPT}", f"{OTHER} {ITEM}", "a b c d e f g h i")}
    files["test.csv"] = texts(*asked, ITEM, "A b c d e f g h i!")
    audit = work.audit(files, only=["contained_text"])
    assert audit.status("contained_text", "test") == "warn"
    assert audit.found("contained_text", "text", "partner_line") == [(ITEM, 3)]
