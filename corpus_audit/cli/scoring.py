"""The command that scores one submission."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from rich.text import Text

from corpus_audit.cli.auditing import finish
from corpus_audit.cli.options import AsJson, Source, Target
from corpus_audit.cli.screen import console, fit_for, show_inferred, showing_progress
from corpus_audit.errors import AuditError, ContractError, listed, nearest
from corpus_audit.text.escaping import one_line

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.engine.audit import Audit

_NAME = "submission"
_HEAD_BYTES = 1 << 16


def score(
    target: Target,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The predictions: a table, or one on each line of a .txt.")
    ],
    split: Annotated[str | None, typer.Option(help="The split that it answers. Default: the last with gold.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of predictions.")] = None,
    predicts: Annotated[
        str | None,
        typer.Option(help="The role that it predicts, such as label or tags, where there are several kinds of gold."),
    ] = None,
    source: Source = None,
    as_json: AsJson = False,
) -> None:
    """Score a submission beside the no-model floors. Exits 2 if its rows are not exactly those of the split."""
    with showing_progress():
        from corpus_audit import api
        from corpus_audit.cli.datasets import resolve_without_choices
        from corpus_audit.store.home import Store

        store = Store()
        contract = resolve_without_choices(target, store, source)
    if not api.is_contract(target):
        show_inferred(console(stderr=as_json), contract)
    with showing_progress():
        contract = _with_submission(contract, file, split, column, predicts)
        result = api.run_unlogged(contract, store, "scored", only=["floors"])
    if result.problems:
        finish(result)
    audit, split = fit_for(console(), result.report), contract.submissions[_NAME].split
    if refused := [absent.reason for absent in audit.absent if absent.name == _NAME]:
        raise AuditError(f"'{split}' cannot be scored: {refused[0]}. Choose another with --split.")
    if as_json:
        typer.echo(json.dumps(audit.model_dump(mode="json") | {"dataset": contract.name}, indent=1))
    else:
        console().print(f"{one_line(file.name)} on {one_line(split)} of {one_line(contract.name)}\n", style="bold")
        _show(audit, split)


def _with_submission(
    contract: Contract, file: Path, split: str | None, column: str | None, predicts: str | None
) -> Contract:
    """Return the contract with this file as its only submission."""
    from corpus_audit.contract.consistency import inconsistencies
    from corpus_audit.contract.scoring import GOLD_ROLES, Submission
    from corpus_audit.sources.listing import format_of, suffix_of

    with_gold = [name for name, parts in contract.splits.items() if not all(part.blind for part in parts)]
    if not (split := split or next(reversed(with_gold), None)):
        raise ContractError(f"No split has gold answers. The splits are: {listed(contract.splits)}.")
    if predicts and predicts not in GOLD_ROLES:
        raise ContractError(f"--predicts: there is no such gold as '{predicts}'. {nearest(predicts, GOLD_ROLES)}")
    if not file.is_file():
        raise ContractError(f"{file} is not a file.")
    path, is_table = str(file.resolve()), format_of(file.name) and (column or suffix_of(file.name) != ".txt")
    if contract.columns.tags and _has_blank_lines(file):
        # Taggers write CoNLL under any file name, with a blank line after each sentence.
        is_table = True
    files = {"files": path, "column": column} if is_table else {"lines": {"prediction": path}, "column": "prediction"}
    submission = Submission.model_validate(files | {"split": split, "predicts": predicts})
    checks = {name: settings for name, settings in contract.checks.items() if name != "floors"}
    contract = contract.model_copy(update={"submissions": {_NAME: submission}, "leaderboard": None, "checks": checks})
    for mistake in inconsistencies(contract):
        raise ContractError(f"{file.name}: {mistake.problem}")
    return contract


def _has_blank_lines(file: Path) -> bool:
    with file.open("rb") as opened:
        return not all(line.strip() for line in opened.read(_HEAD_BYTES).strip().splitlines())


def _show(audit: Audit, split: str) -> None:
    """Print each metric of the submission beside the floors."""
    from corpus_audit.contract.task_kinds import CORRELATIONS
    from corpus_audit.report.scoreboards import scoreboards

    screen = console()
    screen.width = screen.width if screen.is_terminal else 200
    [board] = [board for board in scoreboards(audit) if board.split == split]
    [own] = [system for system in board.systems if system.name == _NAME]
    floors = [system for system in board.systems if system.kind == "floor" and set(system.scores) & set(own.scores)]
    table = Table("metric", box=None, pad_edge=False)
    for heading in (
        "score",
        "95% interval",
        "unleaked",
        *(one_line(floor.name) for floor in floors),
        "gain",
        "p",
    ):
        table.add_column(Text(heading), justify="right", overflow="fold")
    for metric, figure in own.scores.items():
        beside = [own.unleaked.get(metric), *(floor.scores.get(metric) for floor in floors)]
        gain, chance = own.gains.get(metric), own.chances.get(metric)
        digits, dash = (3, " to ") if metric in CORRELATIONS else (2, "–")
        table.add_row(
            metric,
            f"{figure.value:.{digits}f}",
            "" if figure.low is None else f"{figure.low:.{digits - 1}f}{dash}{figure.high:.{digits - 1}f}",
            *(f"{other.value:.{digits}f}" if other else "" for other in beside),
            f"{gain.value:+.{digits}f}" if gain else "",
            f"{chance.value:.3f}" if chance else "",
        )
    screen.print(table, soft_wrap=False)
    if floors:
        screen.print("\nThe gain is over the best floor, and p is from a paired bootstrap.", style="dim")
    else:
        screen.print("\nThis task has no floor to hold it against.", style="dim")
    for absent in audit.absent:
        if absent.split == split and absent.name == "copy.bleu":
            screen.print(Text(f"{absent.reason}.", style="yellow"))
    if weak := [metric for metric, chance in own.chances.items() if chance.value >= 0.05]:
        screen.print(f"It does not clearly beat a guess with no model on: {', '.join(weak)}.", style="yellow")
    for metric, figure in own.scores.items():
        screen.print(f"{metric}: {figure.signature}", style="dim")
