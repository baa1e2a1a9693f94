"""The metrics of tags, short answers, numbers and votes, against seqeval, SciPy, scikit-learn and their definitions."""

import random
import re
import string
from collections import Counter
from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from seqeval import metrics as seqeval
from seqeval import scheme as seqeval_schemes
from sklearn.metrics import cohen_kappa_score

from corpus_audit.scoring.agreement import AlphaScorer, Votes
from corpus_audit.scoring.answer_scores import AnswerScorer
from corpus_audit.scoring.correlations import CorrelationScorer, RankingTally
from corpus_audit.scoring.label_signal import signal_strength
from corpus_audit.scoring.ngrams import word_overlaps
from corpus_audit.scoring.rater_agreement import rater_agreement
from corpus_audit.scoring.tag_scores import TagScorer
from corpus_audit.scoring.tag_sequences import EntityTags, TagRows, best_scheme

LISTS = pa.list_(pa.string())
TAGS = st.sampled_from(["O", "O", *(f"{letter}-{kind}" for letter in "BIIES" for kind in ("PER", "a-b"))])
WORDS = ["a", "The", "an", "the", " ", " ", "\n", "\xa0", ".", "«", "-", "cat", "Cat", "قلم", "،", "é", "ΑΣ", "İ"]
ANSWERS = st.lists(st.sampled_from(WORDS), max_size=7).map("".join)


def totals(scorer, statistics):
    return {metric: values[0] for metric, values in scorer.scores(np.atleast_2d(statistics.sum(0))).items()}


def tag_rows(rows):
    return TagRows.of(pa.array(rows, LISTS))


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=5))
def test_tag_scores_equal_seqeval(rows):
    predicted, gold = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    assert totals(TagScorer(), TagScorer().statistics(tag_rows(predicted), tag_rows(gold))) == pytest.approx(
        {
            "entity_f1": 100 * seqeval.f1_score(gold, predicted, zero_division=0),
            "token_accuracy": 100 * seqeval.accuracy_score(gold, predicted),
        }
    )


@pytest.mark.parametrize(("scheme", "letters"), [("IOB2", "BI"), ("BIOES", "BIES"), ("BILOU", "BILU")])
@given(data=st.data())
def test_a_row_is_valid_if_seqeval_s_strict_mode_uses_all_its_tags(scheme, letters, data):
    row = data.draw(st.lists(st.sampled_from(["O", *(f"{a}-{b}" for a in letters for b in "XXY")]), max_size=4))
    strict = getattr(seqeval_schemes, scheme.replace("BIOES", "IOBES"))
    used = sum(entity.end - entity.start for entity in seqeval_schemes.Tokens(row, strict).entities)
    faults = EntityTags(tag_rows([row])).forbidden(scheme)
    assert any(map(len, faults.values())) == (used < sum(tag != "O" for tag in row))


def test_nested_entities_are_read_type_by_type_in_any_order():
    gold = [["B-ORG", "I-ORG B-LOC", "I-LOC I-ORG", "B-ORG I-ORG", "I-ORG"]]
    found = EntityTags(tag_rows(gold))
    entities = found.entities()
    assert sorted(zip(entities.firsts, entities.sizes, entities.types, strict=True)) == [
        (0, 5, 1),
        (1, 2, 0),
        (3, 1, 1),
    ]
    assert not any(map(len, found.forbidden("IOB2").values()))
    predicted = [["B-ORG", "B-LOC I-ORG", "I-ORG", "I-ORG", "I-ORG"]]
    scores = totals(TagScorer(), TagScorer().statistics(tag_rows(predicted), tag_rows(gold)))
    assert scores == pytest.approx({"entity_f1": 40, "token_accuracy": 60})


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("B-X I-X O B-Y", "IOB2"),
        ("X-B X-I 0 0 0 0 0 Y-B", "IOB2"),
        ("I-X I-X B-X O I-Y", "IOB1"),
        ("B-X E-X O S-Y", "BIOES"),
        ("B-X L-X O U-Y", "BILOU"),
        ("B M E S", "BMES"),
        ("NOUN VERB S O", "plain"),
        ("0 1 2 0", "plain"),
    ],
)
def test_the_scheme_is_the_one_that_fits_best(tags, scheme):
    assert best_scheme(tag_rows([tags.split()])) == scheme


def squad_scores(guess, answers):
    def words(text):
        kept = "".join(character for character in text.lower() if character not in string.punctuation)
        return re.sub(r"\b(a|an|the)\b", " ", kept).split()

    def f1(one, other):
        return 2 * (Counter(one) & Counter(other)).total() / (len(one) + len(other)) if one and other else one == other

    golds = [words(answer) for answer in answers if words(answer)] or [[]]
    return max(words(guess) == gold for gold in golds), max(f1(words(guess), gold) for gold in golds)


