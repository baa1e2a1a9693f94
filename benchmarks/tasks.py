"""Entity F1 beside seqeval, and agreement beside the krippendorff package."""

import random
from functools import partial
from importlib.util import find_spec

import numpy as np
import pyarrow as pa
from kinds import tags_of
from seqeval.metrics import f1_score
from timing import agree, called, report_speed

from corpus_audit.scoring.agreement import AlphaScorer, Votes
from corpus_audit.scoring.tag_scores import TagScorer
from corpus_audit.scoring.tag_sequences import TagRows

SIZES = (10_000, 1_000_000)


def entity_f1(count: int) -> None:
    """An audit holds tags as Arrow lists, and seqeval wants Python's. Both starting points are timed."""
    chance = random.Random(0)
    gold = [tags_of(chance.randint(4, 24), chance) for _ in range(10_000)]
    guesses = [tags if chance.random() < 0.7 else tags_of(len(tags), chance) for tags in gold]
    gold, guesses = gold * (count // len(gold)), guesses * (count // len(gold))

    def as_arrow() -> list[pa.Array]:
        return [pa.array(side, pa.list_(pa.string())) for side in (guesses, gold)]

    def ours(sides: list[pa.Array]) -> float:
        scorer = TagScorer()
        batches = ([TagRows.of(side[at : at + 20_000]) for side in sides] for at in range(0, count, 20_000))
        return scorer.scores(sum(scorer.statistics(*batch).sum(0) for batch in batches)[None])["entity_f1"][0]

    converting, sides = called(as_arrow)
    own, score = called(partial(ours, sides))
    seconds, expected = called(partial(f1_score, gold, guesses), 3 if count <= 10_000 else 1)
    agree("entity_f1", {0: score}, {0: 100 * expected})
    report_speed(f"entity F1, {count:,} rows, seqeval", own, seconds, 10)
    print(f"       from Python's lists: {seconds / (own + converting):.1f}x as fast")


def agreement(count: int, level: str) -> None:
    """Five raters and five values, with a fifth of the votes missing. Both start from the same table."""
    import krippendorff

    chance = np.random.default_rng(0)
    table = np.where(
        chance.random((5, count)) < 0.7, chance.integers(5, size=count), chance.integers(5, size=(5, count))
    )
    table = np.where(chance.random(table.shape) < 0.2, np.nan, table)

    def ours() -> float:
        given = np.flatnonzero(~np.isnan(table))
        values, scorer = table.ravel()[given], AlphaScorer("")
        votes = Votes(given % count, values if level == "interval" else values.astype(np.int64), level == "interval")
        return scorer.scores((np.ones(votes.items.max() + 1) @ scorer.of_votes(votes))[None])["alpha"][0]

    own, alpha = called(ours, 5)
    seconds, expected = called(partial(krippendorff.alpha, table, level_of_measurement=level), 5)
    agree("alpha", {0: alpha}, {0: expected})
    report_speed(f"{level} alpha, {count:,} items, krippendorff", own, seconds, 2)


def main() -> None:
    for count in SIZES:
        entity_f1(count)
        if find_spec("krippendorff"):
            agreement(count, "nominal")
            agreement(count, "interval")
        else:
            print("NOT RUN agreement: its peer is under the GPL, so no extra installs it. `pip install krippendorff`")
