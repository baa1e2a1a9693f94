"""Every cell of a split that holds running text, whatever its role, for the checks that read the words."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.engine.splits import Split
from corpus_audit.readers.typed.turns import ASIDE, ASKING

_TEXT_ROLES = ("text", "reference", "output", "chosen", "rejected")
_MARKED_IN = {"text_0": "text", "reference_0": "reference", "output": "output"}
_SPEAKER = "lower(coalesce(turn.speaker, ''))"
_IS_REPLY = f"not list_contains({[*ASKING, *ASIDE]}, {_SPEAKER})"


class ProseColumn(NamedTuple):
    """One column's texts. A row may have several, such as its choices or its turns."""

    name: str
    """The user's name for the column."""
    role: str
    """A role of the contract; or `reply` for an assistant's turns, or `aside` for turns that are no answer."""
    cell: str
    """SQL over the split's view."""

    @property
    def marked_in(self) -> str:
        """Where a finding's offsets into this cell point: a column of the row, or the finding's own `value`."""
        return _MARKED_IN.get(self.cell, "value")

    def cells(self, split: Split, more: str = "") -> str:
        """Return a query for `seq` and `cell`, and for the columns that `more` selects."""
        return f"select seq, {self.cell} as cell, {more} from {split.view}"


def prose_columns(split: Split) -> Iterator[ProseColumn]:
    """Yield the split's texts first, then its answers of every kind, and last the passage of its spans."""
    roles, shapes = split.contract.roles(), split.record.shapes

    def present(role: str) -> list[tuple[int, str]]:
        return [(index, name) for index, name in enumerate(roles.get(role, [])) if name in split.record.stored_as]

    for role in ("text", "reference"):
        for index, name in present(role):
            is_reply = role == "reference" and shapes.get(name) == "chat"
            yield ProseColumn(name, "reply" if is_reply else role, f"{role}_{index}")
    if listed := [name for _, name in present("reference") if shapes.get(name) == "list"]:
        yield ProseColumn(listed[0], "reference", "unnest(answers[2:])")
    if chats := [name for role in ("text", "reference") for _, name in present(role) if shapes.get(name) == "chat"]:
        yield ProseColumn(chats[0], "reply", turn_contents("turns", _IS_REPLY))
        yield ProseColumn(chats[0], "aside", turn_contents("turns", f"list_contains({list(ASIDE)}, {_SPEAKER})"))
    for role in ("output", "chosen", "rejected"):
        for _, name in present(role):
            yield ProseColumn(name, role, role)
            # `turns` holds only the first of the chats.
            if f"{role}_turns" in (split.record.typed or []) and name not in chats[:1]:
                yield from _earlier_turns(name, role)
    choices = present("choices")
    for index, name in choices:
        yield ProseColumn(name, "choices", "unnest(choices)" if len(roles["choices"]) == 1 else f"choices[{index + 1}]")
    if split.has("over") and not any(roles["over"][0] in roles.get(role, []) for role in _TEXT_ROLES):
        yield ProseColumn(roles["over"][0], "over", "over_text")


def turn_contents(turns: str, condition: str = "true") -> str:
    """Return SQL for a row for the text of each `turn` of a list that meets the condition."""
    return f"unnest(list_transform(list_filter({turns}, lambda turn: {condition}), lambda turn: turn.content))"


def _earlier_turns(name: str, role: str) -> Iterator[ProseColumn]:
    """Yield the turns that lead up to a chosen or rejected answer. The assistant's are held to its standard."""
    earlier = f"{role}_turns[:-2]"
    yield ProseColumn(name, role, turn_contents(earlier, _IS_REPLY))
    yield ProseColumn(name, "aside", turn_contents(earlier, f"not ({_IS_REPLY})"))
