"""A row that lies inside a larger JSON object."""

from typing import Any, NamedTuple

Object = dict[str, Any]
Steps = tuple[str | int, ...]
"""The keys and indices that lead from an object to a value inside it."""


class Nested(NamedTuple):
    """A row, and where it is in its object."""

    cells: Object
    path: Steps
    spans: list[Steps] | None = None
    """Where each span is, if they are not in one list of their own."""
    answers: Object | None = None
    """The cells that an annotator gave. They take the place of cells with the same names."""
