import os
import random

import pytest
from support.deliveries import texts
from support.models import save_keyword_model

from corpus_audit.engine import derived
from corpus_audit.text import pretrained

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SWAP = {
    "columns": {"id": "id", "text": "text", "reference": "ref", "label": "y"},
    "target_label": {"Positive": "Negative", "Negative": "Positive"},
}


def swaps(*firsts):
    """Every source is labelled Positive, and every reference is plainly negative."""
    sources = [f"{first} {number}" for number, first in enumerate(firsts)]
    count = len(sources)
    return {"dev.csv": texts(*sources, id=range(count), ref=[f"bad {n}" for n in range(count)], y=["Positive"] * count)}


def test_a_circular_judge_and_style_accuracy(work, keyword_model):
    files = swaps(*["good"] * 10, *["bad"] * 4, *["fine"] * 5, "good " * 20)
    work.write({"team.csv": [{"id": n, "out": "bad" if n else ""} for n in range(20)]}, ".")
    submissions = {"team": {"split": "dev", "files": "team.csv"}}
    found = work.audit(files, classifiers={"j": {"model": keyword_model}}, submissions=submissions, **SWAP)
    names = ("j.text_agreement", "j.reference_agreement", "j.other_class", "j.cut_texts", "copy.style_accuracy")
    assert [found.figure(name, "dev") for name in names] == [55, 100, 5, 1, 20]
    assert found.figure("team.style_accuracy.gain", "dev", "copy") == 75
    assert found.found("judge", "reason") == [
        "it agrees with 100.00% of the references, and with 55.00% of the source labels"
    ]
    assert len(found.result.report.models["j"]["commit"]) == 32
    fair = work.audit(swaps(*["good"] * 18, "bad"), "judge", classifiers={"j": {"model": keyword_model}}, **SWAP)
    assert fair.status("judge", "dev") == "pass"


@pytest.mark.system
def test_the_command_ends_quietly_after_it_has_loaded_a_model(work, keyword_model):
    contract = work.contract(swaps("good", "bad"), classifiers={"j": {"model": keyword_model}}, **SWAP)
    done = work.run("run", contract, "--only", "models")
    assert "Report:" in done.stdout
    assert "leaked" not in done.stderr


def test_only_new_texts_are_classified_and_a_broken_run_resumes(work, keyword_model, monkeypatch):
    seen, classify = [], pretrained.Pretrained.classify

    def counting(model, batch):
        if len(seen) == 8 and not hasattr(counting, "broke"):
            counting.broke = True
            raise MemoryError
        seen.extend(batch)
        return classify(model, batch)

    monkeypatch.setattr(pretrained.Pretrained, "classify", counting)
    monkeypatch.setattr(derived, "TEXTS_PER_FILE", 4)
    verdicts = [
        work.audit(swaps(*["good"] * count), "judge", classifiers={"j": {"model": keyword_model}}, **SWAP).verdict
        for count in (10, 10, 11)
    ]
    assert verdicts == ["error", "pass", "pass"]
    assert len(seen) == len(set(seen)) == 22


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        ({"model": "./nowhere"}, "cannot be loaded"),
        (
            {"labels": {"POSITIVE": "up"}},
            "'POSITIVE', 'NEGATIVE', 'NEUTRAL', cannot be matched to the data's, 'Positive', 'Negative'",
        ),
        ({}, 'pip install ".[models]"'),
    ],
)
def test_a_model_that_cannot_be_used_spoils_only_its_own_checks(work, keyword_model, monkeypatch, classifier, message):
    monkeypatch.setattr(pretrained, "find_spec", lambda _: None)
    found = work.audit(swaps("good", "bad"), classifiers={"j": {"model": keyword_model} | classifier}, **SWAP)
    assert [key for key, check in found.checks.items() if check.status == "error"] == [("judge", "dev")]
    assert message in found.checks["judge", "dev"].message
    assert ("copy.bleu", "dev", None) in found.figures


def test_a_model_with_one_logit_says_yes_or_no(work):
    model = {"model": save_keyword_model(work.folder / "model", ["praise"]), "labels": {"praise": "up", "none": "down"}}
    rows = texts("good 1", "bad 2", "fine 3", "good 4", y=["up", "down", "down", "down"])
    found = work.audit({"a.csv": rows}, "models", columns={"text": "text", "label": "y"}, classifiers={"j": model})
    assert found.figure("j.text_agreement", "a") == 75


