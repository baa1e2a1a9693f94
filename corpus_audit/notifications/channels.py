"""Sending through Apprise. A URL may hold a secret, so none is kept, logged or put in a message."""

import logging
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Channel
from corpus_audit.errors import AuditError
from corpus_audit.store.keys import digest

if TYPE_CHECKING:
    from apprise import NotifyBase

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# Dagster gives a sensor a minute.
_LONGEST_SEND_S = 20


def channel_id(channel: Channel) -> str:
    return digest(channel.audience, channel.url)[:8]


def channel_name(contract: Contract, channel: Channel) -> str:
    return f"notify[{contract.notify.index(channel)}] ({channel.audience})"


def service_of(channel: Channel) -> "NotifyBase":
    import apprise

    # Apprise logs the addresses that it fails on.
    apprise.logger.propagate = False
    logging.getLogger("urllib3").setLevel(logging.CRITICAL)
    if unset := [name for name in _VARIABLE.findall(channel.url) if not os.environ.get(name)]:
        raise AuditError(f"the environment variable {unset[0]} is not set")
    service = apprise.Apprise.instantiate(_VARIABLE.sub(lambda found: os.environ[found[1]], channel.url))
    if service is None:
        raise AuditError("its URL is not one that Apprise takes")
    return service


def send(channel: Channel, title: str, body: str, attachment: Path | None) -> None:
    import apprise

    service = service_of(channel)
    if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
    # Apprise escapes plain text for each service, but a file called @everyone would still ring a whole chat.
    title, body = (re.sub(r"@(?=everyone|here|channel|all\b|room)|(?<=<)@", "@\u200b", text) for text in (title, body))
    files = apprise.AppriseAttachment()
    if attachment and service.attachment_support:
        files.add(attachment.as_uri())
    result = apprise.Apprise(service).notify(
        body, title, body_format=apprise.NotifyFormat.TEXT, attach=files or None, timeout=_LONGEST_SEND_S
    )
    if not result:
        raise AuditError(f"{service.service_name} {'did not answer' if result.timeout_count else 'did not take it'}")
