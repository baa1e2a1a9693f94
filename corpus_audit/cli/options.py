"""Arguments that several commands take."""

from typing import Annotated

import typer

from corpus_audit.errors import ContractError

EXIT_STATUS = {"pass": 0, "warn": 0, "fail": 1, "unreadable": 2, "error": 2}

Target = Annotated[
    str,
    typer.Argument(
        metavar="TARGET", help="A contract (.yaml); or a folder, file, zip or hf://datasets/OWNER/NAME[@REV]."
    ),
]
Source = Annotated[str | None, typer.Option(help="Another delivery to use under the same contract.")]
Config = Annotated[
    str | None, typer.Option(help="With no contract: the card's config, or the folder or file, to audit.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="ROLE=NAME", help="With no contract: set a role, or with ROLE= clear it. Repeatable."
    ),
]
Dataset = Annotated[
    str | None, typer.Argument(help="A contract, or a data set's name or source. Default: the one audited last.")
]
DeliveryName = Annotated[
    str | None,
    typer.Argument(help="Its number in `history`, its name, or the start of its revision. Default: the last."),
]
Notify = Annotated[bool, typer.Option("--notify", help="Send the notices that the contract's `notify` asks for.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def roles_given(columns: list[str] | None) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for column in columns or []:
        role, equals, name = column.partition("=")
        if not equals:
            raise ContractError(f"--column {column}: write ROLE=NAME, such as --column text=Sentence.")
        roles.setdefault(role, []).extend([name] if name else [])
    return roles
