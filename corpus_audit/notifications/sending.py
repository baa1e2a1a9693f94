"""Put notices in the outbox, and send those that are due."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from filelock import Timeout

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Audience, Channel
from corpus_audit.errors import AuditError
from corpus_audit.notifications.channels import channel_id, send
from corpus_audit.notifications.wording import Wording, wording
from corpus_audit.report.workbook import WORKBOOK_FILE
from corpus_audit.store.home import Store
from corpus_audit.store.outbox import Outbox, PendingNotice
from corpus_audit.store.records import Attempt, Delivery, Notice
from corpus_audit.text.escaping import one_line

_TRIES_WITH_WORKBOOK = 5


def announce(contract: Contract, store: Store, entry: Delivery) -> None:
    for audience in dict.fromkeys(channel.audience for channel in contract.notify):
        if words := wording(store, entry, audience):
            _record(contract, store, audience, f"delivery {entry.first}", words, entry.audit)


def alert_owner(contract: Contract, store: Store, subject: str, headline: str, body: str) -> None:
    """Once for each subject."""
    title = f"{one_line(contract.name, 80)}: {headline}"
    _record(contract, store, "owner", subject, Wording("alert", title, one_line(body, 4000)), None)


def waiting(contract: Contract, store: Store) -> Iterator[tuple[PendingNotice, Channel]]:
    """Each unsent notice with its channel. Where a channel's URL was changed, the new one takes its notices."""
    channels = {channel_id(channel): channel for channel in contract.notify}
    for letter in Outbox(store.history(contract.name)).pending():
        notice = letter.notice
        gone = [name for name in notice.channels if name not in channels]
        new = [name for name, c in channels.items() if c.audience == notice.audience and name not in notice.channels]
        heir = dict(zip(gone, new, strict=False)).get(letter.channel, letter.channel)
        if not letter.sent and heir in channels:
            yield letter, channels[heir]


def send_due(contract: Contract, store: Store, at_once: bool = False) -> None:
    """Each channel in a thread of its own. `at_once` does not wait out the back-off."""
    channels = list(dict.fromkeys(channel for _, channel in waiting(contract, store)))
    with ThreadPoolExecutor(max(len(channels), 1)) as pool:
        list(pool.map(partial(_drain, contract, store, at_once), channels))


def _record(
    contract: Contract, store: Store, audience: Audience, subject: str, words: Wording, audit: str | None
) -> None:
    if channels := [channel_id(channel) for channel in contract.notify if channel.audience == audience]:
        notice = Notice(
            time=time.time(),
            audience=audience,
            subject=subject,
            outcome=words.outcome,
            title=words.title,
            body=words.body,
            workbook=audit if words.has_workbook else None,
            channels=list(dict.fromkeys(channels)),
        )
        Outbox(store.history(contract.name)).record(notice)


def _drain(contract: Contract, store: Store, at_once: bool, channel: Channel) -> None:
    """In order, and no further than a failure, so that a rejection never arrives after the acceptance."""
    history = store.history(contract.name)
    with suppress(Timeout), history.lock(f"sending-{channel_id(channel)}").acquire(timeout=60 if at_once else 0):
        for letter in [letter for letter, through in waiting(contract, store) if through == channel]:
            if letter.due > time.time() and not at_once:
                return
            problem = _problem_sending(store, letter, channel)
            attempt = Attempt(time=time.time(), notice=letter.notice.key, channel=letter.channel, problem=problem)
            Outbox(history).note(attempt)
            if problem:
                return


def _problem_sending(store: Store, letter: PendingNotice, channel: Channel) -> str | None:
    notice, problem = letter.notice, None
    workbook = store.audits.folder(notice.workbook) / WORKBOOK_FILE if notice.workbook else None
    # A channel that keeps refusing the file still gets the words.
    for attachment in [workbook, None][: 2 if workbook and len(letter.attempts) >= _TRIES_WITH_WORKBOOK else 1]:
        try:
            send(channel, f"{notice.title} [{notice.key}]", notice.body, attachment)
            return None
        except Exception as error:
            problem = str(error) if isinstance(error, AuditError) else type(error).__name__
    return problem
