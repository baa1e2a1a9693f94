"""Mistakes that lie between the keys of a contract, where each is sound alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.scoring import RESERVED_SYSTEMS
from corpus_audit.errors import nearest

Place = tuple[str | int, ...]
NEEDED = "this key is needed. Add it."


class ValidationIssue(NamedTuple):
    """A mistake in a contract, and the keys and indices that lead to it."""

    place: Place
    problem: str


def inconsistencies(contract: Contract) -> Iterator[ValidationIssue]:
    """Yield each key that is missing, or that names what the contract does not have."""
    # A contract that only holds a paper's claims against its tables needs no data.
    is_paper = contract.claims and contract.tables and not (contract.source or contract.splits or contract.spans)
    given = {
        "source": contract.source or (contract.watch and contract.watch.inbox),
        "splits": contract.splits,
        "columns": contract.columns.text,
    }
    yield from (ValidationIssue((key,), NEEDED) for key, value in given.items() if not (value or is_paper))
    for split in contract.rows:
        if split not in contract.splits:
            yield ValidationIssue(("rows", split), _unknown("split", split, contract.splits))
    for role in contract.languages:
        if role not in contract.roles():
            yield ValidationIssue(("languages", role), f"no column has this role. Name one in columns.{role}.")
    yield from _claim_issues(contract)
    yield from _scoring_issues(contract)
    yield from _classifier_issues(contract)


def _classifier_issues(contract: Contract) -> Iterator[ValidationIssue]:
    for name, classifier in contract.classifiers.items():
        if name in RESERVED_SYSTEMS or name in contract.submissions:
            yield ValidationIssue(
                ("classifiers", name), "this name is taken by a baseline or a submission. Choose another."
            )
        if (kind := classifier.predicts) not in contract.roles():
            problem = f"it has no {kind}s to agree with. Name the column in columns.{kind}."
            yield ValidationIssue(("classifiers", name), problem)
    if len(contract.classifiers) > len(contract.pretrained()) + 1:
        yield ValidationIssue(("classifiers",), "two probes would give the same answers. Keep one.")


def _scoring_issues(contract: Contract) -> Iterator[ValidationIssue]:
    roles = contract.roles()
    for name, submission in contract.submissions.items():
        if name in RESERVED_SYSTEMS:
            yield ValidationIssue(("submissions", name), "this name is taken by a baseline. Choose another.")
        if submission.split not in contract.splits:
            yield ValidationIssue(("submissions", name, "split"), _unknown("split", submission.split, contract.splits))
        if contract.predicted_role(submission) not in roles:
            gold = submission.predicts or "gold answer"
            yield ValidationIssue(
                ("submissions", name), f"there is nothing to score it against. Map the {gold} in the contract."
            )
    if board := contract.leaderboard:
        if board.table not in contract.tables:
            yield ValidationIssue(("leaderboard", "table"), _unknown("table", board.table, contract.tables))
        if board.split not in contract.splits:
            yield ValidationIssue(("leaderboard", "split"), _unknown("split", board.split, contract.splits))
        if len(set(board.scores.values())) < len(board.scores):
            yield ValidationIssue(("leaderboard", "scores"), "two columns have the same metric. Keep one.")
    if contract.spbleu and "reference" not in roles:
        yield ValidationIssue(("spbleu",), "there is nothing to score against. Name the column in columns.reference.")


def _claim_issues(contract: Contract) -> Iterator[ValidationIssue]:
    taken = {"rows", "figures"}
    for name in contract.tables:
        if name.lower() in taken or name.startswith("_"):
            yield ValidationIssue(("tables", name), "SQL already has a table of this name. Choose another.")
        taken.add(name.lower())
    for index, claim in enumerate(contract.claims):
        if claim.figure and claim.figure.split and claim.figure.split not in contract.splits:
            yield ValidationIssue(("claims", index, "figure"), _unknown("split", claim.figure.split, contract.splits))


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    return f"there is no {kind} '{name}'. {nearest(name, known)}"
