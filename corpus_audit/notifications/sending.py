"""Send the notices of the outbox: in order for each recipient, and without waiting for another."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from filelock import Timeout

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Channel
from corpus_audit.errors import AuditError
from corpus_audit.notifications.channels import Recipient, channel_id, channel_name, recipients_of
from corpus_audit.notifications.doubts import doubt_about
from corpus_audit.notifications.recording import alert_owner, record_notices
from corpus_audit.notifications.terms import terms_of_audit
from corpus_audit.notifications.transport import Failure, send
from corpus_audit.notifications.wording import doubt_in_words
from corpus_audit.progress import progress
from corpus_audit.report.workbook import WORKBOOK_FILE
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.notices import WHOLE_CHANNEL, Attempt
from corpus_audit.store.outbox import Dispatch, Outbox

_TRIES_WITH_WORKBOOK = 5
_MAX_UNANSWERED = 3
"""A receiver that takes a notice and stays silent may well have it, so it is not sent again and again."""
_GIVEN_UP = "given up "
"""The start of the subject of an alert about a notice."""


def notify_of(contract: Contract, store: Store, entry: Delivery, arrival: str | None = None) -> None:
    """Record the notices of an audited delivery, and send all that wait. `arrival` is a sensor's token for it."""
    record_notices(contract, store, entry)
    # Noted after the notices, so that a run that is killed before them is made again.
    history = store.history(contract.name)
    if entry.verdict != "error":
        if arrival:
            history.note_arrival(arrival)
        if terms := terms_of_audit(store, entry):
            history.note_announced(entry, terms)
    send_due(contract, store, at_once=True)


def send_due(contract: Contract, store: Store, at_once: bool = False, again: bool = False) -> None:
    """Send what waits. `at_once` does not wait out the back-off, and `again` also tries what was given up."""
    outbox = Outbox(store.history(contract.name))
    channels = dict.fromkeys(channel for _, channel in unsent(contract, outbox))
    senders = [_ChannelSender(contract, store, outbox, channel, at_once, again) for channel in channels]
    recorded = len(outbox.dispatches())
    if senders:
        progress.info("Sending the notices")
    _in_threads(_ChannelSender.send_all, senders)
    # Giving up on a notice records an alert, which should not have to wait for the next call.
    if len(outbox.dispatches()) > recorded:
        send_due(contract, store)


def unsent(contract: Contract, outbox: Outbox) -> list[tuple[Dispatch, Channel]]:
    """Return each notice that some recipient has not got, with its channel, unless all have got a later one."""
    found: list[tuple[Dispatch, Channel]] = []
    for dispatch, channel in _routed(contract, outbox):
        if dispatch.state() == "sent":
            found = [(earlier, through) for earlier, through in found if through != channel]
        else:
            found.append((dispatch, channel))
    return found


def unsent_in_words(contract: Contract, store: Store) -> list[str]:
    """Return a sentence for each notice that is held back or has not got through, which says why."""
    history, sentences = store.history(contract.name), []
    for entry in history.deliveries()[-1:]:
        if not history.status_of(entry).decision and (doubt := doubt_about(store, history, entry)):
            sentences.append(doubt_in_words(doubt, entry))
    for dispatch, channel in unsent(contract, Outbox(history)):
        state = "waits for" if dispatch.state() == "waiting" else "was given up for"
        problem = dispatch.last_problem or "an earlier notice goes first"
        sentences.append(f"Notice {dispatch.notice.key} {state} {channel_name(contract, channel)}: {problem}.")
    return sentences


def _routed(contract: Contract, outbox: Outbox) -> Iterator[tuple[Dispatch, Channel]]:
    """Yield each dispatch with its channel. Where a channel's URL was changed, the new one takes its notices."""
    channels = {channel_id(channel): channel for channel in contract.notify}
    for dispatch in outbox.dispatches():
        notice = dispatch.notice
        removed = [name for name in notice.channels if name not in channels]
        added = [name for name, c in channels.items() if c.audience == notice.audience and name not in notice.channels]
        current = dict(zip(removed, added, strict=False)).get(dispatch.channel, dispatch.channel)
        if current in channels:
            yield dispatch, channels[current]


def _in_threads[T](function: Callable[[T], None], items: list[T]) -> None:
    with ThreadPoolExecutor(max(len(items), 1)) as pool:
        list(pool.map(function, items))


