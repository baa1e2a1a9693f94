"""Decide once for a data set which of its columns of text hold lists or chats."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import AuditError
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.splits import first_rows
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.readers.typed.turns import CONTENT_KEYS, SPEAKER_KEYS
from corpus_audit.store.home import Store
from corpus_audit.store.records import InputSnapshot

SAMPLE = 200
_SHAPED_ROLES = ("text", "reference", "output", "tokens", "tags", "label")


def shape_of(cells: Iterable[str | None]) -> Shape | None:
    """What most of these cells hold, or None for plain text."""
    values = [parse_cell(cell) for cell in cells if cell]
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) * 2 <= len(values):
        return None
    items = [item for value in lists for item in value]
    return "chat" if sum(map(_is_turn, items)) * 2 > len(items) else "list"


def decide_shapes(contract: Contract, pin: InputSnapshot, store: Store) -> dict[str, Shape]:
    """The columns that are not plain text: by the contract, else by the first split whose first rows are not.

    A later split counts too: a test set often has a list of references where the training set has one.
    """
    roles, shapes = contract.roles(), dict(contract.shapes)
    columns = [column for role in _SHAPED_ROLES for column in roles.get(role, [])]
    for split in contract.splits:
        if undecided := [column for column in columns if column not in shapes]:
            # A split that cannot be read says so itself, in its own step.
            with suppress(AuditError):
                found = _shapes_in(SplitInputs.of(contract, pin, split), store)
                shapes |= {column: found[column] for column in undecided if found.get(column, "text") != "text"}
    return {column: shapes[column] for column in columns if shapes.get(column, "text") != "text"}


def _shapes_in(inputs: SplitInputs, store: Store) -> dict[str, Shape]:
    """The shape of each mapped column with a value in the first rows. It is kept, to spare a re-audit the reading."""
    known = store.unpacked / f"shapes-{inputs.key}.json"
    if not known.exists():
        cells = first_rows(inputs, store, SAMPLE)
        shapes = {column: shape_of(values) or "text" for column, values in cells.items() if any(values)}
        for column in inputs.typing.roles.get("label", []) if inputs.typing else []:
            if shapes.get(column) == "list" and _are_flags(cells[column]):
                shapes[column] = "flags"
        store.scratch.write(known, json.dumps(shapes))
    found: dict[str, Shape] = json.loads(known.read_bytes())
    return found


def _are_flags(cells: Iterable[str | None]) -> bool:
    """Whether the lists all have a yes or no for each of two classes or more. Alone, [0, 1] may be two class ids."""
    lists = [value for cell in cells if cell and isinstance(value := parse_cell(cell), list) and value]
    widths = {len(value) for value in lists}
    return len(widths) == 1 and min(widths) > 1 and all(item in (0, 1) for value in lists for item in value)


def _is_turn(item: Any) -> bool:
    return isinstance(item, dict) and all(any(key in item for key in keys) for keys in (SPEAKER_KEYS, CONTENT_KEYS))
