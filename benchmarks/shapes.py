"""The default audit on data of awkward shapes. There is no peer for these."""

import json
from functools import partial
from itertools import islice
from pathlib import Path

from generate import DATA, DIALECTS, LABELS, pairs, rows, written
from timing import CORPUS_AUDIT, timed

CONTRACT = {
    "columns": {"id": "id", "text": "text", "label": "label", "dialect": "dialect"},
    "spans": {"column": "spans"},
    "labels": LABELS,
    "dialects": DIALECTS,
}
ROWS = 100_000


def wide():
    return (row | {f"extra {n}": (index * n) % 97 for n in range(200)} for index, row in enumerate(rows(ROWS)))


def identical():
    return [next(islice(rows(5), 4, None))] * ROWS


def faulty():
    for row in rows(ROWS):
        spans = [span | {"end": span["end"] + 1} for span in row["spans"]]
        yield row | {"id": "1", "text": row["text"] + "\ufffd", "label": "?", "dialect": "", "spans": spans}


def parallel():
    for group, row in enumerate(pairs(ROWS // 4)):
        for number, dialect in enumerate(DIALECTS[:4]):
            yield {
                "group": group,
                "dialect": dialect,
                "text": f"{row['reference' if number % 2 else 'text']} {dialect}",
            }


def many_files() -> Path:
    folder = DATA / "shape-files"
    if not (folder / "contract.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        made = rows(ROWS)
        for number in range(1000):
            lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in islice(made, ROWS // 1000))
            (folder / f"part-{number}.jsonl").write_text("".join(lines))
        settings = {"name": "bench", "source": ".", "splits": {"all": "part-*.jsonl"}} | CONTRACT
        (folder / "contract.yaml").write_text(json.dumps(settings))
    return folder


def main() -> None:
    grouped = {"columns": {"text": "text", "group": "group", "dialect": "dialect"}}
    shapes = {
        "100k ordinary rows": written("shape-ordinary", partial(rows, ROWS), CONTRACT),
        "1,000 documents of 30,000 characters": written("shape-long", partial(rows, 1000, longest=9600), CONTRACT),
        "100k rows of 200 columns": written("shape-wide", wide, CONTRACT),
        "100k rows in 1,000 files": many_files(),
        "100k identical rows": written("shape-identical", identical, CONTRACT),
        "100k rows, all faulty": written("shape-faulty", faulty, CONTRACT),
        "100k parallel renderings": written("shape-parallel", parallel, grouped),
    }
    for name, folder in shapes.items():
        print(f"       default audit, {name}: {timed([CORPUS_AUDIT, 'run', folder / 'contract.yaml'])}", flush=True)
