"""What is to change in a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from corpus_audit.readers.batches import Numbers, Request

Extent = tuple[int, int]
Content = TypeVar("Content", str, bytes)


class CannotEditError(Exception):
    """This row or file has to stay as it is. The message says why."""


class Anchor(NamedTuple):
    """The right offsets of one span of a row."""

    span_no: int
    start: int
    end: int


@dataclass
class Edit:
    """All that is to change in one row."""

    record: int
    line: int
    drop: bool = False
    is_repeat: bool = False
    """It is dropped because the cells that were read repeat those of an earlier row."""
    anchors: list[Anchor] = field(default_factory=list)
    refused: str | None = None
    """Why it was not made."""


class Job(NamedTuple):
    """A file as one split reads it, and the edits of that split's rows."""

    request: Request
    edits: list[Edit]


def spliced(content: Content, changes: Iterable[tuple[int, int, Content]]) -> Content:
    """The content with each range from a start to an end replaced."""
    pieces: list[Content] = []
    position = 0
    for start, end, replacement in sorted(changes):
        pieces += [content[position:start], replacement]
        position = end
    pieces.append(content[position:])
    return content[:0].join(pieces)


def removals(elements: Sequence[Extent] | Numbers, dropped: set[int]) -> list[Extent]:
    """What to cut from a JSON list to drop these elements with their commas."""
    kept = next((index for index in reversed(range(len(elements))) if index not in dropped), -1)
    cuts = [(elements[index][0], elements[index + 1][0]) for index in sorted(dropped) if index < kept]
    if kept < len(elements) - 1:
        cuts.append((elements[kept][1] if kept >= 0 else elements[0][0], elements[-1][1]))
    return cuts
