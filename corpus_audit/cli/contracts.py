"""The commands that help to write a contract: init, checks and schema."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from corpus_audit.cli.options import Columns, Config, Target, roles_given
from corpus_audit.cli.screen import console, show_inferred, showing_progress
from corpus_audit.errors import AuditError, ContractError, nearest


def init(
    target: Target,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it; - prints it.")] = Path("contract.yaml"),
    config: Config = None,
    column: Columns = None,
) -> None:
    """Write the inferred contract of a delivery, commented, for you to tighten."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.discovery.writing import contract_yaml
        from corpus_audit.store.home import Store

        if api.is_contract(target):
            raise ContractError(f"{target} is a contract already. Give the folder, file, zip or repo of the data.")
        if str(out) != "-" and not api.is_contract(out):
            raise ContractError(f"--out {out}: the name of a contract ends in .yaml.")
        contract = api.resolve(target, Store(), config=config, columns=roles_given(column))
    text = contract_yaml(contract, out.parent)
    if str(out) == "-":
        typer.echo(text, nl=False)
        return
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise AuditError(f"{out} was not written: {error.strerror}. Choose another name with --out.") from None
    show_inferred(console(), contract)
    console().print(f"Wrote {out}. Edit it, then: corpus-audit run {shlex.quote(str(out))}", soft_wrap=True)


def checks(name: Annotated[str | None, typer.Argument(help="Explain this check in full.")] = None) -> None:
    """List and explain the checks."""
    from corpus_audit.engine.registry import TABLES, built_in_checks

    known = built_in_checks()
    tables = {task.name: table.name for table in TABLES for task in table.tasks}
    if name and name not in known:
        raise ContractError(f"There is no check '{name}'. {nearest(name, known)}")
    listing = Table(box=None, show_header=not name, padding=(0, 1, 0 if name else 1, 0))
    if name:
        check = known[name]
        needs = [f"a column with the role {role}" for role in check.needs.split()]
        needs += ["a blind split"] * check.only_blind + ["a second split"] * (check.reach == "later")
        needs += [check.condition] * bool(check.condition)
        listing.add_row(name, check.meaning)
        listing.add_row("Default", check.severity)
        listing.add_row("Needs", " and ".join(needs) or "nothing")
        listing.add_row("Options", ", ".join(("severity", *check.options)))
        listing.add_row("Table", tables[name])
        listing.add_row("Remedy", check.remedy)
    else:
        for heading in ("Check", "Default", "Table"):
            listing.add_column(heading, no_wrap=True)
        listing.add_column("Passes when")
        for check in known.values():
            listing.add_row(check.name, check.severity, tables[check.name], check.meaning)
    console().print(listing, soft_wrap=False)


def schema() -> None:
    """Print the JSON Schema of the contract, for an editor."""
    from corpus_audit.contract.schema import Contract

    typer.echo(json.dumps(Contract.model_json_schema(), indent=1))
