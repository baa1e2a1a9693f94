"""The kinds of personal data, and where one piece of it stands in a text."""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """A kind of personal data. Its value is how a finding names it."""

    PHONE = "a phone number"
    EMAIL = "an e-mail address"
    IBAN = "an IBAN"
    CARD = "a card number"
    NATIONAL_ID = "a national id"


class Match(NamedTuple):
    """A piece of personal data, which is `text[start:end]`, counted in code points."""

    start: int
    end: int
    kind: Kind

    @property
    def replacement(self) -> str:
        """What stands in its place in a masked text."""
        return f"[{self.kind.name}]"
