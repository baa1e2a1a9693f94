"""The command that writes a repaired copy."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from corpus_audit.cli.auditing import finish, show_files
from corpus_audit.cli.options import Columns, Config, Source, Target, roles_given
from corpus_audit.cli.screen import complain, console, show_audit, show_inferred, showing_progress
from corpus_audit.errors import ContractError, counted, listed
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.engine.audit import Audit
    from corpus_audit.repair.copying import Repairs


def fix(
    target: Target,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the copy.")],
    drop_duplicates: Annotated[
        bool, typer.Option("--drop-duplicates", help="Drop a row that repeats another in every column but the id.")
    ] = False,
    drop_leaked: Annotated[
        bool, typer.Option("--drop-leaked", help="Drop rows whose text is in another split, or has a benchmark item.")
    ] = False,
    side: Annotated[
        Literal["earlier", "later"] | None,
        typer.Option("--from", help="Which split loses a leaked row. Default: earlier, so a test set keeps its size."),
    ] = None,
    mask_personal: Annotated[
        bool, typer.Option("--mask-personal", help="Replace phone numbers, e-mail addresses and the like.")
    ] = False,
    source: Source = None,
    config: Config = None,
    column: Columns = None,
) -> None:
    """Write a copy with its span offsets repaired, and audit it. Exits as `run` does for the copy."""
    if side and not drop_leaked:
        raise ContractError("--from says where leaked rows are dropped. Add --drop-leaked.")
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.cli.reading import read_delivery
        from corpus_audit.repair.choosing import RepairOptions
        from corpus_audit.repair.copying import write_repaired
        from corpus_audit.repair.destination import refuse_folder
        from corpus_audit.repair.leaks import CONTAMINATION
        from corpus_audit.store.batches import accepted_before
        from corpus_audit.store.home import Store

        store, folder = Store(), out.expanduser().resolve()
        contract = api.resolve(target, store, source=source, config=config, columns=roles_given(column))
        if not contract.splits:
            raise ContractError("The contract has no splits, so there is nothing to repair.")
        refuse_folder(folder, contract.source)
    if not api.is_contract(target):
        show_inferred(console(), contract)
    plan = read_delivery(contract, store, "to repair", [CONTAMINATION] if drop_leaked and contract.benchmarks else [])
    with showing_progress("Choosing the repairs"):
        options = RepairOptions(drop_duplicates, (side or "earlier") if drop_leaked else None, mask_personal)
        # A request to stop unwinds as Ctrl-C does, which deletes the unfinished copy.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        repairs = write_repaired(plan, folder, options)
        earlier = accepted_before(contract, store, plan.pin.revision, plan.pin.snapshots[contract.source])
        result = api.run_unlogged(contract.with_source(str(folder)), store, "repaired", batches=earlier)
    _show_repairs(repairs, result.report, contract, out)
    show_audit(console(), result.report)
    show_files(result.report, result.files)
    if repairs.unmasked:
        complain(f"The copy is not clean: personal data is left in {counted(repairs.unmasked, 'row')}.")
        raise typer.Exit(1)
    finish(result)


def _show_repairs(repairs: Repairs, copy: Audit, contract: Contract, out: Path) -> None:
    from corpus_audit.repair.log import LOG_FILE

    screen = console()
    masked = f"Masked personal data in {counted(repairs.made['mask'], 'row')}. " if repairs.made["mask"] else ""
    moved, dropped = counted(repairs.made["re-anchor"], "span"), counted(repairs.made["drop"], "row")
    screen.print(
        f"{masked}Re-anchored {moved} and dropped {dropped}. "
        f"The copy is in {one_line(out, 1000)}, with every change listed in {LOG_FILE}.",
        soft_wrap=True,
    )
    if repairs.is_card_updated:
        screen.print("The row counts in the copy's card were lowered to match.")
    warnings = [f"Not made: {counted(count, 'change')}, because {reason}." for reason, count in repairs.refused.items()]
    if repairs.made["drop"] and "card" in copy.flagged():
        warnings.append("The copy's card could not be made to agree with its files. Correct README.md by hand.")
    if repairs.left_out:
        warnings.append(f"Left out of the copy: {listed(repairs.left_out)}.")
    if repairs.unread:
        warnings.append(f"Copied as they are, since no split takes them: {listed(repairs.unread)}.")
    if private := [name for name in contract.splits if contract.is_private(name) and not contract.is_owners(name)]:
        warnings.append(f"The copy holds private splits, as the delivery does: {listed(private)}.")
    for warning in warnings:
        screen.print(one_line(warning, 3000), style="yellow")
    for file in repairs.proposals:
        screen.print(f"Shifted rows are left as they are. {file} proposes their ids; look it over before you use it.")
    screen.print("\nWhat remains in the copy:\n")
