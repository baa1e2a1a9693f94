"""What is kept for each data set: its last contract, its pins and its log of deliveries."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from corpus_audit.contract.schema import Contract
from corpus_audit.store.records import Delivery, PinEvent, Record, Verdict
from corpus_audit.store.shelf import Scratch

CONTRACT_FILE = "contract.json"


@dataclass(frozen=True)
class History:
    folder: Path
    scratch: Scratch

    def remember(self, contract: Contract) -> None:
        path, text = self.folder / CONTRACT_FILE, contract.model_dump_json(exclude_unset=True)
        # The UI loads its definitions again whenever the file is written.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            self.scratch.write(path, text)

    def note_pin(self, pin: str) -> None:
        with self._lock():
            if self.last_pin(time.time()) != pin:
                self._append("pins.jsonl", PinEvent(time=time.time(), pin=pin))

    def last_pin(self, before: float) -> str | None:
        events = map(PinEvent.model_validate_json, reversed(self._lines("pins.jsonl")))
        return next((event.pin for event in events if event.time <= before), None)

    def deliveries(self) -> list[Delivery]:
        return [Delivery.model_validate_json(line) for line in self._lines("log.jsonl")]

    def before(self, revision: str | None) -> Delivery | None:
        """The last delivery of another revision whose rows could be read."""
        audited = (entry for entry in reversed(self.deliveries()) if entry.verdict not in ("unreadable", "error"))
        return next((entry for entry in audited if entry.revision != revision), None)

    def log(self, pin: str, revision: str | None, audit: str, verdict: Verdict) -> Delivery:
        """Add a delivery to the log. The same audit twice in a row is one delivery."""
        with self._lock():
            log = self.deliveries()
            if log and log[-1].audit == audit:
                return log[-1]
            sequence = log[-1].sequence + 1 if log else 1
            entry = Delivery(
                sequence=sequence, time=time.time(), pin=pin, revision=revision, audit=audit, verdict=verdict
            )
            self._append("log.jsonl", entry)
            return entry

    def _lock(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def _lines(self, name: str) -> list[bytes]:
        """The finished lines. What follows the last line end was cut off by a crash."""
        path = self.folder / name
        return path.read_bytes().split(b"\n")[:-1] if path.exists() else []

    def _append(self, name: str, record: Record) -> None:
        whole = sum(len(line) + 1 for line in self._lines(name))
        with (self.folder / name).open("ab") as file:
            file.truncate(whole)
            file.write(record.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
