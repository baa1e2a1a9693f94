"""The index finds what the definition of containment, written out plainly, finds."""

import random

import numpy as np
import pyarrow as pa
import pytest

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
