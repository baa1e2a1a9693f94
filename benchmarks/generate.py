"""Seeded Arabic-looking data with the repeats and faults of a real delivery."""

import json
import random
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path

import duckdb

DATA = Path(__file__).parent / "data"
LABELS = ["positive", "negative", "neutral"]
DIALECTS = ["Egyptian", "Gulf", "Levantine", "Maghrebi", "MSA"]
_LETTERS = "اااابتتثجحخددذرررزسسشصضطظعغفقكللللمممننهووويييأإةى"
CONTRACT = f"""\
name: bench
source: .
splits: {{{{train: train.{{suffix}}, test: test.{{suffix}}}}}}
columns: {{{{id: id, text: text, label: label, dialect: dialect}}}}
labels: {LABELS}
dialects: {DIALECTS}
"""


def rows(count: int, seed: int = 0, faulty: float = 0.01, longest: int = 24):
    """Zipf-distributed words. About 4% of the texts repeat an earlier one, some with small changes.

    As in real tweets, some have emoji, vowel marks, quotes or backslashes.
    """
    chance = random.Random(seed)
    words = ["".join(chance.choices(_LETTERS, k=chance.randint(2, 7))) for _ in range(50_000)]
    for index in range(30, len(words), 29):
        word = words[index]
        marked = [word + "ً", f"{word[0]}َ{word[1:]}ْ", f"{word[0]}َّ{word[1:]}", word + "،", f'"{word}"', f"{word}\\"]
        words[index] = chance.choice(["ok", "wifi", "😊", "❤️", "2024", "…", *marked])
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    earlier: list[str] = []
    for index in range(count):
        if earlier and chance.random() < 0.04:
            text = chance.choice(earlier)
            text = chance.choice(
                [text, text, text + " ", text.replace(" ", "  ", 1), text + "!", f"{text} {words[index % 500]}"]
            )
        else:
            text = " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(longest // 6, longest)))
        if len(earlier) < 200_000:
            earlier.append(text)
        else:
            earlier[chance.randrange(len(earlier))] = text
        spans = []
        for word in chance.sample(text.split(), chance.randint(0, 2)):
            start = text.find(word)
            end = start + len(word) + (chance.random() < faulty)
            spans.append({"text": word, "start": start, "end": end, "category": "semantics"})
        fault = chance.random() / faulty
        yield {
            "id": f"r{index - 1 if fault < 0.1 else index}",
            "text": " " if 0.1 <= fault < 0.2 else text,
            "label": "Positive" if 0.2 <= fault < 0.4 else chance.choice(LABELS),
            "dialect": "" if 0.4 <= fault < 0.6 else chance.choice(DIALECTS),
            "spans": [] if 0.1 <= fault < 0.2 else spans,
        }


def delivery(count: int, seed: int = 0, faulty: float = 0.01) -> Path:
    """A folder with train.jsonl, test.jsonl and contract.yaml. It is made once."""
    folder = DATA / f"{count}-{seed}-{faulty}"
    if not (folder / "contract.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "train.jsonl").open("w") as train, (folder / "test.jsonl").open("w") as test:
            for index, row in enumerate(rows(count, seed, faulty)):
                (train if index < count * 0.9 else test).write(json.dumps(row, ensure_ascii=False) + "\n")
        (folder / "contract.yaml").write_text(CONTRACT.format(suffix="jsonl") + "spans: {column: spans}\n")
    return folder


def integrity_delivery(count: int, suffix: str) -> Path:
    """The contract of `delivery` in a format, with leakage at the level that the peers compute."""
    folder = delivery(count)
    contract = folder / f"integrity-{suffix}.yaml"
    if not contract.exists():
        for split in ("train", "test") if suffix != "jsonl" else ():
            # A CSV cell holds no list, so that format goes without spans.
            columns = "* exclude (spans)" if suffix == "csv" else "*"
            duckdb.execute("set enable_progress_bar = false")
            duckdb.execute(f"copy (select {columns} from '{folder}/{split}.jsonl') to '{folder}/{split}.{suffix}'")
        spans = "" if suffix == "csv" else "spans: {column: spans}\n"
        contract.write_text(CONTRACT.format(suffix=suffix) + spans + "checks: {leakage: {level: normalized}}\n")
    return contract


def written(name: str, make: Callable[[], Iterable[dict]], contract: dict) -> Path:
    """A folder with all.jsonl and a contract for it. It is made once."""
    folder = DATA / name
    if not (folder / "contract.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "all.jsonl").open("w") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in make())
        settings = {"name": "bench", "source": ".", "splits": {"all": "all.jsonl"}} | contract
        (folder / "contract.yaml").write_text(json.dumps(settings))
    return folder


def pairs(count: int, longest: int = 24):
    """Each reference is its text with about a quarter of the words changed."""
    chance, spare = random.Random(1), ["جدا", "3.5", "،", "(نعم)", "لا."]
    for row in rows(count, faulty=1e-9, longest=longest):
        words = row["text"].split()
        spare[chance.randrange(len(spare))] = chance.choice([*words, "2024.", "a-b,"])
        changed = [chance.choice(spare) if chance.random() < 0.25 else word for word in words]
        yield {"text": row["text"], "reference": " ".join(changed), "dialect": row["dialect"]}
