"""The keys of a contract that give each column its role."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from corpus_audit.contract.sections import Name, Names, Section, as_list

Shape = Literal["text", "list", "chat", "flags"]
"""What a column's cells hold: plain text, a list of texts, a conversation, or a yes or no for each class."""


class Columns(Section):
    """Which column plays which role. A dotted name reaches a field of a struct."""

    id: Names = []
    """What identifies a row. Several columns identify it together."""
    text: Annotated[Names, Field(min_length=1)]
    """The input. With several columns, rows match only if all do. The default is the tokens, joined by a space."""
    reference: Names = []
    """The gold text. Each further column is one more reference."""
    output: Name | None = None
    """A system's output, such as the translation that was annotated."""
    label: Name | None = None
    """The gold class, or a list of classes."""
    dialect: Name | None = None
    """The dialect tag."""
    group: Name | None = None
    """What must stay on one side of a split: a document, a speaker, the renderings of one review."""
    system: Name | None = None
    """The system that wrote the output."""
    rater: Name | None = None
    """Who annotated the row."""

    tokens: Name | None = None
    """Each row's list of tokens."""
    tags: Name | None = None
    """Each row's list of tags, one for each token."""
    choices: Names = []
    """A column for each choice, or one with the list. The label is the key: a letter, an index or the choice's text."""
    chosen: Name | None = None
    """The answer that was preferred."""
    rejected: Name | None = None
    """The answer that it was preferred to."""
    score: Name | None = None
    """A numeric answer."""
    votes: Names = []
    """Several raters' labels or scores: one column of lists or delimited cells, or a column for each rater."""
    ignore: Names = []
    """Columns that need no check."""

    @model_validator(mode="before")
    @classmethod
    def _with_tokens_as_text(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("tokens") and not given.get("text"):
            return given | {"text": given["tokens"]}
        return given

    @model_validator(mode="after")
    def _has_both_of_a_pair(self) -> Self:
        if bool(self.chosen) != bool(self.rejected):
            raise ValueError("give both 'chosen' and 'rejected'")
        if self.tags and not self.tokens:
            raise ValueError("'tags' needs 'tokens'")
        return self

    def by_role(self) -> dict[str, list[str]]:
        """The columns of each role that is mapped."""
        return {role: as_list(columns) for role, columns in self if columns and role != "ignore"}
