"""The lines of a data set's logs. A change to these shapes is a change of the store's format."""

from corpus_audit.store.records import Record, Verdict


class Delivery(Record):
    """A line of a data set's log."""

    sequence: int
    first: int
    """The sequence of the first audit of the same delivery, which is the delivery's number."""
    time: float
    name: str
    source: str
    is_batch: bool
    pin: str
    revision: str | None
    audit: str
    verdict: Verdict
    rows: int | None
    """None unless every split was read."""
    findings: dict[str, int]


class Decision(Record):
    time: float
    delivery: int
    accepted: bool
    reason: str


class Arrival(Record):
    time: float
    token: str


class PinEvent(Record):
    time: float
    pin: str
