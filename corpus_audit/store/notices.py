"""The records of the outbox. A change to these shapes is a change of the store's format."""

from corpus_audit.contract.watching import Audience
from corpus_audit.store.records import Record

WHOLE_CHANNEL = ""
"""The `recipient` of an attempt that speaks for every recipient of its channel."""


class Notice(Record):
    """A message to one audience about one subject, such as a delivery."""

    key: str = ""
    time: float
    audience: Audience
    subject: str
    outcome: str
    title: str
    body: str
    shorter_bodies: list[str] = []
    """Versions of the body for channels that take less text, the longest first."""
    workbook: str | None
    """The audit whose workbook is attached."""
    channels: list[str]
    """A hash of each URL as the contract writes it."""


class Attempt(Record):
    """One try at sending a notice."""

    time: float
    notice: str
    channel: str
    recipient: str = WHOLE_CHANNEL
    """A hash of the recipient's address."""
    problem: str | None
    """None if the notice got through."""
    unanswered: bool = False
    """The receiver may have the notice, but did not say so in time."""
    given_up: bool = False


class Announcement(Record):
    """That a delivery has had its notices, and the digest of the terms that it was audited under."""

    delivery: int
    terms: str
