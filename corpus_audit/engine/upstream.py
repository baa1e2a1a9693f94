"""The results of other steps, as a step that builds on them, or the report, sees them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from corpus_audit.store.records import Fault
from corpus_audit.store.results import Figure, Result


class UpstreamResult(NamedTuple):
    """What another step stored: its result or fault, and the folder with its files."""

    name: str
    split: str | None
    is_check: bool
    outcome: Result | Fault | None
    folder: Path


def figures_of(rows: Mapping[str, int], results: Iterable[UpstreamResult]) -> list[Figure]:
    """Each split's size, each result's own figures, and each check's count."""
    figures, counts = [Figure(name="rows", split=split, value=count) for split, count in rows.items()], []
    for name, split, is_check, outcome, _ in results:
        if isinstance(outcome, Result) and not outcome.skipped:
            figures += outcome.figures
            if is_check:
                counts.append(Figure(name="findings", split=split, slice=name, value=outcome.count))
            if outcome.waived:
                counts.append(Figure(name="waived", split=split, slice=name, value=len(outcome.waived)))
    return figures + counts
