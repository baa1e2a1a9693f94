"""What a paper, a card or a leaderboard says, against what is measured."""

from collections.abc import Iterator

from corpus_audit.checks.claims import GROUP
from corpus_audit.contract.check_settings import TimeLimitOptions
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.conditions import has_key
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.sandbox import sql_mistake
from corpus_audit.engine.specs import (
    ContractReview,
    check,
)
from corpus_audit.scoring.printed import number
from corpus_audit.store.results import ClaimResult, Result


@check(
    group=GROUP,
    title="Published claims",
    scope="once",
    applies=has_key("claims"),
    requires=("claims",),
    counts="claim",
    problem="that the files do not bear out",
    remedy="Correct the publication, or say which files its figures were taken from.",
    options=TimeLimitOptions,
)
def claims(context: CheckContext) -> Query:
    """Each published value equals the measured one at its printed precision, or is one unit off in its last decimal."""
    results = (claim for each in context.upstream if isinstance(each.outcome, Result) for claim in each.outcome.claims)
    return context.findings_from_rows([_finding(result) for result in results if result.outcome == "differs"])


def _finding(result: ClaimResult) -> dict[str, object]:
    published = f"{result.published} ({result.where})" if result.where else result.published
    measured = "nothing was measured" if result.measured is None else f"is measured as {result.measured}"
    return {
        "split": result.private_split,
        "value": ": ".join(filter(None, [result.says, result.item])),
        "reason": f"it was published as {published}, and {measured}",
        "warn_only": result.severity == "warn",
    }


@ContractReview
def claim_issues(contract: Contract) -> Iterator[ValidationIssue]:
    for index, claim in enumerate(contract.claims):
        if claim.sql and (problem := sql_mistake(claim.sql)):
            yield ValidationIssue(("claims", index, "sql"), problem)
        for key in ("at_most", "at_least"):
            if getattr(claim, key) is not None and number(getattr(claim, key)) is None:
                yield ValidationIssue(("claims", index, key), "a bound must be a number.")
