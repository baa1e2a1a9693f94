"""Near duplicates, beside rensa and datasketch, and against a comparison of all pairs."""

import random
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from generate import rows, written
from peers.minhash_libraries import folded, grams, with_datasketch, with_rensa
from sklearn.feature_extraction.text import CountVectorizer
from timing import CORPUS_AUDIT, agree, called, figures, peer, report, report_speed, side_by_side, timed

from corpus_audit.text.near import NearIndex, Pairs


def posts(count: int, longest: int = 24):
    """A further twentieth are an earlier text with a few characters changed, many of them close to the threshold."""
    chance, earlier = random.Random(2), []
    for row in rows(count, faulty=1e-9, longest=longest):
        text = row["text"]
        if earlier and chance.random() < 0.05:
            text = chance.choice(earlier)
            for _ in range(chance.randint(1, 1 + len(text) // 40)):
                at = chance.randrange(len(text))
                text = text[:at] + chance.choice("ابت") + text[at + 1 :]
        earlier.append(text)
        yield {"text": text}


def ours(texts: list[str]) -> Pairs:
    batches = ([pa.array(texts[at : at + 10_000])] for at in range(0, len(texts), 10_000))
    with closing(NearIndex(batches, len(texts), 1, 0.8, Path(tempfile.gettempdir()))) as index:
        return index.closest(np.ones(len(texts), bool), np.zeros(len(texts), np.int64), np.array([0, len(texts)]))


def against_all_pairs(texts: list[str]) -> None:
    sets = CountVectorizer(analyzer=grams, binary=True).fit_transform(texts)
    sizes, best = np.asarray(sets.sum(1)).ravel(), {}
    for start in range(0, len(texts), 1000):
        shared = (sets[start : start + 1000] @ sets[: start + 1000].T).tocoo()
        later, earlier = shared.row + start, shared.col
        similarity = shared.data / (sizes[later] + sizes[earlier] - shared.data)
        for at in np.flatnonzero((similarity >= 0.8) & (earlier < later)):
            best[later[at]] = max(best.get(later[at], 0), similarity[at])
    found = dict(zip(*ours(texts)[::2], strict=True))
    closest, false = sum(found.get(row) == value for row, value in best.items()), len(found.keys() - best.keys())
    measured = f"the closest partner of {closest:,} of {len(best):,} rows; {false} false"
    report(
        "near copies against all pairs, 50k texts",
        measured,
        "99.9%, none false",
        closest >= 0.999 * len(best) and not false,
    )


def main() -> None:
    short, long = ([folded(row["text"]) for row in posts(*size)] for size in ((100_000,), (5_000, 640)))
    against_all_pairs(short[:50_000])
    for name, texts in (("100k short texts", short), ("5k documents of 2,000 characters", long)):
        own, pairs = called(partial(ours, texts), 3)
        for library, theirs, target in (("rensa", with_rensa, 3), ("datasketch", with_datasketch, 15)):
            seconds, found = called(partial(theirs, texts), 1)
            agree(library, {0: len(found & set(pairs.rows))}, {0: len(found)}, len(found) / 1000)
            report_speed(
                f"near copies, {name}, {library} (finds {len(found) / len(pairs.rows):.2%} as many)",
                own,
                seconds,
                target,
            )

    def audit(count: int) -> list[object]:
        folder = written(f"posts-{count}", partial(posts, count), {"columns": {"text": "text"}})
        return [CORPUS_AUDIT, "run", "--only", "similar_text", "--json", folder / "contract.yaml"]

    own, theirs = side_by_side(command := audit(300_000), peer("minhash_libraries", command[-1].parent))
    agree("rensa", figures(own), {("duplicates.near", "all", None): int(theirs.output)}, int(theirs.output) / 1000)
    report_speed("run --only similar_text, 300k texts, rensa", own, theirs, 2)
    small, large = timed(audit(100_000)), timed(audit(1_000_000))
    measured = f"{large.seconds / small.seconds:.1f} times as long; {large} against {small}"
    report(
        "near copies, 1M against 100k texts",
        measured,
        "15, under 2 GB",
        large.seconds <= 15 * small.seconds and large.gigabytes < 2,
    )
