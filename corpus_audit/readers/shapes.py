"""Tell a column of lists or chats from one of plain text."""

import json
from collections.abc import Iterable
from typing import Any

from corpus_audit.contract.columns import Shape

SAMPLE = 200
SPEAKER_KEYS = ("role", "from")
CONTENT_KEYS = ("content", "value")


def parsed(cell: str) -> Any:
    """The list or object in a cell; None if it holds anything else."""
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def shape_of(cells: Iterable[str | None]) -> Shape | None:
    values = [parsed(cell) for cell in cells if cell]
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) * 2 <= len(values):
        return None
    turns = [item for value in lists for item in value[:2]]
    return "chat" if turns and all(map(_is_turn, turns)) else "list"


def _is_turn(item: Any) -> bool:
    return isinstance(item, dict) and all(any(key in item for key in keys) for keys in (SPEAKER_KEYS, CONTENT_KEYS))