def test_a_model_with_several_labels_must_give_the_whole_set(work):
    model = save_keyword_model(work.folder / "model", ["b", "a", "c"], problem_type="multi_label_classification")
    rows = texts("good 1", "bad 2", "fine 3", "good 4", y=[["a", "b"], ["a"], ["c"], ["b"]])
    settings = {"columns": {"text": "text", "label": "y"}, "classifiers": {"j": {"model": model}}}
    found = work.audit({"a.jsonl": rows}, "models", **settings)
    assert (found.figure("j.text_agreement", "a"), found.figure("j.other_class", "a")) == (75, 0)


def test_a_model_that_gives_no_label_agrees_with_an_empty_list(work):
    model = save_keyword_model(work.folder / "model", ["praise"])
    rows = texts("good 1", "bad 2", "fine 3", "good 4", y=[["praise"], [], [], []])
    settings = {"columns": {"text": "text", "label": "y"}, "classifiers": {"j": {"model": model}}}
    found = work.audit({"a.jsonl": rows}, "models", **settings)
    assert (found.figure("j.text_agreement", "a"), found.figure("j.other_class", "a")) == (75, 0)


def test_a_call_that_bfloat16_rounds_away_is_made_in_full_precision(keyword_model, monkeypatch):
    import torch

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    model = pretrained.Pretrained(keyword_model, None)
    with torch.no_grad():
        model._model.classifier.weight[:2] = torch.tensor([[1, 0, 0], [1.0001, 0, 0]])
    assert [each.label for each in model.classify(["good"] * 20 + ["fine"])] == ["NEGATIVE"] * 20 + ["NEUTRAL"]


@pytest.mark.system
def test_a_hub_model_gives_the_labels_of_the_pipeline(work):
    import transformers

    try:
        pipeline = transformers.pipeline("text-classification", SST2)
    except OSError:
        assert not os.environ.get("CI")
        pytest.skip("DistilBERT cannot be downloaded")
    chance, words = random.Random(0), ["the room", "was", "not", "lovely", "awful", "but", "cheap", "and", "late"]
    reviews = [" ".join(chance.choices(words, k=size)) for size in [*range(1, 30), 700]]
    labels = [answer["label"].lower() for answer in pipeline(reviews, truncation=True)]
    columns = {"text": "text", "label": "y"}
    found = work.audit(
        {"a.csv": texts(*reviews, y=labels)}, "readable,models", columns=columns, classifiers={"j": {"model": SST2}}
    )
    assert (set(labels), found.figure("j.text_agreement", "a")) == ({"positive", "negative"}, 100)
    assert (found.figure("j.cut_texts", "a"), len(found.result.report.models["j"]["commit"])) == (1, 40)


def test_the_probe_finds_flipped_labels_though_their_texts_repeat(work):
    chance = random.Random(0)
    words = {"pos": ["ممتاز", "رائع", "نظيف", "جميل"], "neg": ["سيء", "وسخ", "زفت", "مزعج"]}
    labels = chance.choices(list(words), k=300)
    rows = texts(*(" ".join([*chance.choices(words[y], k=3), f"{chance.random():.6f}"]) for y in labels), y=labels)
    for row in rows[:3]:
        row["y"] = "pos" if row["y"] == "neg" else "neg"
    files = {"train.csv": rows[:240] + [rows[0]] * 4, "test.csv": rows[240:]}
    found = work.audit(files, columns={"text": "text", "label": "y"}, classifiers={"probe": {"model": "char-ngram"}})
    assert sorted(found.found("label_errors", "line")) == [2, 3, 4, 242, 243, 244, 245]
    assert found.figure("probe.accuracy", "test", "unleaked") == 100


def test_the_probe_blames_no_label_where_the_texts_tell_nothing(work):
    chance = random.Random(0)
    rows = texts(*(f"{chance.random():.9f}" for _ in range(300)), y=chance.choices("ab", [9, 1], k=300))
    settings = {"columns": {"text": "text", "label": "y"}, "classifiers": {"probe": {"model": "char-ngram"}}}
    assert work.audit({"a.csv": rows}, "label_errors", **settings).status("label_errors", "a") == "pass"
    assert (
        "needs 20 labelled rows"
        in work.audit({"a.csv": rows[:5]}, "label_errors", **settings).checks["label_errors", "a"].message
    )
