"""The commands on notices: preview one, and list or send those that wait."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from corpus_audit.cli.options import Dataset, DeliveryName
from corpus_audit.cli.screen import console, is_log, showing_progress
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
    contract, entry = needed_delivery(store, dataset, delivery)
    if words := wording(store, contract.name, entry, audience, for_log=is_log(console())):
        text = f"{words.title}\n\n{words.body}"
    else:
        text = "The vendor is told nothing, since the audit or the contract may be at fault. Try --audience owner."
    console().print(text, soft_wrap=True)


def outbox(
    contract: Annotated[str, typer.Argument(metavar="CONTRACT", help="The contract, which names the channels.")],
    send: Annotated[bool, typer.Option("--send", help="Try now to send those that wait or were given up.")] = False,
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
        with showing_progress():
            send_due(known, store, at_once=True, again=True)
    for dispatch in Outbox(store.history(known.name)).dispatches():
        when = datetime.fromtimestamp(dispatch.notice.time)
        state = "sent" if dispatch.state() == "sent" else "not sent"
        console().print(f"{when:%Y-%m-%d %H:%M} {state} to the {dispatch.notice.audience}: {dispatch.notice.title}")
    raise typer.Exit(show_waiting(known, store))


def confirm_channels(contract: Contract) -> None:
    """Refuse a channel that cannot be used, so that a missing secret is not found out after the work."""
    from corpus_audit.notifications.channels import channel_name, recipients_of

    _need_channels(contract)
    for channel in contract.notify:
        try:
            recipients_of(channel)
        except AuditError as error:
            raise ContractError(f"{channel_name(contract, channel)}: {error}. Nothing was done.") from None


def show_waiting(contract: Contract, store: Store) -> bool:
    """Say which notices have not gone out and why, and return whether any is still to be tried."""
    from corpus_audit.notifications.sending import unsent, unsent_in_words
    from corpus_audit.store.outbox import Outbox

    screen, sentences = console(stderr=True), unsent_in_words(contract, store)
    for sentence in sentences or ["No notice is waiting."]:
        screen.print(sentence)
    dispatches = unsent(contract, Outbox(store.history(contract.name)))
    is_waiting = any(dispatch.state() == "waiting" for dispatch, _ in dispatches)
    if is_waiting:
        screen.print("`corpus-audit ui` tries again by itself; so does `corpus-audit outbox CONTRACT --send`.")
    return is_waiting


def _need_channels(contract: Contract) -> None:
    if not contract.notify:
        raise ContractError("There is nobody to notify. Give the path of a contract that has `notify`.")
