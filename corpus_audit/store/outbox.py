"""A data set's notices, and each attempt to send them."""

from collections import defaultdict
from typing import Literal, NamedTuple

from corpus_audit.store.history import History
from corpus_audit.store.journal import Journal
from corpus_audit.store.keys import digest
from corpus_audit.store.notices import WHOLE_CHANNEL, Attempt, Notice

FIRST_WAIT_S, LONGEST_WAIT_S = 5, 3600
State = Literal["sent", "waiting", "given up"]


class Dispatch(NamedTuple):
    """One notice on its way through one channel."""

    notice: Notice
    channel: str
    attempts: list[Attempt]

    def state(self, recipient: str = WHOLE_CHANNEL) -> State:
        """Return how far the notice has got with one recipient, or with all of them."""
        attempts = self.attempts_at(recipient)
        if any(attempt.problem is None for attempt in [*attempts, *self.attempts_at(WHOLE_CHANNEL)]):
            return "sent"
        return "given up" if attempts and attempts[-1].given_up else "waiting"

    def attempts_at(self, recipient: str) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.recipient == recipient]

    def due(self, recipient: str) -> float:
        """Return the time of the next try. The wait doubles with each failure."""
        if not (attempts := self.attempts_at(recipient)):
            return 0
        return attempts[-1].time + min(FIRST_WAIT_S << (len(attempts) - 1), LONGEST_WAIT_S)

    @property
    def last_problem(self) -> str | None:
        return next((attempt.problem for attempt in reversed(self.attempts) if attempt.problem), None)


class Outbox:
    """The notices of one data set."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._notices = Journal(history.folder / "notices.jsonl", Notice)
        self._attempts = Journal(history.folder / "attempts.jsonl", Attempt)

    def about(self, subject: str) -> list[Notice]:
        """Return the notices on a subject, oldest first."""
        return [notice for notice in self._notices.read() if notice.subject == subject]

    def record(self, notice: Notice) -> None:
        """Give a notice its key and keep it, unless its audience was last told the same of its subject."""
        with self.history.lock():
            told = [earlier for earlier in self.about(notice.subject) if earlier.audience == notice.audience]
            # Warnings come and go with the checks of a release. They are no news about the delivery.
            if told and told[-1].outcome.replace("warn", "pass") == notice.outcome.replace("warn", "pass"):
                return
            key = digest(self.history.folder.name, notice.subject, notice.audience, notice.outcome, len(told))
            self._notices.append(notice.model_copy(update={"key": key[:12]}))

    def dispatches(self) -> list[Dispatch]:
        """Return each notice with each of its channels, sent or not, in the order in which they were recorded."""
        attempts = defaultdict(list)
        for attempt in self._attempts.read():
            attempts[attempt.notice, attempt.channel].append(attempt)
        return [
            Dispatch(notice, channel, attempts[notice.key, channel])
            for notice in self._notices.read()
            for channel in notice.channels
        ]

    def note(self, attempt: Attempt) -> None:
        with self.history.lock():
            self._attempts.append(attempt)
