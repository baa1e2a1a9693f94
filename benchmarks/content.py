"""Personal data beside Presidio, and contamination beside datatrove.

The peers run in the interpreter that PEERS_PYTHON names, since Presidio's phonenumbers would overwrite the product's.
Their time on a sample of the rows is scaled up. Their start is counted only beside the whole command.
"""

import json
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.json
from generate import rows, written
from timing import CORPUS_AUDIT, Timing, agree, called, figures, peer, report, report_speed, timed

from corpus_audit.text.containment import ContainmentIndex, item_grams
from corpus_audit.text.personal import matches_by_row

SIZES = [int(size) for size in os.environ.get("SIZES", "100000 1000000").split()]
PEER_ROWS, ITEMS, BATCH_ROWS = 20_000, 5_000, 50_000
PERSONAL = ["+20 111 234 5678", "+966 55 123 0987", "a.b@example.org", "GB82WEST12345698765432", "5555555555554444"]
HARMLESS = ["250,000", "3.5", "2031", "15%"]


def items():
    return ({"text": row["text"]} for row in rows(ITEMS, seed=7, faulty=1e-9, longest=72))


def posts(count: int):
    """One row in a hundred holds personal data, one a benchmark's item, and five a harmless number."""
    chance, exam = random.Random(3), [item["text"] for item in items()]
    for row in rows(count, faulty=1e-9):
        [added] = chance.choices([PERSONAL, exam, HARMLESS, [""]], [1, 1, 5, 93])
        yield {"text": f"{row['text']} و {chance.choice(added)}"}


def texts_in(path: Path) -> pa.Array:
    return pyarrow.json.read_json(path)["text"].combine_chunks()


def personal_rows(corpus: Path) -> list[int]:
    return [row for row, _ in matches_by_row(texts_in(corpus))]


def contaminated_rows(exam: Path, corpus: Path) -> list[int]:
    index, texts = ContainmentIndex([item_grams(texts_in(exam))]), texts_in(corpus)
    found = [start + index.search(texts[start : start + BATCH_ROWS]).rows for start in range(0, len(texts), BATCH_ROWS)]
    return np.unique(np.concatenate(found)).tolist()


def compare(check: str, ours: Callable[[Path], list[int]], folder: Path, size: int, name: str, *more: Path) -> Timing:
    """Report the search alone, from the file, and the whole command."""
    sample = min(PEER_ROWS, size)
    _, *arguments = peer(name, folder / "all.jsonl", sample, *more)
    process = timed([os.environ.get("PEERS_PYTHON", sys.executable), *arguments])
    theirs = json.loads(process.output)
    scaled = theirs["seconds"] * size / sample
    seconds, found = called(partial(ours, folder / "all.jsonl"))
    differing = {row for row in found if row < sample} ^ set(theirs["rows"])
    agree(name, {"rows": len(differing)}, {"rows": 0}, within=len(theirs["rows"]) / 50)
    report_speed(f"{check}, {size:,} rows, {name} ({len(differing)} of {sample:,} rows differ)", seconds, scaled, 10)
    whole = timed([CORPUS_AUDIT, "run", "--only", check, "--json", folder / "contract.yaml"])
    agree(check, figures(whole), {("findings", "all", check): len(found)})
    report_speed(f"run --only {check}, {size:,} rows, {name}", whole, scaled + process.seconds - theirs["seconds"], 10)
    return whole


def main() -> None:
    exam = written("exam", items, {}) / "all.jsonl"
    contract = {"columns": {"text": "text"}, "benchmarks": {"exam": {"source": "../exam", "files": "all.jsonl"}}}
    peaks = []
    for size in SIZES:
        folder = written(f"content-{size}", partial(posts, size), contract)
        compare("personal_data", personal_rows, folder, size, "presidio_patterns")
        whole = compare("contamination", partial(contaminated_rows, exam), folder, size, "datatrove_ngrams", exam)
        peaks.append(whole.gigabytes)
    measured = " and ".join(f"{peak:.2f} GB at {size:,} rows" for peak, size in zip(peaks, SIZES, strict=True))
    report("contamination's peak memory", measured, "at most twice the first", peaks[-1] <= 2 * peaks[0])
