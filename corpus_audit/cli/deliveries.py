"""The commands on a data set's log: history, accept, reject and prune."""

import json
from datetime import datetime
from typing import Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

from corpus_audit.cli.options import AsJson, Dataset, DeliveryName, Notify
from corpus_audit.cli.screen import STYLES, console, showing_progress
from corpus_audit.errors import ContractError
from corpus_audit.text.escaping import one_line

Reason = Annotated[str, typer.Option(help="Why. The vendor's notice quotes it.")]


def history(dataset: Dataset = None, as_json: AsJson = False) -> None:
    """List a data set's audits, oldest first, and where each delivery stands."""
    from corpus_audit.cli.datasets import needed_contract
    from corpus_audit.report.history import history_rows
    from corpus_audit.store.home import Store

    store = Store()
    name = needed_contract(store, dataset).name
    rows = history_rows(store, name)
    if as_json:
        typer.echo(json.dumps(rows, indent=1))
        return
    table = Table(title=Text(one_line(name), "bold"), title_justify="left", box=None, pad_edge=False)
    for heading in ("No.", "When", "Delivery", "Revision", "Rows", "Findings", "Verdict", "Standing"):
        table.add_column(
            heading, justify="right" if heading in ("No.", "Rows", "Findings") else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(
            str(row["sequence"]),
            f"{datetime.fromisoformat(row['time']).astimezone():%Y-%m-%d %H:%M}",
            one_line(row["name"], 40) + (f" (no. {row['first']} again)" if row["first"] != row["sequence"] else ""),
            (row["revision"] or "")[:8],
            "" if row["rows"] is None else f"{row['rows']:,}",
            f"{sum(row['findings'].values()):,}",
            Text(row["verdict"], STYLES[row["verdict"]]),
            _standing_in_words(row),
        )
    screen = console()
    screen.width = screen.width if screen.is_terminal else 200
    screen.print(table, soft_wrap=False)


def _standing_in_words(row: dict[str, Any]) -> str:
    words: str = row["standing"]
    if row["decision"]:
        words += " by the owner"
    if row["pruned"]:
        words += ", pruned"
    return words


def accept(dataset: Dataset = None, delivery: DeliveryName = None, reason: Reason = "", notify: Notify = False) -> None:
    """Accept a delivery, whatever its verdict. Later batches are then checked against it."""
    _decide(dataset, delivery, True, reason, notify)


def reject(dataset: Dataset = None, delivery: DeliveryName = None, reason: Reason = "", notify: Notify = False) -> None:
    """Reject a delivery, whatever its verdict. Later batches may then hold its rows again."""
    _decide(dataset, delivery, False, reason, notify)


def prune(
    dataset: Annotated[str | None, typer.Argument(help="Only this data set. Default: all.")] = None,
    keep: Annotated[int, typer.Option(min=1, help="How many deliveries of each data set to keep whole.")] = 5,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be deleted.")] = False,
) -> None:
    """Delete old audits and their rows. The log stays, and so does what diff, redelivered and the outbox need."""
    from corpus_audit.cli.datasets import needed_contract
    from corpus_audit.errors import counted
    from corpus_audit.operations import pruning
    from corpus_audit.store.home import Store

    store = Store()
    only = store.history(needed_contract(store, dataset).name) if dataset else None
    with showing_progress("Pruning the store"):
        pruned = pruning.prune(store, keep, only, dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    console().print(f"{verb} {counted(pruned.audits, 'audit')}, and {pruned.size / 1e6:,.1f} MB in all.")


def _decide(dataset: str | None, delivery: str | None, accepted: bool, reason: str, notify: bool) -> None:
    from corpus_audit.cli.datasets import needed_delivery
    from corpus_audit.cli.notices import confirm_channels, show_waiting
    from corpus_audit.notifications.sending import notify_of
    from corpus_audit.store.home import Store

    store = Store()
    contract, entry = needed_delivery(store, dataset, delivery)
    log = store.history(contract.name)
    entry = log.status_of(entry).entry
    if accepted and entry.rows is None:
        raise ContractError(f"The rows of delivery {entry.first} could not be read, so it cannot be accepted.")
    if notify:
        confirm_channels(contract)
    log.decide(entry, accepted, reason)
    console().print(
        f"Delivery {entry.first} of {one_line(contract.name)}, {one_line(entry.name)}, "
        f"is {'accepted' if accepted else 'rejected'}. Its audit's verdict stays {entry.verdict}."
    )
    if notify:
        with showing_progress():
            notify_of(contract, store, entry)
        show_waiting(contract, store)
