"""Failures whose message is written for the user, and is shown with no traceback."""

import difflib
from collections.abc import Iterable


class AuditError(Exception):
    """The audit could not go on. The message gives the cause and the remedy."""


class ContractError(AuditError):
    """A mistake in the contract or in the arguments."""


class UnreadableError(AuditError):
    """A fault of the delivery itself that stops the audit. The vendor may read the message, but not the advice."""

    def __init__(self, message: str, advice: str = "", missing_columns: list[str] | None = None) -> None:
        super().__init__(f"{message} {advice}".strip())
        self.for_vendor, self.advice, self.missing_columns = message, advice, missing_columns


class MissingInputError(AuditError):
    """A step was started before one that it reads from."""


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 20, quote: str = "'") -> str:
    """Names for a message, quoted, and cut off where there are many."""
    names = list(names)
    shown = ", ".join(f"{quote}{name[:120]}{quote}" for name in names[:most]) or "none"
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def close_match(name: str, known: Iterable[str]) -> str | None:
    """The same letters in another order are the likeliest slip."""
    close = difflib.get_close_matches(name.lower(), known)
    return min(close, key=lambda other: sorted(other) != sorted(name.lower()), default=None)


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name most like this one, or else all of them."""
    known = list(known)
    close = close_match(name, known)
    return f"Did you mean '{close}'?" if close else f"Choose from: {listed(known, 40)}."
