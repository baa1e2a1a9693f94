"""`translation` and `language` against OpusFilter's filters for the same faults, each as a whole process.

OpusFilter pins other versions of some libraries. Install it with pycld2 in an environment of its own, and name that
Python in OPUSFILTER_PYTHON.
At a million pairs its time is that of 100,000, with the filtering scaled up tenfold.
"""

import csv
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from timing import CORPUS_AUDIT, peer, report, report_speed, timed

import corpus_audit.demo

SIZES, PEER_ROWS = (100_000, 1_000_000), 100_000
CONTRACT = """\
name: pairs
source: .
splits: {train: pairs.csv}
columns: {id: id, text: source, reference: target}
languages: {text: en, reference: ar}
"""
PERSIAN = "امروز هوا خیلی سرد است و ما در خانه می‌مانیم تا باران تمام شود"


def sentences() -> list[tuple[str, str]]:
    """The demo's English sentences with their Standard Arabic, less those with what OpusFilter does not compare."""
    with (Path(corpus_audit.demo.__file__).parent / "translated_dialects/delivery.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["dialect"] == "Moroccan"]
    return [(row["source"], row["target"]) for row in rows if not set(row["source"]) & set("{@")]


def write_pairs(folder: Path, count: int) -> set[int]:
    """Pairs of two to four sentences. Returns the 3% whose references are cut, untranslated or Persian."""
    chance, known, spoilt = random.Random(0), sentences(), set()
    with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "source", "target"])
        peers_rows = []
        for number in range(count):
            source, target = map(" ".join, zip(*chance.sample(known, chance.randint(2, 4)), strict=True))
            if chance.random() < 0.03:
                target = chance.choice([target[: len(target) // 6], source, PERSIAN])
                spoilt.add(number)
            table.writerow([number, source, target])
            if number < PEER_ROWS:
                peers_rows.append((source, target))
    for name, side in zip(("source", "target"), zip(*peers_rows, strict=True), strict=True):
        (folder / name).write_text("\n".join(side), "utf-8")
        (folder / f"one-{name}").write_text(side[0], "utf-8")
    (folder / "contract.yaml").write_text(CONTRACT)
    return spoilt


def main() -> None:
    python = os.environ.get("OPUSFILTER_PYTHON", sys.executable)
    theirs = startup = None
    for count in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            spoilt = write_pairs(folder, count)
            if not (theirs and startup):
                theirs, startup = (
                    timed([python, *peer("opus_filters", folder / f"{start}source", folder / f"{start}target")[1:]])
                    for start in ("", "one-")
                )
                compare("OpusFilter", set(json.loads(theirs.output)), spoilt)
            command = [CORPUS_AUDIT, "run", folder / "contract.yaml", "--only", "language,translation"]
            ours = timed([*command, "--out", folder / "out"])
            with next((folder / "out").rglob("findings.csv")).open(encoding="utf-8-sig") as file:
                compare("corpus-audit", {int(row["id"]) for row in csv.DictReader(file)}, spoilt)
            seconds = startup.seconds + (theirs.seconds - startup.seconds) * count / PEER_ROWS
            report_speed(f"translation and language, {count:,} pairs, against OpusFilter", ours, seconds, 5)


def compare(name: str, found: set[int], spoilt: set[int]) -> None:
    measured = f"{len(found & spoilt):,} of {len(spoilt):,} spoilt pairs, and {len(found - spoilt):,} sound ones"
    report(f"what {name} flags", measured, "95% of the spoilt", len(found & spoilt) >= 0.95 * len(spoilt))


if __name__ == "__main__":
    main()
