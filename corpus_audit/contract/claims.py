"""The keys of a published claim."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from corpus_audit.contract.sections import Name, Section, Severity, Value


class FigureName(Section):
    """One figure of the audit."""

    name: Name
    split: Name | None = None
    slice: Value | None = None


class Claim(Section):
    """A published value, and how to measure it."""

    says: Name
    """The claim, in words."""
    where: str = ""
    """Where it was made."""
    figure: (
        Annotated[
            FigureName,
            BeforeValidator(
                lambda value: {"name": value} if isinstance(value, str) else value,
                json_schema_input_type=str | FigureName,
            ),
        ]
        | None
    ) = None
    """The figure that measures it."""
    sql: Name | None = None
    """Or a query that selects `measured`, and for a whole table also `item` and `published`."""
    value: Value | None = None
    """The value as it was printed. Its decimals are its precision."""
    at_most: Value | None = None
    """Or an upper bound."""
    at_least: Value | None = None
    """Or a lower bound."""
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1
    """What the published value is multiplied by to be on the measured one's scale."""
    severity: Severity = "fail"
    """What it means for the verdict if the claim differs."""

    @model_validator(mode="after")
    def _is_measurable(self) -> Self:
        if bool(self.figure) == bool(self.sql):
            raise ValueError("give either 'figure' or 'sql'")
        bounds = [bound for bound in (self.at_most, self.at_least) if bound is not None]
        if self.value is not None and bounds:
            raise ValueError("give either 'value' or bounds")
        if self.value is None and not bounds and "published" not in (self.sql or "").lower():
            raise ValueError("give 'value', 'at_most' or 'at_least', or have the SQL select 'published'")
        return self
