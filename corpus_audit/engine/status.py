"""From a stored result to a status. The asset checks and the report both go through here."""

from collections.abc import Iterable

from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import Step, is_off
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.errors import counted
from corpus_audit.store.records import Fault, Finding, Record, Status, Verdict


class CheckOutcome(Record):
    name: str
    split: str | None
    status: Status
    table: str
    message: str
    """The count in words; or why the check was skipped or could not run."""
    count: int | None = None
    listed: int = 0
    share: float | None = None
    meaning: str
    remedy: str
    examples: list[Finding] = []


def outcome_of(plan: Plan, step: Step) -> CheckOutcome:
    check = step.spec
    assert isinstance(check, CheckSpec)
    settings = plan.contract.settings(check.name)
    blank = CheckOutcome(
        name=check.name,
        split=step.split,
        status="skipped",
        table=step.table,
        message="",
        meaning=check.meaning,
        remedy=check.remedy,
    )

    def judged(status: Status, message: str, **details: object) -> CheckOutcome:
        return blank.model_copy(update={"status": status, "message": message, **details})

    if is_off(plan.contract, check.name):
        return judged("skipped", "the contract turns it off")
    outcome = plan.outcome(step)
    if outcome is None:
        return judged("skipped", "there is no result for this revision")
    if isinstance(outcome, Fault):
        if outcome.kind == "error":
            return judged("error", outcome.message)
        if check.name == "readable":
            return judged("fail", outcome.message)
        return judged("skipped", "the delivery could not be read")
    if outcome.skipped:
        return judged("skipped", outcome.skipped)
    if not outcome.count:
        return judged("pass", "nothing found", count=0)
    tolerated = None not in (outcome.share, settings.max_share) and (outcome.share or 0) <= (settings.max_share or 0)
    fails = outcome.failing_count and not tolerated and (settings.severity or check.severity) == "fail"
    message = f"{counted(outcome.count, check.counts)} {check.problem}"
    if tolerated:
        message += f", within the {settings.max_share:g}% that is tolerated"
    details = {"count": outcome.count, "listed": outcome.listed, "share": outcome.share, "examples": outcome.examples}
    return judged("fail" if fails else "warn", message, **details)


def verdict_of(judgements: Iterable[CheckOutcome], faults: Iterable[Fault]) -> Verdict:
    seen = {judgement.status for judgement in judgements} | {fault.kind for fault in faults}
    worst_first: tuple[Verdict, ...] = ("error", "unreadable", "fail", "warn")
    return next((verdict for verdict in worst_first if verdict in seen), "pass")
