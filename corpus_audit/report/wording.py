"""The sentences that every output of an audit shares: its verdict, each result, and what was and was not checked."""

from collections import Counter
from collections.abc import Callable, Iterable

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.errors import counted
from corpus_audit.store.records import Status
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
_SO_FAR = VERDICTS | {
    "pass": "The data passes the checks that ran.",
    "warn": "The data passes the checks that ran, with warnings.",
}
_STATUSES: tuple[Status, ...] = ("fail", "error", "warn", "pass", "skipped")
_MAX_NAMES = 12


def percent(share: float) -> str:
    """A share with one decimal, which never rounds to none or to all of the rows unless it is."""
    if 0 < share < 0.05:
        return "<0.1%"
    if 99.95 <= share < 100:
        return ">99.9%"
    return f"{share:.1f}%"


def verdict_sentence(audit: Audit) -> str:
    """The verdict in words. A rule or submission that could not be run does not hide what the other checks found."""
    sentence = VERDICTS[audit.verdict]
    if audit.data_verdict:
        sentence = f"{_SO_FAR[audit.data_verdict]} Part of the audit could not be run."
    return f"{sentence} Only some checks were run." if audit.partial else sentence


def worst_first(checks: Iterable[CheckOutcome]) -> list[CheckOutcome]:
    """The results by status, and within one status by their share of the rows."""
    return sorted(checks, key=lambda check: (_STATUSES.index(check.status), -(check.share or 0)))


def results_by_check(audit: Audit) -> dict[str, list[CheckOutcome]]:
    """The results of each check, with the worst check first and its worst result first."""
    return _by_name(audit.checks)


def flagged_checks(audit: Audit) -> list[list[CheckOutcome]]:
    """The results that fail or warn, by check, the worst first. An unreadable split is a problem instead."""
    flagged = (check for check in audit.checks if check.status in ("fail", "warn") and check.count is not None)
    return list(_by_name(flagged).values())


def _by_name(checks: Iterable[CheckOutcome]) -> dict[str, list[CheckOutcome]]:
    by_name: dict[str, list[CheckOutcome]] = {}
    for check in worst_first(checks):
        by_name.setdefault(check.name, []).append(check)
    return by_name


def result_in_words(check: CheckOutcome) -> str:
    """A check's count and problem, with its share of the rows."""
    return check.message + _share_in_words(check, f" of {'the' if check.split else 'all'} rows")


def count_in_words(check: CheckOutcome) -> str:
    """A check's count alone, with its share of the rows."""
    return f"{check.count or 0:,}{_share_in_words(check)}"


def _share_in_words(check: CheckOutcome, of: str = "") -> str:
    return f" ({percent(check.share)}{of})" if check.share else ""


def status_counts(audit: Audit) -> str:
    """How many checks have each status, as in `2 fail, 20 pass`. A check has that of its worst split."""
    counts = Counter(results[0].status for results in results_by_check(audit).values())
    return ", ".join(f"{counts[status]:,} {status}" for status in _STATUSES if counts[status])


def scope_lines(audit: Audit, escape: Escape = one_line) -> list[str]:
    """A line on what was checked, and one on what was not. They go wherever the verdict goes."""
    lines = [f"Checked: {'; '.join(checked(audit, escape))}.", f"Not checked: {'; '.join(not_checked(audit, escape))}."]
    if waived := sum(check.waived for check in audit.checks):
        lines[0] += f" The owner has waived {counted(waived, 'finding')}."
    return lines


def checked(audit: Audit, escape: Escape = one_line) -> list[str]:
    """Phrases for the rows and columns that the checks have read."""
    splits = []
    for split in audit.splits:
        traits = [trait for trait, holds in (("blind", split.blind), ("private", split.private)) if holds]
        splits.append(" ".join([escape(split.name), f"{split.rows:,}", *traits]))
    rows = counted(sum(split.rows for split in audit.splits), "row")
    ran = {check.name for check in audit.checks if check.count is not None}
    phrases = [f"{rows} ({_some(splits)}), by {counted(len(ran), 'check')}" if splits else "no rows"]
    unread = {piece.name for piece in audit.unaudited if piece.kind == "column"}
    columns = [
        escape(name) if not roles or name in roles else f"{escape(name)} as {roles[0]}"
        for name, roles in audit.columns.items()
        if name not in unread
    ]
    return phrases + _listed("column", columns)


def not_checked(audit: Audit, escape: Escape = one_line) -> list[str]:
    """Phrases for the files, sheets, rows and columns that no check has read, and for the checks that did not run."""
    read = {split.name for split in audit.splits}
    unread = dict.fromkeys(escape(check.split) for check in audit.checks if check.split and check.split not in read)
    phrases = _listed("unread split", list(unread))
    for kind in ("file", "sheet", "column"):
        pieces = [piece for piece in audit.unaudited if piece.kind == kind]
        phrases += _listed(kind, [escape(piece.name) for piece in pieces], [piece.count for piece in pieces])
    if rows := [f"{escape(each.name)}: {escape(each.reason)}" for each in audit.unaudited if each.kind == "rows"]:
        phrases.append(f"some rows ({_some(rows)})")
    if not unread:
        phrases += _listed("unfinished check", _checks_with(audit, "error", escape))
        phrases += _listed("wholly or partly skipped check", _checks_with(audit, "skipped", escape))
    if audit.partial:
        phrases.append("every check that was not chosen")
    return phrases or ["nothing was left out"]


def _listed(thing: str, names: list[str], counts: list[int] | None = None) -> list[str]:
    """One phrase that counts and names these things, or none if there are none. A name stands for its count of them."""
    counts = counts or [1] * len(names)
    return [f"{counted(sum(counts), thing)} ({_some(names, more=sum(counts[_MAX_NAMES:]))})"] if names else []


def _checks_with(audit: Audit, status: Status, escape: Escape) -> list[str]:
    """The names of the checks that have this status, each with its splits unless it has the status in all."""
    names = []
    for name, results in results_by_check(audit).items():
        splits = [escape(str(check.split)) for check in results if check.status == status]
        if len(splits) == len(results):
            names.append(escape(name))
        elif splits:
            names.append(f"{escape(name)} in {_some(splits, ' and ')}")
    return names


def _some(names: list[str], separator: str = ", ", more: int = 0) -> str:
    """The first names. `more` is how many things the others stand for, if that is not one each."""
    shown = separator.join(names[:_MAX_NAMES])
    return f"{shown} and {more or len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else shown
