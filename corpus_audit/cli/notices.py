"""The commands on notices: preview one, and list or send those that wait."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from corpus_audit.cli.options import Dataset, DeliveryName
from corpus_audit.cli.screen import console
from corpus_audit.errors import AuditError, ContractError

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.store.home import Store


def notice(
    dataset: Dataset = None,
    delivery: DeliveryName = None,
    audience: Annotated[Literal["vendor", "owner"], typer.Option(help="Whose notice.")] = "vendor",
) -> None:
    """Preview the notice for an audited delivery. Nothing is sent or recorded."""
    from corpus_audit.cli.datasets import needed_delivery
    from corpus_audit.notifications.wording import wording
    from corpus_audit.store.home import Store

    store = Store()
    words = wording(store, needed_delivery(store, dataset, delivery)[1], audience)
    text = f"{words.title}\n\n{words.body}" if words else "The audit ended in an error, so the vendor is told nothing."
    console().print(text, soft_wrap=True)


def outbox(
    contract: Annotated[str, typer.Argument(metavar="CONTRACT", help="The contract, which names the channels.")],
    send: Annotated[bool, typer.Option("--send", help="Try now to send those that wait.")] = False,
) -> None:
    """List a data set's notices. Exits 1 if any still waits."""
    from corpus_audit.cli.datasets import needed_contract
    from corpus_audit.notifications.sending import send_due
    from corpus_audit.store.home import Store
    from corpus_audit.store.outbox import Outbox

    store = Store()
    known = needed_contract(store, contract)
    _need_channels(known)
    if send:
        send_due(known, store, at_once=True)
    for letter in Outbox(store.history(known.name)).pending():
        when, state = datetime.fromtimestamp(letter.notice.time), "sent" if letter.sent else "not sent"
        console().print(f"{when:%Y-%m-%d %H:%M} {state} to the {letter.notice.audience}: {letter.notice.title}")
    raise typer.Exit(show_waiting(known, store))


def confirm_channels(contract: "Contract") -> None:
    """Before the work, so that a missing secret is not found out after it."""
    from corpus_audit.notifications.channels import channel_name, service_of

    _need_channels(contract)
    for channel in contract.notify:
        try:
            service_of(channel)
        except AuditError as error:
            raise ContractError(f"{channel_name(contract, channel)}: {error}. Nothing was done.") from None


def show_waiting(contract: "Contract", store: "Store") -> bool:
    from corpus_audit.notifications.channels import channel_name
    from corpus_audit.notifications.sending import waiting

    screen, unsent = console(stderr=True), list(waiting(contract, store))
    for letter, channel in unsent:
        problem = letter.attempts[-1].problem if letter.attempts else "an earlier notice goes first"
        screen.print(f"Notice {letter.notice.key} waits for {channel_name(contract, channel)}: {problem}.")
    retry = "`corpus-audit ui` tries again by itself; so does `corpus-audit outbox CONTRACT --send`."
    screen.print(retry if unsent else "No notice is waiting.")
    return bool(unsent)


def _need_channels(contract: "Contract") -> None:
    if not contract.notify:
        raise ContractError("There is nobody to notify. Give the path of a contract that has `notify`.")
