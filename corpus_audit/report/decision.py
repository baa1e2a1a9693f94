"""What the top of the report tells a buyer: whether to accept the delivery."""

from typing import NamedTuple

from corpus_audit.engine.audit import Audit

_HEADINGS = {
    "pass": "Accept this delivery",
    "warn": "Accept this delivery, with warnings",
    "fail": "Reject this delivery",
    "unreadable": "Reject this delivery: it could not be read",
    "error": "No decision: the audit could not be finished",
}


class Decision(NamedTuple):
    heading: str
    style: str


def decision(audit: Audit) -> Decision:
    """An audit that left checks out can reject a delivery, but cannot accept one."""
    verdict = audit.data_verdict or audit.verdict
    if verdict in ("pass", "warn") and audit.partial:
        return Decision("No decision: only some checks were run", "partial")
    if verdict in ("pass", "warn") and audit.verdict == "error":
        return Decision("No decision yet: the data passes so far, but part of the audit could not run", "error")
    return Decision(_HEADINGS[verdict], verdict)
