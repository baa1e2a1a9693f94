"""The commands that audit: run and demo."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus_audit.cli.notices import confirm_channels, show_waiting
from corpus_audit.cli.options import EXIT_STATUS, AsJson, Columns, Config, Notify, Source, Target, roles_given
from corpus_audit.cli.screen import complain, console, fit_for, show_audit, show_inferred, showing_progress
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.api import AuditResult
    from corpus_audit.engine.audit import Audit

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Copy the reports into this folder.")]


def run(
    target: Target,
    source: Source = None,
    only: Annotated[str, typer.Option(metavar="A,B", help="Run only these checks or tables.")] = "",
    config: Config = None,
    column: Columns = None,
    out: Out = None,
    as_json: AsJson = False,
    notify: Notify = False,
) -> None:
    """Audit a data set. Exits 0 for pass and warn, 1 for fail, 2 if the audit could not be done."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.store.home import Store

        store = Store()
        contract = api.resolve(target, store, source=source, config=config, columns=roles_given(column))
        if notify:
            confirm_channels(contract)
    screen, is_inferred = console(stderr=as_json), not api.is_contract(target)
    if is_inferred:
        show_inferred(screen, contract)
    with showing_progress():
        result = api.run(contract, store, only, notify)
        files = result.save(out) if out else result.files
    if as_json:
        sys.stdout.buffer.write(fit_for(console(), result.report).model_dump_json(indent=1).encode() + b"\n")
    else:
        show_audit(screen, result.report)
        show_files(result.report, files)
        if is_inferred:
            screen.print(
                f"To tighten the contract: corpus-audit init {one_line(shlex.quote(target), 1000)}", soft_wrap=True
            )
    if out and _joins_the_delivery(out, contract.source):
        console(stderr=True).print(
            f"{one_line(out, 1000)} lies inside the delivery, so the next audit will take the reports for part of it. "
            "Choose a folder outside it with --out.",
            style="yellow",
        )
    if notify:
        show_waiting(contract, store)
    finish(result)


def _joins_the_delivery(folder: Path, source: str) -> bool:
    """Whether the files of this folder count as delivered. Those of a hidden folder do not."""
    folder = folder.resolve()
    if not source or not folder.is_relative_to(source):
        return False
    return not any(part.startswith(".") for part in folder.relative_to(source).parts)


def demo(out: Out = None) -> None:
    """Audit the built-in examples, offline. Their rows are model-written, with faults planted."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.demo import demo_contracts

    screen = console()
    screen.print("The demo's rows are model-written, and its faults were planted.\n")
    for contract in demo_contracts():
        with showing_progress():
            result = api.audit(contract)
        if result.problems:
            finish(result)
        show_audit(screen, result.report)
        show_files(result.report, result.save(out / result.contract.name) if out else result.files)
        screen.print()
    screen.print("Now audit your own data: corpus-audit run FOLDER")


def finish(result: AuditResult) -> None:
    """Print the audit's problems, and exit with the status of its verdict."""
    if result.problems:
        for problem in fit_for(console(stderr=True), result.report).problems:
            complain(problem.message)
    raise typer.Exit(EXIT_STATUS[result.verdict])


def show_files(audit: Audit, files: list[Path]) -> None:
    console().print(f"Report: {one_line(files[0], 1000)}", soft_wrap=True)
    if audit.flagged() and any(file.name == "findings.xlsx" for file in files):
        console().print("Beside it, findings.xlsx lists the rows for the vendor. For the lineage: corpus-audit ui")
