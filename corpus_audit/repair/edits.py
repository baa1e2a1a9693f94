"""What is to change in a row, and in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.repair.masks import Masks

FileKey = tuple[str, int]
"""A split, and the number of one of its files. Line-aligned or joined files share a number."""
Kind = Literal["drop", "re-anchor", "mask"]
NO_SPAN_EDITS = "spans in this format are not edited"


class CannotEditError(Exception):
    """This row or file has to stay as it is. The message says why."""


class Anchor(NamedTuple):
    """The right offsets of one span of a row."""

    span_no: int
    old_start: int | None
    start: int
    end: int
    text: str | None
    """Its new text, if that changes."""


@dataclass
class Change:
    """One line of the log: a row to drop or to mask, or a span to move."""

    kind: Kind
    file: FileKey
    record: int
    line: int
    is_repeat: bool = False
    anchor: Anchor | None = None
    masks: Masks | None = None
    refused: str | None = None
    """Why it was not made."""


@dataclass
class Edit:
    """All that is to change in one record of a file. It is made whole or not at all."""

    record: int
    line: int
    drop: bool = False
    is_repeat: bool = False
    """It is dropped because the cells that were read repeat those of an earlier row."""
    anchors: list[Anchor] = field(default_factory=list)
    masks: Masks | None = None
    changes: list[Change] = field(default_factory=list)
    """The changes that are given up if the edit is refused. Any others of its row are then tried without them."""
    refused: str | None = None

    def refuse(self, reason: str) -> None:
        self.refused = reason
        for change in self.changes:
            change.refused = reason

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A block in which a `CannotEditError` refuses this edit and no other."""
        try:
            yield
        except CannotEditError as reason:
            self.refuse(str(reason))


class Job(NamedTuple):
    """A file as one split reads it, and the edits of that split's rows."""

    request: Request
    edits: list[Edit]
    spans: Spans | None
