"""What is kept for each data set: its last contract, its pins, its log of deliveries and the owner's decisions."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from corpus_audit.contract.schema import Contract
from corpus_audit.store.artifacts import Scratch
from corpus_audit.store.journal import Journal
from corpus_audit.store.records import Arrival, Decision, Delivery, PinEvent

CONTRACT_FILE = "contract.json"


class DeliveryStatus(NamedTuple):
    """Where one delivery stands, after all its audits."""

    entry: Delivery
    """Its last audit that gave a verdict on it, else its last."""
    decision: Decision | None

    @property
    def accepted(self) -> bool | None:
        """None while its audits have only ended in errors."""
        if self.decision:
            return self.decision.accepted
        return None if self.entry.verdict == "error" else self.entry.verdict in ("pass", "warn")


class History:
    def __init__(self, folder: Path, scratch: Scratch) -> None:
        self.folder, self._scratch = folder, scratch
        self._pins = Journal(folder / "pins.jsonl", PinEvent)
        self._log = Journal(folder / "log.jsonl", Delivery)
        self._decisions = Journal(folder / "decisions.jsonl", Decision)
        self._arrivals = Journal(folder / "arrivals.jsonl", Arrival)

    def lock(self, name: str = "lock") -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / name)

    def remember(self, contract: Contract) -> None:
        path, text = self.folder / CONTRACT_FILE, contract.model_dump_json(exclude_unset=True)
        # The UI loads its definitions again whenever the file is written.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            self._scratch.write(path, text)

    def note_pin(self, pin: str) -> None:
        with self.lock():
            if self.last_pin(time.time()) != pin:
                self._pins.append(PinEvent(time=time.time(), pin=pin))

    def last_pin(self, before: float) -> str | None:
        return next((event.pin for event in reversed(self._pins.read()) if event.time <= before), None)

    def deliveries(self) -> list[Delivery]:
        return self._log.read()

    def before(self, revision: str | None) -> Delivery | None:
        """The last delivery of another revision whose rows could be read."""
        audited = (entry for entry in reversed(self.deliveries()) if entry.verdict not in ("unreadable", "error"))
        return next((entry for entry in audited if entry.revision != revision), None)

    def first_of(self, name: str, revision: str | None, batches: bool) -> int | None:
        """The number of the first audit of this delivery, if it is not a new one.

        A batch is known by its name and content. A source that changes and changes back has made a new delivery.
        """
        named = [entry for entry in self.deliveries() if entry.name == name and (entry.revision or not revision)]
        candidates = named if batches and revision else named[-1:]
        return next((entry.first for entry in candidates if entry.revision == revision), None)

    def statuses(self, before: int | None = None) -> list[DeliveryStatus]:
        """Each delivery once, in the order in which they came."""
        entries: dict[int, Delivery] = {}
        for entry in self.deliveries():
            known = entries.get(entry.first)
            if not known or known.verdict == "error" or entry.verdict != "error":
                entries[entry.first] = entry
        decisions = {decision.delivery: decision for decision in self._decisions.read()}
        return [DeliveryStatus(entry, decisions.get(n)) for n, entry in entries.items() if not before or n < before]

    def status_of(self, entry: Delivery) -> DeliveryStatus:
        return next(standing for standing in self.statuses() if standing.entry.first == entry.first)

    def log(self, audit: str, name: str, revision: str | None, is_batch: bool, **details: Any) -> Delivery:
        """Add an audit to the log, unless it is the last one there."""
        with self.lock():
            log = self.deliveries()
            if log and log[-1].audit == audit:
                return log[-1]
            sequence = len(log) + 1
            first = self.first_of(name, revision, is_batch) or sequence
            details |= {"sequence": sequence, "first": first, "time": time.time(), "is_batch": is_batch}
            return self._log.append(Delivery(audit=audit, name=name, revision=revision, **details))

    def decide(self, entry: Delivery, accepted: bool, reason: str) -> None:
        with self.lock():
            self._decisions.append(Decision(time=time.time(), delivery=entry.first, accepted=accepted, reason=reason))

    def arrivals(self) -> list[str]:
        """What sensors saw arrive and has had its verdict and its notices."""
        return [arrival.token for arrival in self._arrivals.read()]

    def note_arrival(self, token: str) -> None:
        with self.lock():
            self._arrivals.append(Arrival(time=time.time(), token=token))
