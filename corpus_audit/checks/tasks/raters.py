"""How far raters agree on labels or scores, and the rater who agrees far less than the others."""

from collections.abc import Iterator

from corpus_audit.checks.tasks import GROUP
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split

_FEWEST_ITEMS, _LEAST_GAP, _STANDARD_ERRORS = 20, 0.2, 3
_HAS_VOTES = Condition(
    "`votes`, or a rater with a label or a score",
    lambda contract, split: (columns := contract.columns).votes or (columns.rater and (columns.label or columns.score)),
)


@check(
    group=GROUP,
    title="Raters who stand out",
    problem="who agrees with the others far less than they do with each other",
    remedy="Have a sample of this rater's work reviewed, and have their items rated again if it is careless.",
    severity="warn",
    counts="rater",
    scope="all",
    applies=_HAS_VOTES,
    uses=("checks.unique_text",),
)
def raters(context: CheckContext) -> Query:
    """No rater's kappa with the others is under half of theirs with each other, by 0.2 and by more than chance. A
    rater is judged from 20 shared items up.
    """
    from corpus_audit.tasks.voting import ballots_of

    if len(context.contract.columns.votes) == 1:
        raise SkipError("votes in one cell do not say whose they are")
    ballots = ballots_of(context, [split for split in context.splits.values() if split.record.rows])
    judged = [rater for rater in ballots.by_rater() if rater.items >= _FEWEST_ITEMS and rater.others_kappa is not None]
    if not judged:
        raise SkipError(f"no named rater shares {_FEWEST_ITEMS} items with two others who can be compared")
    findings = []
    for rater in judged:
        own, others = rater.kappa or 0, rater.others_kappa or 0
        if others - own >= max(others / 2, _LEAST_GAP, _STANDARD_ERRORS * (rater.error or 0)):
            reason = (
                f"on {rater.items:,} items their kappa with the others is {own:z.2f}, and the others' is {others:.2f}"
            )
            findings.append({"value": rater.name, "reason": reason})
    return context.findings_from_rows(findings)


@measure(group=GROUP, parent_check="raters", applies=_HAS_VOTES, uses=("checks.unique_text",))
def vote_agreement(context: CheckContext, split: Split) -> Iterator[Measured]:
    from corpus_audit.tasks.vote_figures import vote_figures

    return vote_figures(context, split)
