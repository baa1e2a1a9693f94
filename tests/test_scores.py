"""The metrics against sacrebleu, scikit-learn and plain character masks."""

import random
from collections import Counter
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from corpus_audit.scoring.label_scores import LabelScorer
from corpus_audit.scoring.ngrams import WORDS, tokens_of
from corpus_audit.scoring.span_scores import Marks, SpanScorer, every_word, trimmed
from corpus_audit.scoring.tallies import Tally
from corpus_audit.scoring.text_scores import TOKENIZER_ZH, TextScorer
from corpus_audit.text.code_points import code_points

PIECES = [*"ab1.,-'(!؟", " ", " ", " ", "\n", "\t", "\xa0", "\u3000", "\x1c", "\0", "😀", "قلم", "مَ", "3.5", "the cat"]
TEXTS = st.lists(st.sampled_from([*PIECES, "&amp;", "&", "lt;", "-\n", "<skipped>"]), max_size=14).map("".join)
SPANS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6), st.sampled_from("xyz")), max_size=4)


def totals(scorer, statistics):
    return {metric: values[0] for metric, values in scorer.scores(np.atleast_2d(statistics.sum(0))).items()}


@settings(max_examples=400)
@given(
    st.integers(0, 2), st.lists(st.tuples(TEXTS, TEXTS, st.none() | TEXTS, st.none() | TEXTS), min_size=1, max_size=5)
)
def test_text_scores_equal_sacrebleu(more, rows):
    hypotheses, *references = map(list, list(zip(*rows, strict=True))[: 2 + more])
    scorer = TextScorer(len(references))
    statistics = scorer.statistics(pa.array(hypotheses), [pa.array(column, pa.string()) for column in references])
    assert totals(scorer, statistics) == pytest.approx(
        {
            "bleu": sacrebleu.BLEU(force=True).corpus_score(hypotheses, references).score,
            "chrf": sacrebleu.corpus_chrf(hypotheses, references).score,
            "chrf++": sacrebleu.corpus_chrf(hypotheses, references, word_order=2).score,
        },
        abs=1e-9,
    )
    first = [column[0] for column in references if column[0] is not None]
    segments = scorer.scores(statistics, of_segments=True)["bleu"]
    assert segments[0] == pytest.approx(sacrebleu.sentence_bleu(hypotheses[0], first).score, abs=1e-9)


@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=5)), min_size=1, max_size=5))
def test_lists_of_references_and_the_signature_equal_sacrebleu(rows):
    hypotheses, lists = zip(*rows, strict=True)
    sizes = set(map(len, lists))
    scorer = TextScorer(max(sizes) if len(sizes) == 1 else "var", ["bleu", "chrf"])
    found = totals(scorer, scorer.statistics_of_lists(pa.array(hypotheses), pa.array(lists)))
    for name, metric in (("bleu", sacrebleu.BLEU(force=True)), ("chrf", sacrebleu.CHRF())):
        assert found[name] == pytest.approx(metric.corpus_score(hypotheses, list(zip_longest(*lists))).score, abs=1e-9)
        assert scorer.signatures[name] == str(metric.get_signature())


@given(st.lists(st.lists(st.sampled_from([*PIECES, *"猫在。“…"]), max_size=9).map("".join), min_size=1, max_size=4))
def test_chinese_tokens_equal_sacrebleu_s(texts):
    theirs = tokens_of(pa.array(map(sacrebleu.BLEU(tokenize="zh").tokenizer, texts), pa.string()), WORDS)
    assert list(map(list, tokens_of(pa.array(texts), TOKENIZER_ZH.style))) == list(map(list, theirs))


def test_every_character_is_chinese_where_sacrebleu_takes_it_to_be():
    text = "a".join(chr(point) for point in [*range(0xD800), *range(0xE000, 0x10100), 0x20001])
    theirs = tokens_of(pa.array([sacrebleu.BLEU(tokenize="zh").tokenizer(text)]), WORDS)
    assert np.array_equal(tokens_of(pa.array([text]), TOKENIZER_ZH.style).units, theirs.units)


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "", "d"]), st.sampled_from("abc")), min_size=1))
def test_label_scores_equal_scikit_learn(rows):
    predicted, gold = map(list, zip(*rows, strict=True))
    scorer = LabelScorer(["", *"abcde"])
    expected = {"accuracy": accuracy_score(gold, predicted), "macro_f1": f1_score(gold, predicted, average="macro")}
    found = totals(scorer, scorer.statistics(pa.array(predicted), pa.array(gold)))
    assert found == pytest.approx({metric: 100 * value for metric, value in expected.items()}, abs=1e-9)


