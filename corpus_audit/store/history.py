"""What is kept for each data set: its last contract, its pins, its log of deliveries and the owner's decisions."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from corpus_audit.contract.schema import Contract
from corpus_audit.store.artifacts import Scratch
from corpus_audit.store.journal import Journal
from corpus_audit.store.keys import digest
from corpus_audit.store.log_records import Arrival, Decision, Delivery, PinEvent
from corpus_audit.store.notices import Announcement
from corpus_audit.store.records import Record

CONTRACT_FILE = "contract.json"
ACCEPTING = ("pass", "warn")
"""The verdicts that accept a delivery."""
_ORIGIN_FILE = "origin.json"


def contract_digest(contract: Contract) -> str:
    """Return a hash of what a contract asks of a delivery. A key that a later release adds leaves it as it is."""
    return digest(contract.model_dump(exclude_defaults=True, exclude={"source", "watch", "notes"}))


class ContractOrigin(Record):
    """The file that a data set's contract was last read from, and the `source` that it named."""

    name: str
    path: Path
    source: str


class DeliveryStatus(NamedTuple):
    """Where one delivery stands, after all its audits."""

    entry: Delivery
    """The last of its audits that got furthest: to its rows, else to a verdict."""
    decision: Decision | None

    @property
    def accepted(self) -> bool | None:
        """Return whether it is accepted, or None while its audits have only ended in errors."""
        if self.decision:
            return self.decision.accepted
        return None if self.entry.verdict == "error" else self.entry.verdict in ACCEPTING


class History:
    """The files that the store keeps for one data set."""

    def __init__(self, folder: Path, scratch: Scratch) -> None:
        self.folder, self._scratch = folder, scratch
        self._pins = Journal(folder / "pins.jsonl", PinEvent)
        self._log = Journal(folder / "log.jsonl", Delivery)
        self._decisions = Journal(folder / "decisions.jsonl", Decision)
        self._arrivals = Journal(folder / "arrivals.jsonl", Arrival)
        self._announcements = Journal(folder / "announcements.jsonl", Announcement)

    def standing_files(self) -> list[Path]:
        """Return the files that change when a delivery's standing does."""
        return [self._log.path, self._decisions.path]

    def lock(self, name: str = "lock") -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / name)

    def remember(self, contract: Contract) -> None:
        """Keep the contract, so that the UI shows the data set."""
        self._write_if_changed(CONTRACT_FILE, contract.model_dump_json(exclude_unset=True))

    def note_origin(self, contract: Contract, path: Path) -> None:
        """Keep the path that a contract was just read from, so that the UI follows that file as it is edited."""
        origin = ContractOrigin(name=contract.name, path=path.resolve(), source=contract.source)
        self._write_if_changed(_ORIGIN_FILE, origin.model_dump_json())

    def origin(self) -> ContractOrigin | None:
        path = self.folder / _ORIGIN_FILE
        return ContractOrigin.model_validate_json(path.read_bytes()) if path.exists() else None

    def note_pin(self, pin: str) -> None:
        with self.lock():
            if self.last_pin(time.time()) != pin:
                self._pins.append(PinEvent(time=time.time(), pin=pin))

    def last_pin(self, before: float) -> str | None:
        return next((event.pin for event in reversed(self._pins.read()) if event.time <= before), None)

    def deliveries(self) -> list[Delivery]:
        return self._log.read()

    def before(self, revision: str | None) -> Delivery | None:
        """Return the last delivery of another revision whose rows could be read."""
        audited = (entry for entry in reversed(self.deliveries()) if entry.verdict not in ("unreadable", "error"))
        return next((entry for entry in audited if entry.revision != revision), None)

    def first_of(self, name: str, revision: str | None, batches: bool) -> int | None:
        """Return the number of the first audit of this delivery, if it is not a new one.

        A batch is known by its name and content. A source that changes and changes back has made a new delivery.
        """
        named = [entry for entry in self.deliveries() if entry.name == name and (entry.revision or not revision)]
        candidates = named if batches and revision else named[-1:]
        return next((entry.first for entry in candidates if entry.revision == revision), None)

    def batches_before(self, name: str, revision: str | None) -> list[DeliveryStatus]:
        """Return the status of each delivery that came before this batch was first audited."""
        return self.statuses(before=self.first_of(name, revision, batches=True))

    def latest(self) -> Delivery | None:
        """Return the delivery that came last. An earlier one that is audited again does not take its place."""
        return next((status.entry for status in reversed(self.statuses()) if status.entry.revision), None)

    def statuses(self, before: int | None = None) -> list[DeliveryStatus]:
        """Return the status of each delivery, in the order in which they came."""
        entries: dict[int, Delivery] = {}
        for entry in self.deliveries():
            known = entries.get(entry.first)
            if not known or _progress(entry) >= _progress(known):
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
        """Return the tokens of what sensors saw arrive and has had its verdict and its notices."""
        return [arrival.token for arrival in self._arrivals.read()]

    def note_arrival(self, token: str) -> None:
        with self.lock():
            self._arrivals.append(Arrival(time=time.time(), token=token))

    def announced_under(self, entry: Delivery) -> str | None:
        """Return the digest of the terms under which a delivery last had its notices."""
        found = (line.terms for line in reversed(self._announcements.read()) if line.delivery == entry.first)
        return next(found, None)

    def note_announced(self, entry: Delivery, terms: str) -> None:
        with self.lock():
            if self.announced_under(entry) != terms:
                self._announcements.append(Announcement(delivery=entry.first, terms=terms))

    def _write_if_changed(self, name: str, text: str) -> None:
        # The UI loads its definitions again whenever one of these files is written.
        path = self.folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            self._scratch.write(path, text)


def _progress(entry: Delivery) -> int:
    """Return how far an audit got. If files that were read once are unreadable later, the contract is at fault."""
    return {"error": 0, "unreadable": 1}.get(entry.verdict, 2)
