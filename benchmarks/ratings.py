"""A million rating lines, beside a plain pandas script."""

import json
import random
from pathlib import Path

from generate import DATA, rows
from timing import CORPUS_AUDIT, agree, figures, peer, report, report_speed, side_by_side

CATEGORIES = ["Accuracy/Mistranslation", "Fluency/Punctuation", "Fluency/Grammar", "Style/Awkward", "Other"]
CONTRACT = """\
name: bench
source: .
splits: {all: all.tsv}
columns: {id: seg_id, text: source, output: target, system: system, rater: rater}
spans: {layout: inline, taxonomy: mqm}
"""


def lines(count: int):
    """Ten systems, and three of twelve raters for each segment. A rating has no error or up to five."""
    chance = random.Random(0)
    for segment, row in enumerate(rows(count, faulty=1e-9)):
        raters, source = chance.sample(range(12), 3), row["text"].split()
        for system in range(10):
            words = chance.sample(source, len(source))
            for rater in raters:
                start = f"system{system}\t{segment}\trater{rater}\t{' '.join(source)}"
                for _ in range(errors := chance.choice([0, 1, 2, 3, 5 - system // 3])):
                    at = chance.randrange(len(words))
                    marked = " ".join([*words[:at], f"<v>{words[at]}</v>", *words[at + 1 :]])
                    category, severity = chance.choice(CATEGORIES), chance.choice(["Minor", "Minor", "Major"])
                    yield f"{start}\t{marked}\t{category}\t{severity}\n"
                if not errors:
                    yield f"{start}\t{' '.join(words)}\tNo-error\tNo-error\n"


def delivery(count: int) -> Path:
    folder = DATA / f"ratings-{count}"
    if not (folder / "contract.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "all.tsv").open("w") as file:
            file.write("system\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n")
            file.writelines(line for _, line in zip(range(count), lines(count), strict=False))
        (folder / "contract.yaml").write_text(CONTRACT)
    return folder


def main() -> None:
    folder = delivery(1_000_000)
    command = [CORPUS_AUDIT, "run", folder / "contract.yaml", "--only", "ratings", "--json"]
    ours, theirs = side_by_side(command, peer("pandas_ratings", folder))
    agree("ratings", figures(ours), {(name, "all", part): value for name, part, value in json.loads(theirs.output)})
    report_speed("ratings, 1M lines, pandas", ours, theirs, 2)
    report("ratings, 1M lines, memory", f"{ours.gigabytes:.2f} GB", "2 GB", ours.gigabytes < 2)
