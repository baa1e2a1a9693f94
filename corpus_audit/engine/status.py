"""From a stored result to a status. The asset checks and the report both go through here."""

from collections.abc import Iterable
from typing import Any

from corpus_audit.contract.check_settings import CheckSettings
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import Step
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.errors import counted
from corpus_audit.store.records import Fault, Record, Status, Verdict
from corpus_audit.store.results import Finding, Result

FEWEST_ROWS_TO_FAIL = 5
"""A check that warns fails only past its `fail_share` of a split, and with at least this many rows."""


class CheckOutcome(Record):
    """How one check ended on one split, or on all of them."""

    name: str
    split: str | None
    status: Status
    table: str
    title: str = ""
    message: str
    """The count in words; or why the check was skipped or could not run."""
    count: int | None = None
    listed: int = 0
    share: float | None = None
    """The percent of rows that were flagged."""
    waived: int = 0
    meaning: str
    remedy: str
    """What the vendor should do."""
    advice: str = ""
    """What the owner of the contract can do instead."""
    reads_private: bool = False
    """It read a private split or benchmark, which an error or a reason to skip may quote."""
    examples: list[Finding] = []


def outcome_of(plan: Plan, step: Step) -> CheckOutcome:
    """The status and message of a check's step, from its stored result and the contract's settings."""
    check = step.spec
    assert isinstance(check, CheckSpec)
    described = {name: getattr(check, name) for name in ("name", "title", "meaning", "remedy", "advice")}
    described["reads_private"] = plan.reads_private(step)

    def ended(status: Status, message: str, **details: Any) -> CheckOutcome:
        return CheckOutcome(split=step.split, table=step.table, status=status, message=message, **described, **details)

    if step.is_off(plan.contract):
        return ended("skipped", "the contract turns it off")
    result = plan.outcome(step)
    if result is None:
        return ended("skipped", "there is no result for this revision")
    if isinstance(result, Fault):
        if result.kind == "error":
            return ended("error", result.message)
        if check.name == "readable":
            return ended("fail", result.message)
        return ended("skipped", "the delivery could not be read")
    if result.skipped:
        return ended("skipped", result.skipped)
    waived = len(result.waived)
    settings = plan.contract.settings(check.name)
    details = {name: getattr(result, name) for name in ("count", "listed", "share", "examples")}
    if result.decided:
        status, message = result.decided
        status = "warn" if status == "fail" and settings.severity == "warn" else status
        # The message gives its own rate, which is not a share of all rows.
        return ended(status, message, waived=waived, **details | {"share": None})
    if not result.count:
        message = f"nothing found but {counted(waived, 'waived finding')}" if waived else "nothing found"
        return ended("pass", message, count=0, waived=waived)
    status = "fail" if _fails(check, settings, result) else "warn"
    message = f"{counted(result.count, check.counts)} {check.problem}"
    if settings.max_share is not None and result.failing_share is not None and _is_within(result, settings.max_share):
        status, message = "warn", f"{message}, within the {settings.max_share:g}% that is tolerated"
    return ended(status, message, waived=waived, **details)


def _fails(check: CheckSpec, settings: CheckSettings, result: Result) -> bool:
    if (settings.severity or check.severity) == "fail":
        return result.failing_count > 0
    # A contract that asks for a warning gets no more, unless it also names a share.
    fail_share = settings.fail_share
    if fail_share is None and not settings.severity:
        fail_share = check.fail_share
    return fail_share is not None and result.failing_rows >= FEWEST_ROWS_TO_FAIL and not _is_within(result, fail_share)


def _is_within(result: Result, percent: float | None) -> bool:
    return (result.failing_share or 0) <= (percent or 0)


def verdict_of(outcomes: Iterable[CheckOutcome], faults: Iterable[Fault]) -> Verdict:
    """The worst of the checks' statuses and the faults' kinds."""
    seen = {outcome.status for outcome in outcomes} | {fault.kind for fault in faults}
    worst_first: tuple[Verdict, ...] = ("error", "unreadable", "fail", "warn")
    return next((verdict for verdict in worst_first if verdict in seen), "pass")
