"""Each file as a split has read it, for the checks that look at what was left out."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from corpus_audit.contract.parts import Part
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.readers.batches import Request
from corpus_audit.store.records import FileRecord
from corpus_audit.store.results import Unaudited

LeftOut = pa.Table | Unaudited
"""Findings, or something that is named beside the verdict as not audited."""


@dataclass(frozen=True)
class Reading:
    """One file of one split, with the files that are joined to it."""

    split: Split
    number: int
    """The file's position in its split."""
    requests: list[Request]
    record: FileRecord

    @property
    def part(self) -> Part:
        return self.requests[0].part


def readings_of(context: CheckContext) -> list[Reading]:
    return [
        Reading(split, number, requests, record)
        for split in context.splits.values()
        for number, (requests, record) in enumerate(zip(context.requests(split), split.record.files, strict=True))
    ]


def grouped(readings: Iterable[Reading], key: Callable[[Reading], Hashable]) -> list[list[Reading]]:
    """Return the readings of each source that have the same key."""
    groups: dict[Hashable, list[Reading]] = defaultdict(list)
    for reading in readings:
        groups[reading.part.source, key(reading)].append(reading)
    return list(groups.values())


def findings_at(readings: Sequence[Reading], file: str, unit: str, reason: str, **columns: object) -> pa.Table:
    """Return a finding for each `line` among the columns. One about the owner's own files only warns."""
    table = pa.table(columns)
    constants = {
        "file": file,
        "unit": unit,
        "reason": reason,
        "private": any(each.split.contract.is_private(each.split.name) for each in readings),
        "warn_only": bool(readings[0].part.source),
    }
    for name, value in constants.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table
