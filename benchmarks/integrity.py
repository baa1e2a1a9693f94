"""The integrity checks, and the default audit, beside pandas with Great Expectations."""

import json
import sys

from generate import DIALECTS, LABELS, delivery
from timing import CORPUS_AUDIT, Timing, peer, report, side_by_side

STYLES = ("plain", "tuned")
ONLY = "readable,values,unique_ids,unique_text,leakage,labels,dialect_tags,span_offsets"


def compare(rows: int, script: str, styles: tuple[str, ...], *options: str) -> tuple[Timing, dict[str, Timing]]:
    folder = delivery(rows)
    command = [CORPUS_AUDIT, "run", folder / "contract.yaml", "--json", *options]
    ours, *peers = side_by_side(
        command, *(peer(script, folder, ",".join(LABELS), ",".join(DIALECTS), style) for style in styles)
    )
    found = {f"{check['name']} {check['split']}": check["count"] for check in json.loads(ours.output)["checks"]}
    for counts in (json.loads(theirs.output) for theirs in peers):
        if differ := {key: (found[key], count) for key, count in counts.items() if found[key] != count}:
            sys.exit(f"The answers differ (ours, theirs): {differ}")
    return ours, dict(zip(styles, peers, strict=True))


def main() -> None:
    ours, peers = compare(1_000_000, "pandas_gx", STYLES, "--only", ONLY)
    for style, theirs in peers.items():
        ratio = theirs.seconds / ours.seconds
        measured = f"{ratio:.1f}x as fast; {ours} against {theirs}"
        report(f"integrity, 1M rows, {style} peer", measured, "4x, under 1 GB", ratio >= 4 and ours.gigabytes < 1)
    ours, peers = compare(10_000, "pandas_gx", STYLES)
    for style, theirs in peers.items():
        ratio = ours.seconds / theirs.seconds
        measured = f"{ratio:.2f} of the time; {ours} against {theirs}"
        report(f"default audit, 10k rows, {style} peer", measured, "1.5", ratio <= 1.5)
