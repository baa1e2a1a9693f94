"""A channel's URL and its recipients. A URL may hold a secret, so none is kept, logged or put in a message."""

import logging
import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.watching import Channel
from corpus_audit.errors import AuditError
from corpus_audit.store.keys import digest

if TYPE_CHECKING:
    from apprise import NotifyBase

_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Recipient(NamedTuple):
    """One mailbox, chat or webhook of a channel."""

    id: str
    """A hash of its address."""
    name: str
    """What messages to the owner call it."""
    service: NotifyBase
    """An Apprise service that reaches it and no other."""


def channel_id(channel: Channel) -> str:
    return digest(channel.audience, channel.url)[:8]


def channel_name(contract: Contract, channel: Channel) -> str:
    return f"notify[{contract.notify.index(channel)}] ({channel.audience})"


def expanded_url(template: str) -> str:
    """Return a URL with each ${NAME} filled in from the environment, and encoded where it is only a part of the URL."""

    def value_of(variable: re.Match[str]) -> str:
        before, after = template[: variable.start()], template[variable.end() :]
        if not (value := os.environ.get(variable[1])):
            raise AuditError(f"the environment variable {variable[1]} is not set")
        if not before:
            return value
        is_login = before.count("/") == 2 and re.match(r"[^/?]*@", after)
        # A host may bring its port, and a path its segments.
        return quote(value, safe="" if is_login or "?" in before else "/:")

    return _VARIABLE.sub(value_of, template)


def recipients_of(channel: Channel) -> list[Recipient]:
    """Return a channel's recipients, so that each can be sent its own copy and fail by itself."""
    from apprise.plugins.email import NotifyEmail

    url = expanded_url(channel.url)
    whole = _service(url)
    if isinstance(whole, NotifyEmail):
        names = dict.fromkeys(sorted(whole.cc | whole.bcc), False) | {box: name for name, box in whole.targets}
        recipients = [
            Recipient(digest(box)[:8], box, _service(url, targets=[(name, box)], cc=set(), bcc=set()))
            for box, name in names.items()
        ]
        if not recipients:
            raise AuditError("its URL has no valid mail address")
        return recipients
    targets = getattr(whole, "targets", None)
    has_others = getattr(whole, "cc", None) or getattr(whole, "bcc", None)
    if not isinstance(targets, list) or len(targets) < 2 or len(targets) != len(whole) or has_others:
        return [Recipient(digest(url)[:8], str(whole.service_name), whole)]
    return [
        Recipient(digest(url, number)[:8], f"{whole.service_name} target {number}", _service(url, targets=[target]))
        for number, target in enumerate(targets, start=1)
    ]


def _service(url: str, **attributes: Any) -> NotifyBase:
    import apprise

    # Apprise logs the addresses that it fails on.
    apprise.logger.propagate = False
    logging.getLogger("urllib3").setLevel(logging.CRITICAL)
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise AuditError("its URL is not one that Apprise takes")
    for name, value in attributes.items():
        setattr(service, name, value)
    return service
