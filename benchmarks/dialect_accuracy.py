"""Precision and recall of the dialect, language and translation checks, on public data with planted faults.

    python benchmarks/dialect_accuracy.py FOLDER

FOLDER holds clones of qcri/QADI, khered20/Dial2MSA-Verified and MicrosoftTranslator/NTREX, and `all.en-ar.tmx` from
tico-19/tico-19.github.io. Each trial is a real audit, with only the checks under test.
"""

import csv
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.deliveries import Audited, Workspace

from corpus_audit.text.dialects.tags import areas, variety_of

Rows = list[dict[str, str]]
REGIONS = ("egy", "glf", "lev", "mgr")
ROWS = 3000


def audit(rows: Rows, only: str) -> Audited:
    with tempfile.TemporaryDirectory() as folder:
        numbered = [row | {"id": str(number)} for number, row in enumerate(rows)]
        return Workspace(Path(folder)).audit(
            {"test.jsonl": numbered}, only, columns={role: role for role in numbered[0]}
        )


def flagged(rows: Rows, check: str) -> set[int]:
    return set(map(int, audit(rows, check).found(check, "id")))


def show(name: str, found: set[int], planted: set[int]) -> None:
    right = len(found & planted)
    print(f"  {name}: precision {100 * right / max(len(found), 1):.0f}, recall {100 * right / len(planted):.0f}")


def read_qadi(folder: Path) -> Rows:
    lines = (folder / "QADI/testset/QADI_test.txt").read_text("utf-8").splitlines()
    return [dict(zip(("text", "dialect"), line.rsplit("\t", 1), strict=True)) for line in lines if "\t" in line]


def read_dial2msa(folder: Path, region: str) -> Rows:
    with (folder / f"Dial2MSA-Verified/train/{region}_train.csv").open(encoding="utf-8-sig") as file:
        pairs = {row["cleanedtweet2"]: row.get("msa") or row.get("msa_verified") for row in csv.DictReader(file)}
    return [{"text": text, "reference": standard} for text, standard in pairs.items() if text and standard][:ROWS]


def read_ntrex(folder: Path, language: str) -> list[str]:
    side = "src" if language == "eng" else "ref"
    return (folder / f"NTREX/NTREX-128/newstest2019-{side}.{language}.txt").read_text("utf-8").rstrip().split("\n")


def read_tico(folder: Path) -> Rows:
    units = ElementTree.parse(next(folder.rglob("all.en-ar.tmx"))).iter("tu")
    return [dict(zip(("text", "reference"), (seg.text for seg in unit.iter("seg")), strict=True)) for unit in units]


def tag_trials(rows: Rows, size: int, chance: random.Random) -> None:
    """Every tag gets `size` rows of its own, of Standard Arabic, and of a region that is not close to it."""
    texts: dict[str, list[str]] = {}
    for row in rows:
        texts.setdefault(row["dialect"], []).append(row["text"])
    varieties = {tag: variety.areas for tag in texts if (variety := variety_of(tag)) and variety.areas}

    def far_from(tag: str) -> str:
        near = varieties[tag].union(*(areas()[area].close for area in varieties[tag]))
        return chance.choice([other for other, own in varieties.items() if not own & near])

    trials = {"its own": lambda tag: tag, "Standard Arabic": lambda tag: "MSA", "another region": far_from}
    for name, source in trials.items():
        # A number in a tag is ignored, so each copy of a tag is a trial of its own.
        sold = [
            {"text": text, "dialect": f"{tag} {copy}"}
            for tag in varieties
            for copy in range(5)
            for text in chance.sample(texts[source(tag)], size)
        ]
        outcomes = Counter(map(bool, audit(sold, "dialect_strength").found("dialect_strength", "warn_only")))
        print(
            f"  {size} rows of {name}: {outcomes[False]} fail and {outcomes[True]} warn, of {5 * len(varieties)} tags"
        )


