"""The text and span metrics, beside sacrebleu, fastchrf and bleuscore."""

import json
from functools import partial

import bleuscore
import fastchrf
import numpy as np
import pyarrow as pa
import sacrebleu
from generate import pairs, rows, written
from timing import CORPUS_AUDIT, agree, called, figures, peer, report, report_speed, side_by_side, timed

from corpus_audit.scoring.span_scores import Marks, SpanScorer, every_word
from corpus_audit.scoring.text_scores import TextScorer
from corpus_audit.text.code_points import code_points

COLUMNS = {"columns": {"text": "text", "reference": "reference", "dialect": "dialect"}}


def ours(metric: str, hypotheses: list[str], references: list[str]) -> tuple[float, np.ndarray]:
    """The context score, and the statistics of each row. It starts from Python's strings, as the peers do."""
    scorer = TextScorer(1, [metric])
    statistics = scorer.statistics(pa.array(hypotheses), [pa.array(references)])
    return scorer.scores(statistics.sum(0)[None])[metric][0], statistics


def text_metrics(name: str, count: int, longest: int) -> None:
    hypotheses, references = zip(*((row["text"], row["reference"]) for row in pairs(count, longest)), strict=True)
    hypotheses, references = list(hypotheses), list(references)
    nested = [[text] for text in hypotheses], [[text] for text in references]
    for metric, theirs, target in (("chrf", sacrebleu.CHRF(), 40), ("bleu", sacrebleu.BLEU(force=True), 7)):
        ours(metric, hypotheses[:50], references[:50])
        own, (score, statistics) = called(partial(ours, metric, hypotheses, references), 3)
        seconds, expected = called(partial(theirs.corpus_score, hypotheses, [references]), 1)
        agree(metric, {0: score}, {0: expected.score})
        report_speed(f"{metric}, {name}, sacrebleu", own, seconds, target)
        if metric == "chrf":
            seconds, segments = called(partial(fastchrf.pairwise_chrf, *nested))
            found = TextScorer(1, ["chrf"]).scores(statistics)["chrf"]
            agree("fastchrf", dict(enumerate(found)), dict(enumerate(np.ravel(segments))), 1e-3)
            report_speed(f"chrf, {name}, fastchrf", own, seconds, 5)
        else:
            seconds, answer = called(partial(bleuscore.compute, nested[1], hypotheses, ref_len_method="closest"))
            agree("bleuscore", {0: score}, {0: 100 * answer["bleu"]}, 1e-6)
            report_speed(f"bleu, {name}, bleuscore", own, seconds, 2)


def span_metrics(count: int) -> None:
    data = list(rows(count, faulty=1e-9))
    texts = code_points(pa.array([row["text"] for row in data]))
    spans = [[{"first": s["start"], "last": s["end"], "category": "a"} for s in row["spans"]] for row in data]
    scorer, words = SpanScorer(["a"]), every_word(texts, 0)

    def compiled() -> float:
        statistics = scorer.statistics(words, Marks.of(pa.array(spans), scorer.classes), np.diff(texts.starts))
        return scorer.scores(statistics.sum(0)[None])["overlap_f1"][0]

    def with_sets() -> float:
        both = either = 0
        for row in data:
            guess = {at for at, letter in enumerate(row["text"]) if not letter.isspace()}
            gold = {at for span in row["spans"] for at in range(span["start"], span["end"])}
            both, either = both + len(guess & gold), either + len(guess) + len(gold)
        return 200 * both / either

    (own, score), (seconds, expected) = called(compiled, 3), called(with_sets)
    agree("overlap_f1", {0: score}, {0: expected})
    report_speed("all span metrics, 100k rows, character sets for overlap_f1 alone", own, seconds, 2)


def main() -> None:
    text_metrics("100k pairs", 100_000, 24)
    text_metrics("500 documents of 5,000 characters", 500, 1600)
    span_metrics(100_000)
    folder = written("pairs-100k", partial(pairs, 100_000), COLUMNS)
    floors = [CORPUS_AUDIT, "run", "--only", "floors", "--json"]
    own, theirs = side_by_side([*floors, folder / "contract.yaml"], peer("sacrebleu_floors", folder), rounds=1)
    agree("floors", figures(own), {(name, "all", part): value for name, part, value in json.loads(theirs.output)})
    report_speed("run --only floors, 100k pairs, sacrebleu", own, theirs, 15)
    large = timed([*floors, written("pairs-1M", partial(pairs, 1_000_000), COLUMNS) / "contract.yaml"])
    report(
        "run --only floors, 1M pairs",
        f"{large}; {own} at 100k",
        "memory under twice",
        large.gigabytes < 2 * own.gigabytes,
    )
