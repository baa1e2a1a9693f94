"""Send one notice to one recipient through Apprise, and tell what kind of failure it met."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from corpus_audit.notifications.channels import Recipient
from corpus_audit.store.notices import Notice

if TYPE_CHECKING:
    from apprise import NotifyBase

# Dagster gives a sensor a minute. Apprise's own wait, four seconds, is too short for many a webhook.
ANSWER_WAIT_S = 40
_SEND_LIMIT_S = 50
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b|room)|(?<=<)@")
# Apprise gives the cause of a failure only in its log, as these lines.
_HTTP_STATUS = re.compile(r"error=(\d{3})\b")
_SMTP_STATUS = re.compile(r"Socket Exception: (\{.*: )?\((\d{3}), b")
_NO_ANSWER = re.compile(r"Read timed out|unexpectedly closed: .*timed out")
_HTTP_TRY_LATER, _HTTP_BAD_CONTENT = (408, 409, 423, 425, 429), (400, 413, 415, 422)
_SMTP_LOGIN = (530, 534, 535, 538)


class Failure(NamedTuple):
    """Why a notice did not get through."""

    kind: Literal["temporary", "unanswered", "content refused", "refused"]
    problem: str


def send(recipient: Recipient, notice: Notice, attachment: Path | None) -> Failure | None:
    """Send a notice, and return None if the recipient took it."""
    import apprise

    service = recipient.service
    if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    # Mail has one timeout for connecting and for every answer.
    for timeout in ("socket_connect_timeout", "socket_read_timeout"):
        if getattr(service, timeout) == getattr(type(service), timeout):
            setattr(service, timeout, ANSWER_WAIT_S)
    title = _without_mentions(f"{notice.title} [{notice.key}]")
    bodies = [_without_mentions(body) for body in (notice.body, *notice.shorter_bodies)]
    body = next((body for body in bodies if _fits(service, title, body)), bodies[-1])
    files = apprise.AppriseAttachment()
    if attachment and service.attachment_support:
        files.add(attachment.as_uri())
    apprise.logger.setLevel(logging.DEBUG)
    with apprise.Apprise(service).notify(
        body,
        title,
        body_format=apprise.NotifyFormat.TEXT,
        attach=files or None,
        timeout=_SEND_LIMIT_S,
        log_level=logging.DEBUG,
    ) as result:
        if result:
            return None
        return _failure(recipient.name, "\n".join(entry.message for entry in result.logs()))


def _without_mentions(text: str) -> str:
    """Apprise escapes plain text for each service, but a file called @everyone would still ring a whole chat."""
    return _MENTION.sub("@\u200b", text)


def _fits(service: NotifyBase, title: str, body: str) -> bool:
    """Return whether a text goes in one message, once it is escaped for the service."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    sent_as = service.resolve_format(NotifyFormat.TEXT)
    text = convert_between(NotifyFormat.TEXT, sent_as, f"{title}\n\n{body}")  # type: ignore[no-untyped-call]
    size = len(text.encode()) if service.maxlen_in_bytes else len(text)
    return bool(size <= service.body_maxlen - service.body_reserved)


def _failure(name: str, log: str) -> Failure:
    if http := _HTTP_STATUS.search(log):
        status = int(http[1])
        problem = f"{name} answered with HTTP status {status}"
        if status in _HTTP_BAD_CONTENT:
            return Failure("content refused", problem)
        return Failure("refused" if 400 <= status < 500 and status not in _HTTP_TRY_LATER else "temporary", problem)
    if smtp := _SMTP_STATUS.search(log):
        is_about_address, status = bool(smtp[1]), int(smtp[2])
        if status in _SMTP_LOGIN:
            return Failure("temporary", f"the mail server did not take the login ({status})")
        problem = f"the mail server answered {status} for {name}"
        if status < 500:
            return Failure("temporary", problem)
        return Failure("refused" if is_about_address else "content refused", problem)
    # A mail server that never greets has been sent nothing.
    if _NO_ANSWER.search(log) and "Connection error while submitting" not in log:
        return Failure("unanswered", f"{name} did not answer in time")
    return Failure("temporary", f"{name} could not be reached")