@dataclass(frozen=True)
class _ChannelSender:
    """Sends the notices of one channel."""

    contract: Contract
    store: Store
    outbox: Outbox
    channel: Channel
    at_once: bool
    again: bool

    def send_all(self) -> None:
        lock = self.outbox.history.lock(f"sending-{channel_id(self.channel)}")
        with suppress(Timeout), lock.acquire(timeout=60 if self.at_once else 0):
            try:
                recipients = recipients_of(self.channel)
            except AuditError as error:
                waiting = [dispatch for dispatch in self._dispatches() if dispatch.state() == "waiting"]
                if waiting and self._is_due(waiting[0], WHOLE_CHANNEL):
                    self._note(waiting[0], problem=str(error))
                return
            _in_threads(self._send_to, recipients)
            for dispatch in self._dispatches():
                self._sum_up(dispatch, recipients)

    def _dispatches(self) -> list[Dispatch]:
        return [dispatch for dispatch, channel in _routed(self.contract, self.outbox) if channel == self.channel]

    def _is_due(self, dispatch: Dispatch, recipient: str) -> bool:
        return self.at_once or dispatch.due(recipient) <= time.time()

    def _send_to(self, recipient: Recipient) -> None:
        """Go in order, and no further than a failure, so that a rejection never arrives after the acceptance."""
        for dispatch in _after_last_sent(self._dispatches(), recipient):
            if dispatch.state(recipient.id) == "given up" and not self.again:
                continue
            if not self._is_due(dispatch, recipient.id):
                return
            failure = self._try(dispatch, recipient)
            if not failure:
                self._note(dispatch, recipient=recipient.id, problem=None)
                continue
            is_unanswered = failure.kind == "unanswered"
            silences = 1 + sum(attempt.unanswered for attempt in dispatch.attempts_at(recipient.id))
            gives_up = silences >= _MAX_UNANSWERED if is_unanswered else failure.kind != "temporary"
            if gives_up:
                self._alert(dispatch, recipient, failure)
            self._note(
                dispatch, recipient=recipient.id, problem=failure.problem, unanswered=is_unanswered, given_up=gives_up
            )
            if not gives_up:
                return

    def _try(self, dispatch: Dispatch, recipient: Recipient) -> Failure | None:
        """Send a notice with its workbook. A recipient that will not take the file still gets the words."""
        notice = dispatch.notice
        workbook = self.store.audits.folder(notice.workbook) / WORKBOOK_FILE if notice.workbook else None
        try:
            if not (workbook and workbook.exists()):
                return send(recipient, notice, None)
            failure = send(recipient, notice, workbook)
            keeps_failing = len(dispatch.attempts_at(recipient.id)) >= _TRIES_WITH_WORKBOOK
            if failure and (failure.kind == "content refused" or (failure.kind == "temporary" and keeps_failing)):
                return send(recipient, notice, None)
            return failure
        except Exception as error:  # Its message may hold the URL.
            return Failure("temporary", type(error).__name__)

    def _sum_up(self, dispatch: Dispatch, recipients: list[Recipient]) -> None:
        """Note the state of the whole channel once no recipient waits, so that it can be read without the secrets."""
        states = {dispatch.state(recipient.id) for recipient in recipients}
        if states == {"sent"} and dispatch.state() != "sent":
            self._note(dispatch, problem=None)
        elif states <= {"sent", "given up"} and dispatch.state() == "waiting":
            self._note(dispatch, problem=dispatch.last_problem, given_up=True)

    def _alert(self, dispatch: Dispatch, recipient: Recipient, failure: Failure) -> None:
        notice = dispatch.notice
        if notice.subject.startswith(_GIVEN_UP):
            return
        body = (
            f"The notice '{notice.title}' is not tried again through {channel_name(self.contract, self.channel)}: "
            f"{failure.problem}. A corrected address gets it by itself. "
            "To try the same one again: corpus-audit outbox CONTRACT --send"
        )
        subject = f"{_GIVEN_UP}{notice.key} {recipient.id}"
        alert_owner(self.contract, self.store, subject, "a notice did not get through", body)

    def _note(self, dispatch: Dispatch, **result: Any) -> None:
        self.outbox.note(Attempt(time=time.time(), notice=dispatch.notice.key, channel=dispatch.channel, **result))


def _after_last_sent(dispatches: Iterable[Dispatch], recipient: Recipient) -> list[Dispatch]:
    """Return the notices that are newer than the last one that a recipient got. An older one would mislead it."""
    newer: list[Dispatch] = []
    for dispatch in dispatches:
        if dispatch.state(recipient.id) == "sent":
            newer.clear()
        else:
            newer.append(dispatch)
    return newer