def plain_span_scores(rows):
    def f1(hits, predicted, gold):
        return 200 * hits / (predicted + gold) if predicted + gold else 0

    characters, hits, guessed, marked, exact, ious = Counter(), Counter(), Counter(), Counter(), 0, []
    for length, predicted, gold in rows:
        mine, theirs = ({at for s, e, _ in spans for at in range(s, e) if at < length} for spans in (predicted, gold))
        characters.update(both=len(mine & theirs), mine=len(mine), theirs=len(theirs))
        ious.append(len(mine & theirs) / len(mine | theirs) if mine | theirs else 1)
        exact += (Counter(span[:2] for span in predicted) & Counter(span[:2] for span in gold)).total()
        guessed.update(span[2] for span in predicted)
        marked.update(span[2] for span in gold)
        free = list(gold)
        for start, end, category in predicted:
            overlaps = [min(end, e) - max(start, s) for s, e, _ in free]
            if max(overlaps, default=0) > 0:
                hits[category] += free.pop(overlaps.index(max(overlaps)))[2] == category
    overlap = f1(characters["both"], characters["mine"], characters["theirs"])
    pooled, classes = f1(hits.total(), guessed.total(), marked.total()), guessed + marked
    return {
        "overlap_f1": overlap,
        "class_f1": pooled,
        "overall": (overlap + pooled) / 2,
        "class_macro_f1": sum(f1(hits[c], guessed[c], marked[c]) for c in classes) / max(len(classes), 1),
        "exact_f1": f1(exact, guessed.total(), marked.total()),
        "iou": 100 * sum(ious) / len(ious),
    }


def marks(rows):
    flat = np.array([(start, end, "xyz".index(kind)) for spans in rows for start, end, kind in spans], int).reshape(
        -1, 3
    )
    return Marks.counted(np.array(list(map(len, rows))), *flat.T.copy())


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 14), SPANS, SPANS), min_size=1, max_size=4))
def test_span_scores_equal_character_masks(sized):
    rows = [
        (n, *([(start, start + size, kind) for start, size, kind in spans] for spans in sides)) for n, *sides in sized
    ]
    lengths, predicted, gold = zip(*rows, strict=True)
    scorer = SpanScorer(list("xyz"))
    found = totals(scorer, scorer.statistics(marks(predicted), marks(gold), np.array(lengths)))
    assert found == pytest.approx(plain_span_scores(rows), abs=1e-9)


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_words_and_trimming_follow_python(texts):
    points = code_points(pa.array(texts))

    def cut(found):
        return [texts[row][start:end] for row, start, end in zip(found.rows(), found.starts, found.ends, strict=True)]

    assert cut(every_word(points, 0)) == [word for text in texts for word in text.split()]
    assert cut(trimmed(marks([[(1, 6, "x")]] * len(texts)), points)) == [t[1:6].strip() or t[1:6] for t in texts]


@pytest.mark.parametrize("rows", [400, 40_000])
def test_the_interval_is_the_binomial_one_with_rows_or_heaps(rows):
    chance = random.Random(0)
    gold, scorer, tally = sorted(chance.choices("ab", [7, 3], k=rows)), LabelScorer(["a", "b"]), Tally(1, rows)
    tally.add(np.zeros(rows, int), np.arange(rows), scorer.statistics(pa.array(["a"] * rows), pa.array(gold)))
    estimate = tally.estimates(scorer)["accuracy"]
    low, high = estimate.interval()
    assert estimate.value == pytest.approx(100 * gold.count("a") / rows)
    assert high - low == pytest.approx(2 * 196 * (0.21 / rows) ** 0.5, rel=0.12)
