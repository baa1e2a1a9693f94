"""The command that scores one submission."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.table import Table

from corpus_audit.cli.auditing import finish
from corpus_audit.cli.options import AsJson, Source, Target
from corpus_audit.cli.screen import console, showing_progress
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.engine.audit import Audit

_NAME = "submission"


def score(
    target: Target,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The predictions: a table, or one on each line of a .txt.")
    ],
    split: Annotated[str | None, typer.Option(help="The split that it answers. Default: the last with gold.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of predictions.")] = None,
    predicts: Annotated[
        Literal["label", "reference", "spans"] | None, typer.Option(help="Where there are several kinds of gold.")
    ] = None,
    source: Source = None,
    as_json: AsJson = False,
) -> None:
    """Score a submission beside the no-model floors. Exits 2 if its rows are not exactly those of the split."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.store.home import Store

        store = Store()
        contract = _with_submission(api.resolve(target, store, source=source), file, split, column, predicts)
        result = api.run_unlogged(contract, store, "scored", only=["floors"])
    if result.problems:
        finish(result)
    audit, split = result.report, contract.submissions[_NAME].split
    if refused := [absent.reason for absent in audit.absent if absent.name == _NAME]:
        raise AuditError(f"'{split}' cannot be scored: {refused[0]}. Choose another with --split.")
    if as_json:
        typer.echo(json.dumps(audit.model_dump(mode="json") | {"dataset": contract.name}, indent=1))
    else:
        console().print(f"{one_line(file.name)} on {one_line(split)} of {one_line(contract.name)}\n", style="bold")
        _show(audit, split)


def _with_submission(
    contract: "Contract", file: Path, split: str | None, column: str | None, predicts: str | None
) -> "Contract":
    from corpus_audit.contract.consistency import inconsistencies
    from corpus_audit.contract.scoring import Submission
    from corpus_audit.sources.listing import format_of, suffix_of

    with_gold = [name for name, parts in contract.splits.items() if not all(part.blind for part in parts)]
    if not (split := split or next(reversed(with_gold), None)):
        raise ContractError(f"No split has gold answers. The splits are: {listed(contract.splits)}.")
    if not file.is_file():
        raise ContractError(f"{file} is not a file.")
    path, is_table = str(file.resolve()), format_of(file.name) and (column or suffix_of(file.name) != ".txt")
    files = {"files": path, "column": column} if is_table else {"lines": {"prediction": path}, "column": "prediction"}
    submission = Submission.model_validate(files | {"split": split, "predicts": predicts})
    checks = {name: settings for name, settings in contract.checks.items() if name != "floors"}
    contract = contract.model_copy(update={"submissions": {_NAME: submission}, "leaderboard": None, "checks": checks})
    for mistake in inconsistencies(contract):
        raise ContractError(f"{file.name}: {mistake.problem}")
    return contract


def _show(audit: "Audit", split: str) -> None:
    from corpus_audit.report.scoreboards import scoreboards

    screen = console()
    screen.width = screen.width if screen.is_terminal else 200
    [board] = [board for board in scoreboards(audit) if board.split == split]
    [own] = [system for system in board.systems if system.name == _NAME]
    floors = [system for system in board.systems if system.kind == "floor" and set(system.scores) & set(own.scores)]
    table = Table("metric", box=None, pad_edge=False)
    for heading in ("score", "95% interval", "unleaked", *(floor.name for floor in floors), "gain", "p"):
        table.add_column(heading, justify="right", overflow="fold")
    for metric, figure in own.scores.items():
        beside = [own.unleaked.get(metric), *(floor.scores.get(metric) for floor in floors)]
        gain, chance = own.gains.get(metric), own.chances.get(metric)
        table.add_row(
            metric,
            f"{figure.value:.2f}",
            f"{figure.low:.1f}–{figure.high:.1f}",
            *(f"{other.value:.2f}" if other else "" for other in beside),
            f"{gain.value:+.2f}" if gain else "",
            f"{chance.value:.3f}" if chance else "",
        )
    screen.print(table, soft_wrap=False)
    screen.print("\nThe gain is over the best floor, and p is from a paired bootstrap.", style="dim")
    if weak := [metric for metric, chance in own.chances.items() if chance.value >= 0.05]:
        screen.print(f"It does not clearly beat a guess with no model on: {', '.join(weak)}.", style="yellow")
    for metric, figure in own.scores.items():
        screen.print(f"{metric}: {figure.signature}", style="dim")
