"""A data set's notices, and each attempt to send them."""

from typing import NamedTuple

from corpus_audit.store.history import History
from corpus_audit.store.journal import Journal
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Attempt, Notice

FIRST_WAIT_S, LONGEST_WAIT_S = 5, 3600


class PendingNotice(NamedTuple):
    """One notice on its way through one channel."""

    notice: Notice
    channel: str
    attempts: list[Attempt]

    @property
    def sent(self) -> bool:
        return any(attempt.problem is None for attempt in self.attempts)

    @property
    def due(self) -> float:
        if not self.attempts:
            return 0
        return self.attempts[-1].time + min(FIRST_WAIT_S << (len(self.attempts) - 1), LONGEST_WAIT_S)


class Outbox:
    def __init__(self, history: History) -> None:
        self._history = history
        self._notices = Journal(history.folder / "notices.jsonl", Notice)
        self._attempts = Journal(history.folder / "attempts.jsonl", Attempt)

    def record(self, notice: Notice) -> None:
        """Give it its key and keep it, unless its audience was last told the same of its subject."""
        with self._history.lock():
            told = [n for n in self._notices.read() if (n.subject, n.audience) == (notice.subject, notice.audience)]
            if not told or told[-1].outcome != notice.outcome:
                key = digest(self._history.folder.name, notice.subject, notice.audience, notice.outcome, len(told))
                self._notices.append(notice.model_copy(update={"key": key[:12]}))

    def pending(self) -> list[PendingNotice]:
        """In the order in which they were recorded."""
        attempts: dict[tuple[str, str], list[Attempt]] = {}
        for attempt in self._attempts.read():
            attempts.setdefault((attempt.notice, attempt.channel), []).append(attempt)
        return [
            PendingNotice(notice, channel, attempts.get((notice.key, channel), []))
            for notice in self._notices.read()
            for channel in notice.channels
        ]

    def note(self, attempt: Attempt) -> None:
        with self._history.lock():
            self._attempts.append(attempt)
