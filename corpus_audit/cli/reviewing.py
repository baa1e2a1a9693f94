"""The commands that bring in people's judgement: waivers, and a sample for a reviewer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus_audit.cli.auditing import finish
from corpus_audit.cli.options import Columns, Config, Target, roles_given
from corpus_audit.cli.screen import console, show_inferred, showing_progress
from corpus_audit.errors import ContractError, counted
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.store.home import Store

Delivery = Annotated[
    str | None, typer.Option("--source", help="The delivery. Default: the one audited last, else the contract's.")
]


def waive(
    contract_file: Annotated[str, typer.Argument(metavar="CONTRACT", help="A contract that names a `waivers` file.")],
    reason: Annotated[str, typer.Option(help="Why the findings are acceptable.")],
    more_findings: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Further findings.")] = None,
    finding: Annotated[list[str] | None, typer.Option(metavar="ID", help="An id from findings.csv.")] = None,
    check: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Waive what this check finds today.")] = None,
    source: Delivery = None,
) -> None:
    """Excuse known findings, by adding them to the contract's waivers file. New findings still count."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.engine.stored import open_audit
        from corpus_audit.report.publishing import side_of
        from corpus_audit.review import waiving
        from corpus_audit.store.home import Store

        if not api.is_contract(contract_file):
            raise ContractError("Waivers belong to a contract. Write one with `corpus-audit init`.")
        store, findings, checks = Store(), [*(finding or []), *(more_findings or [])], check or []
        contract = _with_delivery(api.resolve(contract_file, store), source, store)
        result = api.run(contract, store, only=waiving.checks_to_waive(contract, findings, checks, reason))
    if result.problems:
        finish(result)
    path = Path(str(contract.waivers))
    whole_checks = [each.name for each in result.report.checks if each.name in checks or each.table in checks]
    with showing_progress("Writing the waivers"), open_audit(store, side_of(store, result.key).manifest) as opened:
        waived = waiving.waive(opened, path, findings, whole_checks, reason)
    already = f" {waived.already:,} had a waiver already." if waived.already else ""
    done = f"Waived {counted(len(waived.added), 'finding')} of {_name(contract)}, in {path.name}.{already}"
    console().print(one_line(done, 2000), soft_wrap=True)


def sample(
    target: Target,
    out: Annotated[Path, typer.Option(metavar="SHEET", help="A new .xlsx file.")],
    rows: Annotated[int, typer.Option(min=1, max=50_000, help="How many rows to draw.")] = 200,
    seed: Annotated[str | None, typer.Option(help="What the draw depends on. Default: the delivery's content.")] = None,
    more: Annotated[bool, typer.Option("--more", help="Draw only rows with no verdict in review.sheets.")] = False,
    with_private: Annotated[
        bool, typer.Option("--with-private", help="Draw from the delivery's private splits too.")
    ] = False,
    source: Delivery = None,
    config: Config = None,
    column: Columns = None,
) -> None:
    """Draw a random sample into a workbook, in which a reviewer marks each row ok, wrong or unsure."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.cli.reading import read_delivery
        from corpus_audit.review.sampling import SampleOptions, refuse_sheet, write_sample
        from corpus_audit.store.home import Store

        store, options, out = Store(), SampleOptions(rows, seed, more, with_private), out.expanduser()
        contract = api.resolve(target, store, config=config, columns=roles_given(column))
        if source or api.is_contract(target):
            contract = _with_delivery(contract, source, store)
        refuse_sheet(contract, out, options)
    screen = console()
    if not api.is_contract(target):
        show_inferred(screen, contract)
    plan = read_delivery(contract, store, "to sample")
    with showing_progress("Drawing the sample"), plan.context() as context:
        drawn = write_sample(context, out, options)
    screen.print(one_line(f"Drew {counted(drawn, 'row')} of {_name(contract)} into {out}.", 2000), soft_wrap=True)
    screen.print(
        "Give each reviewer a copy. Then name the filled files under review.sheets in the contract, and run it."
    )


def _with_delivery(contract: Contract, source: str | None, store: Store) -> Contract:
    """The contract for the delivery whose findings the owner has just seen, if no other is named."""
    from corpus_audit import api
    from corpus_audit.contract.locations import hub_repo

    latest = store.history(contract.name).latest()
    if not source and latest and (hub_repo(latest.source) or Path(latest.source).exists()):
        source = latest.source
    return api.with_source(contract, source, store) if source else contract


def _name(contract: Contract) -> str:
    from corpus_audit.contract.locations import short_name

    return short_name(contract.source) or contract.name
