"""Put notices in the outbox, once for each subject and outcome."""

import time

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Audience, Channel
from corpus_audit.notifications.channels import channel_id
from corpus_audit.notifications.wording import Wording, wording
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.notices import Notice
from corpus_audit.store.outbox import Outbox
from corpus_audit.text.escaping import one_line


def subject_of(entry: Delivery) -> str:
    return f"delivery {entry.first}"


def record_notices(contract: Contract, store: Store, entry: Delivery) -> None:
    """Record what each audience is to hear of an audited delivery."""
    outbox, subject = Outbox(store.history(contract.name)), subject_of(entry)
    for audience in dict.fromkeys(channel.audience for channel in contract.notify):
        channels = [channel for channel in contract.notify if channel.audience == audience]
        told = [notice.outcome for notice in outbox.about(subject) if notice.audience == audience]
        if words := wording(store, contract.name, entry, audience, told[-1] if told else None):
            if not told:
                channels = [channel for channel in channels if not _heard_as_owner(outbox, subject, channel, words)]
            _record(outbox, channels, audience, subject, words)


def alert_owner(contract: Contract, store: Store, subject: str, headline: str, body: str) -> None:
    """Record a notice to the owner, once for each subject."""
    lines = "\n".join(one_line(line, 4000) for line in body.splitlines())
    words = Wording("alert", f"{one_line(contract.name, 80)}: {headline}", lines)
    channels = [channel for channel in contract.notify if channel.audience == "owner"]
    _record(Outbox(store.history(contract.name)), channels, "owner", subject, words)


def _heard_as_owner(outbox: Outbox, subject: str, channel: Channel, words: Wording) -> bool:
    """Return whether a vendor's URL has been sent this outcome already, while the contract had it as the owner's."""
    as_owner = channel_id(channel.model_copy(update={"audience": "owner"}))
    heard = [
        dispatch.notice.outcome
        for dispatch in outbox.dispatches()
        if (dispatch.notice.subject, dispatch.channel, dispatch.state()) == (subject, as_owner, "sent")
    ]
    return bool(heard) and heard[-1].startswith(words.outcome)


def _record(outbox: Outbox, channels: list[Channel], audience: Audience, subject: str, words: Wording) -> None:
    if channels:
        ids = list(dict.fromkeys(map(channel_id, channels)))
        outbox.record(Notice(time=time.time(), audience=audience, subject=subject, channels=ids, **words._asdict()))
