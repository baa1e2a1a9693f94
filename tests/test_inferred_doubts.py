"""With no contract, readings that are close are refused, and evidence that tells them apart is used."""

import json

import pytest
from support.inference import infer, labelled, rows, sentences

from corpus_audit.errors import UnreadableError

COUNT = 60


def cycle(*values):
    return [values[n % len(values)] for n in range(COUNT)]


def table(**columns):
    return {"data.jsonl": rows(**columns)}


TEXT, OTHER = sentences("first", COUNT), sentences("second", COUNT)
TWO_KINDS = table(text=TEXT, colour=cycle("red", "blue"), shape=cycle("round", "flat", "long"))
FLAGS = {name: [n >> bit & 1 for n in range(COUNT)] for bit, name in enumerate(["rude", "vague", "kind", "long"])}
PAIRS = [[{"en_sentence": first, "fr_sentence": second}] for first, second in zip(TEXT, OTHER, strict=True)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (TWO_KINDS, "is the label: 'colour', 'shape'.*--column label=NAME"),
        (table(text=TEXT, **FLAGS), "is the label: 'rude', 'vague', 'kind', 'long'"),
        (
            table(caption=TEXT, kind=cycle("a", "b"), story=[f"{text} " * 5 for text in OTHER]),
            "which of these columns.*'caption', 'story'",
        ),
        ({"answers.json": json.dumps(dict(enumerate(TEXT + OTHER)))}, "one row of 120 columns"),
        (table(text=sentences("a", 900), codes=[f"{n % 15}, {n % 17}" for n in range(900)]), "is the label: 'codes'"),
        ({"few.csv": labelled("a"), "corpus.zip": b"PK" * 5000}, r"may be in corpus\.zip"),
        (
            {"a.csv": rows(text=TEXT[:6], kind=["x", "y"] * 3), "b.csv": rows(blurb=OTHER)},
            r"may be in a\.csv, or in the far larger b\.csv.*--config",
        ),
    ],
)
def test_close_readings_are_refused_with_the_choices(work, files, message):
    with pytest.raises(UnreadableError, match=message):
        infer(work, files)


@pytest.mark.parametrize(("given", "label"), [("shape", ["shape"]), ([], None)])
def test_the_choice_that_a_refusal_asks_for_settles_it(work, given, label):
    assert infer(work, TWO_KINDS, columns={"label": given}).roles().get("label") == label


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"text": TEXT, "book": cycle("ab", "cd", "ef"), "ok": cycle(0, 1)}, {"label": ["ok"]}),
        (
            {"en": TEXT, "ar": [" ".join(["???", "?" * (2 + n % 9), "??", "?" * (2 + n // 9)]) for n in range(COUNT)]},
            {"text": ["en"], "reference": ["ar"]},
        ),
        (
            {"text": TEXT, "tokens": [text.split() for text in TEXT], "ner_tags": [["O"] * 5] * COUNT},
            {"text": ["text"], "tokens": ["tokens"]},
        ),
        ({"text": TEXT, "origin": cycle("a/1.xml", "a/2.xml", "b/1.xml")}, {"label": None}),
        (
            {
                "text": TEXT,
                "polarity": [f"3,{n}" for n in range(COUNT)],
                "polarity_class": cycle("Positive", "Negative"),
            },
            {"label": ["polarity_class"]},
        ),
        ({"text": TEXT, "broad": cycle("p", "q"), "fine": cycle("p1", "q1", "p2", "q2")}, {"label": ["broad"]}),
        (
            {"text": TEXT, "class": cycle("formal", "casual", "mixed"), "type": cycle("positive", "negative")},
            {"label": ["type"]},
        ),
        (
            {"old_sentence": TEXT, "new_sentence": OTHER, "label": cycle("entailment", "neutral")},
            {"text": ["old_sentence", "new_sentence"]},
        ),
        (
            {"sentence_a_fr": TEXT, "sentence_b_fr": OTHER, "label": cycle(0, 1)},
            {"text": ["sentence_a_fr", "sentence_b_fr"]},
        ),
        (
            {"input": TEXT, "output_1": OTHER, "output_2": sentences("third", COUNT), "label": cycle(1, 2)},
            {"text": ["input", "output_1", "output_2"], "reference": None},
        ),
        (
            {"question": TEXT, "answer": [str(n) if n % 4 else f"{n}/7" for n in range(COUNT)]},
            {"reference": ["answer"], "score": None},
        ),
        (
            {"title": sentences("title", COUNT), "tag": cycle("call", "meeting"), "lines": PAIRS},
            {"text": ["lines.en_sentence"], "reference": ["lines.fr_sentence"], "label": None},
        ),
        (
            {"instruction": TEXT, "instances": [[{"input": text, "output": f"not {text}"}] for text in OTHER]},
            {"text": ["instruction", "instances.input"], "reference": ["instances.output"]},
        ),
    ],
)
def test_evidence_tells_the_readings_apart(work, columns, roles):
    found = infer(work, table(**columns)).roles()
    assert {role: found.get(role) for role in roles} == roles
