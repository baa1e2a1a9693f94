"""The keys of a contract that bring in a reviewed sample."""

from typing import Annotated

from pydantic import Field

from corpus_audit.contract.sections import Names, Section


class Review(Section):
    """Workbooks from `corpus-audit sample` that reviewers have filled in."""

    sheets: Annotated[Names, Field(min_length=1)]
    """Files or globs, relative to this file."""
    max_error: Annotated[float, Field(ge=0, le=100)] = 5
    """The highest percent of wrong rows that is acceptable."""
