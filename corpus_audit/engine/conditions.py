"""Where a check applies: a test of the contract and the split, with the words that explain it to a user."""

from collections.abc import Callable
from dataclasses import dataclass

from corpus_audit.contract.schema import Contract


@dataclass(frozen=True)
class Condition:
    """What a contract must have for a check to be planned. Join two with `&` or `|`."""

    words: str
    """It completes the sentence "The check needs ..."."""
    holds: Callable[[Contract, str | None], object]
    """Takes the contract and the split's name, which is None for a check of all splits at once."""

    def __and__(self, other: Condition) -> Condition:
        return Condition(
            f"{self.words} and {other.words}",
            lambda contract, split: self.holds(contract, split) and other.holds(contract, split),
        )

    def __or__(self, other: Condition) -> Condition:
        return Condition(
            f"{self.words}, or {other.words}",
            lambda contract, split: self.holds(contract, split) or other.holds(contract, split),
        )


ALWAYS = Condition("nothing", lambda contract, split: True)
BLIND_SPLIT = Condition(
    "a blind split", lambda contract, split: any(part.blind for part in contract.splits[str(split)])
)
NO_CHOICES = Condition("no choices", lambda contract, split: not contract.columns.choices)


def has_roles(*roles: str) -> Condition:
    """The contract maps a column to each of these roles."""
    words = " and ".join(f"a column with the role {role}" for role in roles)
    return Condition(words, lambda contract, split: set(roles) <= set(contract.roles()))


def has_any_role(*roles: str) -> Condition:
    """The contract maps a column to at least one of these roles."""
    words = f"a column with the role {' or '.join(roles)}"
    return Condition(words, lambda contract, split: set(roles) & set(contract.roles()))


def has_key(key: str) -> Condition:
    """The contract gives this key a value."""
    return Condition(f"`{key}`", lambda contract, split: getattr(contract, key))


def only_split(name: str) -> Condition:
    """The step runs on this split and no other."""
    return Condition(f"the split '{name}'", lambda contract, split: split == name)
