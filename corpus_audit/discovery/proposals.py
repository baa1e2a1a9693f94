"""What a recogniser is shown, and what it answers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.samples import Sample


class Weight(IntEnum):
    """How strong the evidence for a proposal is."""

    GUESSED = 1
    """The contents fit, and no name speaks for it. It counts only where no other answer is found."""
    NAMED = 2
    """A column has a usual name for the role, and its contents do not speak against it."""
    EVIDENT = 3
    """Several columns, or a column's inner structure, fit this kind of task and no other."""


@dataclass(frozen=True)
class Evidence:
    """The rows that a recogniser weighs."""

    sample: Sample
    text: list[str]
    """The columns that the user or their names give as the text; none if the names do not tell."""
    class_names: Mapping[str, list[str]]
    """The classes that the card or the files declare, by column."""

    @property
    def others(self) -> list[Column]:
        """The columns that are not the text."""
        return [column for column in self.sample.columns.values() if column.name not in self.text]

    def named(self, *names: str) -> list[Column]:
        """The columns with these plain names that are not the text, in the order of the names."""
        return [column for column in self.sample.named(names) if column.name not in self.text]


@dataclass(frozen=True)
class Proposal:
    """One reading of some columns. It is taken whole, unless a weightier one has its roles or its columns."""

    weight: Weight
    roles: dict[str, list[str]]
    """The columns of each role. `spans` and `over` count as roles."""
    span_settings: dict[str, str] = field(default_factory=dict)
    """The contract's `spans`, but for its `column` and `over`."""
    unnest: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    """Columns that may be blank."""
    excludes: tuple[str, ...] = ()
    """Roles that make no sense beside these."""
    note: str = ""


Recogniser = Callable[[Evidence], Iterator[Proposal]]
"""Yields each reading that the rows allow for one kind of task, the likeliest first."""