@given(st.lists(st.tuples(ANSWERS, st.lists(ANSWERS, max_size=3)), min_size=1, max_size=4))
def test_answer_scores_follow_squad_s_definition(rows):
    guesses, answers = zip(*rows, strict=True)
    found = AnswerScorer().statistics(pa.array(guesses), pa.array(answers, LISTS))
    assert found[:, :2] == pytest.approx(np.array([squad_scores(*row) for row in rows], float))


@given(st.lists(st.tuples(ANSWERS, ANSWERS), min_size=1, max_size=5))
def test_word_overlaps_equal_those_of_sets(pairs):
    sets = [(set(one.split()), set(other.split())) for one, other in pairs]
    found = word_overlaps(*map(pa.array, zip(*pairs, strict=True)))
    assert found == pytest.approx([len(one & other) / max(len(one | other), 1) for one, other in sets])


def test_correlations_equal_scipy_in_each_slice_and_a_constant_has_none():
    chance = np.random.default_rng(0)
    gold = chance.integers(0, 6, 3000) + 1e9
    pairs, cells = np.column_stack([(gold + chance.normal(0, 2, 3000)).round(), gold]), np.arange(3000) % 3
    pairs[cells == 2, 0] = 0.1 + 1e9
    tally = RankingTally(3, 3000)
    for rows in np.array_split(np.arange(3000), 2):
        tally.add(cells[rows], rows, pairs[rows])
    found = tally.estimates(CorrelationScorer(), [1])
    assert found["spearman"].value == pytest.approx(stats.spearmanr(*pairs[cells == 1].T).statistic)
    expected = stats.pearsonr(*pairs[cells == 1].T)
    assert found["pearson"].value == pytest.approx(expected.statistic)
    assert found["pearson"].interval() == pytest.approx(expected.confidence_interval(), abs=0.015)
    assert tally.estimates(CorrelationScorer(), [2]) == {}


def votes_of(items, are_scores):
    owners = np.repeat(np.arange(len(items)), [len(item) for item in items])
    return Votes(owners, np.concatenate(items), are_scores)


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 30]), min_size=1, max_size=4), min_size=2), st.booleans())
def test_alpha_follows_krippendorff_s_definition(items, are_scores):
    def disagreement(values):
        return sum((a - b) ** 2 if are_scores else a != b for a, b in permutations(values, 2)) / (len(values) - 1)

    shared = [item for item in items if len(item) > 1]
    pooled = [value for item in shared for value in item]
    assume(len(set(pooled)) > 1)
    scorer = AlphaScorer("")
    found = totals(scorer, scorer.of_votes(votes_of(items, are_scores)))
    assert found["alpha"] == pytest.approx(1 - sum(map(disagreement, shared)) / disagreement(pooled), abs=1e-9)


def test_fleiss_kappa_follows_its_definition():
    items, scorer = [[0, 0, 0], [0, 1, 1], [2, 2, 1], [1, 1, 1]], AlphaScorer("", with_fleiss=True)
    observed, chance = (1 + 1 / 3 + 1 / 3 + 1) / 4, (4**2 + 6**2 + 2**2) / 12**2
    found = totals(scorer, scorer.of_votes(votes_of(items, False)))
    assert found["fleiss_kappa"] == pytest.approx((observed - chance) / (1 - chance))


@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_a_rater_s_kappa_equals_scikit_learn_s_over_all_their_pairs(weights):
    chance = np.random.default_rng(0)
    table = np.where(chance.random((200, 3)) < [0.9, 0.8, 0.2], chance.integers(0, 4, (200, 1)), 1)
    found = rater_agreement(votes_of(table, bool(weights)), np.tile(np.arange(3), 200), 3, step=64)
    own, others = np.tile(table[:, 2], 2), table[:, :2].T.ravel()
    assert found.kappa[2] == pytest.approx(cohen_kappa_score(own, others, weights=weights))
    assert found.share[2] == pytest.approx(100 * np.mean(own == others))
    assert found.others_kappa[2] == pytest.approx(cohen_kappa_score(others, np.roll(others, 200), weights=weights))


def test_the_signal_is_standard_for_shuffled_labels_and_large_for_true_ones():
    chance = random.Random(0)
    words = ["".join(chance.choices("ابتجدرسعلمن", k=4)) for _ in range(300)]
    labels = np.array(chance.choices([0, 1, 2], [6, 3, 1], k=200))
    texts = [" ".join([*chance.sample(words, 6), words[4 * label + chance.randrange(4)]]) for label in labels]
    assert signal_strength(texts, labels) > 10
    shuffled = [signal_strength(texts, np.random.default_rng(seed).permutation(labels)) for seed in range(80)]
    assert (np.mean(shuffled), np.std(shuffled)) == pytest.approx((0, 1), abs=0.25)
