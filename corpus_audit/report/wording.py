"""The sentences that every output of an audit shares: its verdict, each result, and what was and was not checked."""

from collections import Counter
from collections.abc import Callable

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.errors import counted
from corpus_audit.text.escaping import one_line

Escape = Callable[[str], str]
"""Makes a name from the data safe for the output at hand."""

VERDICTS = {
    "pass": "The data passes every check that was run.",
    "warn": "The data passes, with warnings that deserve a look.",
    "fail": "The data fails the audit.",
    "unreadable": "The delivery could not be read, so it was not audited in full.",
    "error": "The audit could not be finished. This says nothing about the data.",
}
WORST_FIRST = ("fail", "error", "warn", "pass", "skipped")


def percent(share: float) -> str:
    """A share with one decimal, which never rounds to none or to all of the rows unless it is."""
    if 0 < share < 0.05:
        return "<0.1%"
    if 99.95 <= share < 100:
        return ">99.9%"
    return f"{share:.1f}%"


def verdict_sentence(audit: Audit) -> str:
    return VERDICTS[audit.verdict]


def result_in_words(check: CheckOutcome) -> str:
    """A check's count and problem, with its share of the rows."""
    if not check.share:
        return check.message
    return f"{check.message} ({percent(check.share)} of {'its' if check.split else 'all'} rows)"


def status_counts(audit: Audit) -> str:
    """How many results have each status, as in `2 fail, 20 pass`."""
    counts = Counter(check.status for check in audit.checks)
    return ", ".join(f"{counts[status]:,} {status}" for status in WORST_FIRST if counts[status])


def scope_lines(audit: Audit, escape: Escape = one_line) -> list[str]:
    """A line on what was checked, and one on what was not. They go wherever the verdict goes."""
    rows = counted(sum(split.rows for split in audit.splits), "row")
    skipped = dict.fromkeys(escape(check.name) for check in audit.checks if check.status == "skipped")
    return [f"Checked: {rows}.", f"Not checked: {', '.join(skipped) or 'nothing'}."]