def row_trial(rows: Rows, chance: random.Random) -> None:
    print(f"  as published: {len(flagged(rows, 'dialect_errors'))} of {len(rows):,} rows flagged")
    tags, planted = sorted({row["dialect"] for row in rows}), set(chance.sample(range(len(rows)), len(rows) * 3 // 100))
    changed = [
        row | {"dialect": chance.choice([tag for tag in tags if tag != row["dialect"]])} if number in planted else row
        for number, row in enumerate(rows)
    ]
    show("3% of the tags changed", flagged(changed, "dialect_errors"), planted)


def pair_trials(rows: Rows, foreign: list[str], chance: random.Random) -> None:
    sound = audit(rows, "language,translation,alignment")
    counts = {check: len(sound.found(check, "id")) for check in ("language", "translation", "alignment")}
    print(f"  as published, of {len(rows):,} rows: {counts}")
    spoilers = {
        "cut to a third": lambda text: text[: len(text) // 3],
        "a number changed": lambda text: re.sub(r"\d+", lambda number: str(int(number[0]) + 37), text, count=1),
        "another row's reference": lambda text: chance.choice(rows)["reference"],
        "another language": lambda text: chance.choice(foreign),
    }
    for name, spoil in spoilers.items():
        able = [n for n, row in enumerate(rows) if name != "a number changed" or re.search(r"\d", row["text"])]
        spoilt = {n: spoil(rows[n]["reference"]) for n in chance.sample(able, min(len(able), len(rows) * 3 // 100))}
        if planted := {n for n, reference in spoilt.items() if reference != rows[n]["reference"]}:
            changed = [row | {"reference": spoilt.get(n, row["reference"])} for n, row in enumerate(rows)]
            show(name, flagged(changed, "language" if name == "another language" else "translation"), planted)
    for length in (10, 30, 100):
        planted = {n for start in range(50, len(rows) - 200, 300) for n in range(start, start + length)}
        slipped = [row | {"reference": rows[n + (n in planted)]["reference"]} for n, row in enumerate(rows)]
        show(f"slipped runs of {length}", flagged(slipped, "alignment"), planted)


def language_trials(folder: Path) -> None:
    """Findings on NTREX's translations into every language, as they were published."""
    english, findings, statuses = read_ntrex(folder, "eng"), Counter(), Counter()
    for path in sorted(folder.glob("NTREX/NTREX-128/*-ref.*.txt")):
        references = read_ntrex(folder, path.suffixes[-2][1:])
        rows = [{"text": text, "reference": own} for text, own in zip(english, references, strict=True)]
        checks = ("language", "translation", "alignment")
        found = audit(rows, ",".join(checks))
        findings.update({check: len(found.found(check, "id")) for check in checks}, rows=len(rows))
        statuses.update(f"{check} {found.status(check, 'test')}" for check in checks)
    print(f"NTREX, every language: {dict(findings)}; {dict(statuses)}")


def main() -> None:
    folder, chance = Path(sys.argv[1]), random.Random(0)
    qadi, pairs = read_qadi(folder), {region: read_dial2msa(folder, region) for region in REGIONS}
    tweets = [{"text": row["text"], "dialect": region} for region in REGIONS for row in pairs[region]]
    tweets += [{"text": row["reference"], "dialect": "MSA"} for row in pairs["glf"]]
    for name, rows in (("QADI", qadi), ("Dial2MSA", tweets)):
        print(name)
        for size in (20, 50, 150):
            tag_trials(rows, size, chance)
        row_trial(rows, chance)
    english = read_ntrex(folder, "eng")
    foreign = [text for language in ("eng", "fas", "urd", "fra") for text in read_ntrex(folder, language)]
    parallel = {"TICO-19, English to Arabic": read_tico(folder), "Dial2MSA, Levantine to Standard": pairs["lev"]}
    for name, rows in parallel.items():
        print(name)
        pair_trials(rows, foreign, chance)
    for language in ("spa", "zho-CN"):
        print(f"NTREX, English to {language}")
        rows = [
            {"text": text, "reference": own} for text, own in zip(english, read_ntrex(folder, language), strict=True)
        ]
        pair_trials(rows, foreign, chance)
    language_trials(folder)


if __name__ == "__main__":
    main()
