"""The commands that help to write a contract: init, checks and schema."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from corpus_audit.cli.options import Columns, Config, Target, roles_given
from corpus_audit.cli.screen import console, show_inferred, showing_progress
from corpus_audit.errors import AuditError, ContractError, nearest

if TYPE_CHECKING:
    from corpus_audit.engine.specs import CheckSpec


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
    from corpus_audit.engine.plugins import installed_checks

    known = installed_checks()
    if name and name not in known:
        raise ContractError(f"There is no check '{name}'. {nearest(name, known)}")
    console().print(_explained(known[name]) if name else _listed(known.values()), soft_wrap=False)


def schema() -> None:
    """Print the JSON Schema of the contract, for an editor."""
    from corpus_audit.contract.schema import Contract
    from corpus_audit.engine.plugins import installed_checks

    whole = Contract.model_json_schema()
    common, by_check = whole["$defs"]["CheckSettings"]["properties"], {}
    for check in installed_checks().values():
        keys = common | check.options.model_json_schema()["properties"]
        by_check[check.name] = {
            "description": check.meaning,
            "properties": {name: keys[name] for name in check.option_names},
            "additionalProperties": False,
        }
    whole["properties"]["checks"]["properties"] = by_check
    typer.echo(json.dumps(whole, indent=1))


def _listed(checks: Iterable[CheckSpec]) -> Table:
    listing = Table(box=None, padding=(0, 1, 1, 0))
    for heading in ("Check", "Default", "Table"):
        listing.add_column(heading, no_wrap=True)
    listing.add_column("Passes when")
    for check in checks:
        listing.add_row(check.name, check.severity, check.group.name, check.meaning)
    return listing


def _explained(check: CheckSpec) -> Table:
    from corpus_audit.engine.conditions import ALWAYS

    needs = [] if check.applies is ALWAYS else [check.applies.words]
    if check.scope == "later":
        needs.append("a second split")
    default: str = check.severity
    if check.fail_share is not None:
        default += f", then fail past {check.fail_share:g}% of a split"
    listing = Table(box=None, show_header=False, padding=(0, 1, 0, 0))
    listing.add_row(check.name, check.meaning)
    listing.add_row("Default", default)
    listing.add_row("Needs", " and ".join(needs) or "nothing")
    listing.add_row("Options", ", ".join(check.option_names))
    for option, field in check.options.model_fields.items():
        listing.add_row(f"  {option}", f"{field.description} The default is {json.dumps(field.default)}.")
    listing.add_row("Table", check.group.name)
    listing.add_row("Remedy", f"{check.remedy} {check.advice}".strip())
    return listing
