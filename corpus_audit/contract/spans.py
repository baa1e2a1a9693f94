"""The keys of a contract that say where the annotated spans are."""

from typing import Literal, Self

from pydantic import model_validator

from corpus_audit.contract.sections import Name, Section
from corpus_audit.contract.taxonomy import Weights

INLINE_COLUMN = "_spans"
"""Where the merged lines of the inline layout keep their spans."""


class Spans(Section):
    """Where the annotated spans are."""

    layout: Literal["list", "indices", "inline"] = "list"
    """In each row a list of spans, or of the indices of their characters; or a line for each error, marked <v>…</v>."""
    column: Name | None = None
    """The column with each row's list of spans."""
    over: Name | None = None
    """The column, or role, that the offsets count in. The default is the output, else the text."""
    start: Name = "start"
    """The field with the offset of the first character."""
    end: Name = "end"
    """The field with the offset after the last character."""
    text: Name = "text"
    """The field with the span's own text."""
    category: Name = "category"
    """The field with the span's category; in the inline layout, the column."""
    severity: Name = "severity"
    """The field with the span's severity; in the inline layout, the column."""
    taxonomy: Name | None = None
    """lqm, mqm, or a YAML file with your own, relative to this file."""
    weights: Weights = {}
    """Weights in place of the taxonomy's: by severity, by category, or by category and then severity."""

    @model_validator(mode="after")
    def _has_its_column(self) -> Self:
        if self.is_inline == bool(self.column):
            raise ValueError("give either 'column', or 'layout: inline'")
        return self

    @property
    def is_inline(self) -> bool:
        return self.layout == "inline"
