"""The default audit, beside a plain pandas and Great Expectations script that does only the basic checks."""

import json
import sys
from pathlib import Path

from generate import DIALECTS, LABELS, delivery, integrity_delivery
from timing import CORPUS_AUDIT, ROUNDS, Timing, peer, report, report_speed, side_by_side

ONLY = "readable,values,unique_ids,unique_text,leakage,labels,dialect_tags,span_offsets"


def compare(command: list[object], peers: dict[str, list[object]], rounds: int = ROUNDS) -> dict[str, Timing]:
    """The timings of our command, under `ours`, and of each peer. It stops if their counts differ."""
    ours, *others = side_by_side([CORPUS_AUDIT, "run", *command, "--json"], *peers.values(), rounds=rounds)
    audit = json.loads(ours.output)
    found = {f"{check['name']} {check['split']}": check["count"] for check in audit["checks"]}
    # The peers compare normalized texts. The default audit goes further, and gives their count as a figure.
    leaked = (
        figure for figure in audit["figures"] if (figure["name"], figure["slice"]) == ("leakage.normalized", None)
    )
    found["leakage test"] = next(leaked)["value"]
    for counts in (json.loads(theirs.output) for theirs in others):
        if differ := {key: (found.get(key), count) for key, count in counts.items() if found.get(key, 0) != count}:
            sys.exit(f"The answers differ (ours, theirs): {differ}")
    return {"ours": ours, **dict(zip(peers, others, strict=True))}


def validator(script: str, data: Path, style: str) -> list[object]:
    return peer(script, data, ",".join(LABELS), ",".join(DIALECTS), style)


def main() -> None:
    tiny = compare([integrity_delivery(100, "jsonl"), "--only", ONLY], {})["ours"]
    measured = f"{tiny.cpu_seconds:.2f} CPU s; {tiny}"
    report("integrity checks, 100 rows", measured, "2 CPU s", tiny.cpu_seconds <= 2)
    for rows, target, rounds in ((10_000, 1, ROUNDS), (1_000_000, 2, 1)):
        folder = delivery(rows)
        timings = compare([folder / "contract.yaml"], {"plain": validator("pandas_gx", folder, "plain")}, rounds)
        report_speed(f"default audit, {rows:,} rows", timings["ours"], timings["plain"], target)
