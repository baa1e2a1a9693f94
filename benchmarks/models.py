"""Inference beside transformers' pipeline, and label errors beside Cleanlab."""

import csv
import os
import random
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import transformers
from cleanlab.filter import find_label_issues
from generate import rows
from peers.minhash_libraries import folded
from sklearn.metrics import precision_recall_fscore_support
from timing import CORPUS_AUDIT, agree, called, figures, peer, report, report_speed, timed

import corpus_audit
from corpus_audit.text.label_noise import NoiseModel
from corpus_audit.text.pretrained import Pretrained
from corpus_audit.text.probe import FOLDS, Probe

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = "the room staff food was were not very lovely awful cheap clean late but and we never again loved it".split()  # noqa: SIM905


def reviews(count: int, seed: int = 0) -> list[str]:
    """Log-normal lengths, with a median of 15 words."""
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, k=2 + int(chance.lognormvariate(2.6, 0.7)))) for _ in range(count)]


def inference() -> None:
    texts, model, pipeline = reviews(500), Pretrained(MODEL, None), transformers.pipeline("text-classification", MODEL)
    own, found = called(partial(model.classify, texts))
    for name, size, target in (("its defaults", 1, 2.5), ("batches of 32", 32, 1.6)):
        seconds, answers = called(partial(pipeline, texts, batch_size=size))
        agree(name, {0: sum(a["label"] == b.label for a, b in zip(answers, found, strict=True))}, {0: len(texts)})
        report_speed(f"inference, 500 texts, pipeline with {name}", own, seconds, target)


def whole_process() -> None:
    """An audit with a classifier beside a script that runs the pipeline, on 1,500 tweets.

    They are the first of the CSV file that TWEETS names, in its column `tweet`. Without one they are generated.
    """
    path = os.environ.get("TWEETS")
    tweets = (
        pd.read_csv(path, nrows=1500)["tweet"].tolist() if path else [row["text"] for row in rows(1500, faulty=1e-9)]
    )
    with tempfile.TemporaryDirectory() as folder:
        contract = write_contract(folder, tweets)
        ours = timed([CORPUS_AUDIT, "run", contract, "--only", "models", "--json"])
        theirs = timed(peer("transformers_pipeline", MODEL, contract.with_name("a.csv")))
    agree(
        "the share of positive texts", {0: figures(ours)["judge.text_agreement", "a", None]}, {0: float(theirs.output)}
    )
    report_speed("inference as a whole process, 1,500 tweets, pipeline with its defaults", ours, theirs, 2.5)


def write_contract(folder: str, texts: list[str]) -> Path:
    """A contract whose classifier judges these texts, all labelled positive."""
    contract = Path(folder, "contract.yaml")
    contract.write_text(
        "{name: bench, source: ., splits: {a: a.csv}, columns: {text: text, label: label},"
        f" classifiers: {{judge: {{model: {MODEL}}}}}}}"
    )
    pd.DataFrame({"text": texts, "label": "positive"}).to_csv(contract.with_name("a.csv"), index=False)
    return contract


def re_audit() -> None:
    spent, classify = [0.0], Pretrained.classify

    def timed_classify(model: Pretrained, texts: list[str]) -> object:
        seconds, answers = called(partial(classify, model, texts), 1)
        spent[-1] += seconds
        return answers

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(Pretrained, "classify", timed_classify),
        mock.patch.dict(os.environ, CORPUS_AUDIT_HOME=f"{folder}/home"),
    ):
        for texts in (reviews(2000), reviews(2000) + reviews(20, 1)):
            corpus_audit.audit(write_contract(folder, texts))
            spent.append(0)
    measured = f"{spent[1] / spent[0]:.3f} of the first audit's model time; {spent[1]:.2f} s against {spent[0]:.2f} s"
    report("re-audit with 1% new rows", measured, "0.05", 0 < spent[1] < spent[0] / 20)


def label_errors(path: str) -> None:
    with Path(path).open(encoding="utf-8") as file:
        records = list(csv.DictReader(file))
    chance = np.random.default_rng(0)
    records = [records[index] for index in chance.permutation(len(records))]
    texts, (names, truth) = (
        [folded(row["text"]) for row in records],
        np.unique([r["category"] for r in records], return_inverse=True),
    )
    flipped = np.arange(len(records)) % 20 == 0
    labels = np.where(flipped, (truth + chance.integers(1, len(names), len(records))) % len(names), truth)
    folds = chance.integers(FOLDS, size=len(records))[np.unique(texts, return_inverse=True)[1]]
    margins = Probe(texts, labels, len(names), folds).own_margins
    noise = NoiseModel(margins, labels)
    found = {
        "ours": noise.doubts(margins, labels) > 0,
        "Cleanlab": find_label_issues(labels, noise.probabilities(margins), n_jobs=1),
    }
    scores = {name: precision_recall_fscore_support(flipped, f, average="binary")[:3] for name, f in found.items()}
    measured = "; ".join(f"{name} precision {p:.1%}, recall {r:.1%}, F1 {f:.1%}" for name, (p, r, f) in scores.items())
    report(
        "label errors, Banking77 with 5% flipped", measured, "Cleanlab's F1", scores["ours"][2] >= scores["Cleanlab"][2]
    )


def main() -> None:
    if path := os.environ.get("BANKING77_TRAIN"):
        label_errors(path)
    else:
        print("not run label errors: set BANKING77_TRAIN to Banking77's train.csv")
    inference()
    whole_process()
    re_audit()
