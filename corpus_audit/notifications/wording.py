"""What a notice says. A vendor's is made only from what `for_others` leaves of an audit."""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from corpus_audit.changes.diff import CHANGES_FILE, Changes
from corpus_audit.contract.watching import Audience
from corpus_audit.engine.audit import Audit, read_audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.errors import counted
from corpus_audit.notifications.doubts import doubt_about
from corpus_audit.report.html import REPORT_FILE
from corpus_audit.report.sharing import for_others, in_words, without_secrets
from corpus_audit.report.wording import result_in_words, scope_lines, verdict_sentence
from corpus_audit.report.workbook import WORKBOOK_FILE
from corpus_audit.store.history import ACCEPTING
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery
from corpus_audit.text.escaping import one_line

# Mail servers commonly stop at 20 to 25 MB, and an attachment grows by a third on its way.
LARGEST_ATTACHMENT = 14_000_000
_MAX_CHECKS = 20
_DECIDED = ("accepted", "rejected")


class Wording(NamedTuple):
    """The fields of a notice that say something."""

    outcome: str
    title: str
    body: str
    shorter_bodies: tuple[str, ...] = ()
    workbook: str | None = None


class _Detail(IntEnum):
    """How much a body says of each check. A channel gets the most that fits in one of its messages."""

    NAMES = 0
    COUNTS = 1
    REMEDIES = 2
    EXAMPLES = 3


def wording(
    store: Store,
    dataset: str,
    entry: Delivery,
    audience: Audience,
    told_before: str | None = None,
    for_log: bool = False,
) -> Wording | None:
    """Return the notice for an audit, or None for a vendor while the audit or the contract may be at fault.

    `told_before` is the outcome that this audience last heard of the delivery. `for_log` takes private text and
    personal data out of the owner's notice too.
    """
    history = store.history(dataset)
    status = history.status_of(entry)
    decision = status.decision
    if decision:
        entry = status.entry if audience == "vendor" else entry
        outcome, doubt = "accepted" if decision.accepted else "rejected", None
    elif doubt := doubt_about(store, history, entry):
        outcome = "waiting for your decision"
    elif entry.verdict == "error":
        outcome = "not audited"
    else:
        outcome = "accepted" if entry.verdict in ACCEPTING else "rejected"
    if audience == "vendor" and outcome not in _DECIDED:
        return None

    revision = f" (revision {entry.revision[:12]})" if entry.revision else ""
    opening = [f"Delivery {entry.first}, {one_line(entry.name)}{revision}, is {outcome}."]
    earlier = (told_before or "").partition(",")[0]
    if earlier in _DECIDED and outcome in _DECIDED and earlier != outcome:
        opening[0] += f" This replaces the notice that it was {earlier}."
    if decision:
        opening.append(f"This is the owner's decision. {one_line(decision.reason, 2000)}".strip())
    if doubt:
        opening.append(doubt_in_words(doubt, entry))
    details, workbook = _details(store, entry, audience, for_log)
    bodies = dict.fromkeys("\n\n".join([*opening, *paragraphs]) for paragraphs in details)
    title = f"{one_line(dataset, 80)}: {one_line(entry.name, 80)} is {outcome}"
    body, *shorter = bodies
    recorded = outcome if audience == "vendor" else f"{outcome}, {entry.verdict}"
    return Wording(recorded, title, body, tuple(shorter), workbook)


def doubt_in_words(doubt: str, entry: Delivery) -> str:
    return (
        f"{doubt} The vendor has not been told. Correct the contract, or if the delivery is at fault, "
        f"run: corpus-audit reject CONTRACT {entry.first} --notify"
    )


def _details(store: Store, entry: Delivery, audience: Audience, for_log: bool) -> tuple[list[list[str]], str | None]:
    """Return the paragraphs on an audit at each level of detail, the fullest first, and the audit to attach."""
    folder = store.audits.folder(entry.audit)
    if audience == "vendor" and entry.verdict == "error":
        return [[]], None
    if not folder.exists():
        counts = ", ".join(f"{one_line(check)} {count:,}" for check, count in entry.findings.items() if count)
        return [[f"The rows of its audit are no longer kept. Its findings were: {counts or 'none'}."]], None
    audit = read_audit(store, entry.audit)
    if audience == "vendor":
        audit = for_others(audit)
    elif for_log:
        audit = without_secrets(audit)
    closing, attached = [], None
    if any(check.count for check in audit.checks):
        where = "It is too large to attach"
        if (folder / WORKBOOK_FILE).stat().st_size <= LARGEST_ATTACHMENT:
            where, attached = "It is attached where this channel takes files", entry.audit
        rows, rest = "the rows", "a copy"
        if any(folder.glob("findings-*.csv")):
            rows, rest = "the first rows of each check", "them all"
        closing.append(f"{WORKBOOK_FILE} lists {rows}. {where}; the owner of the audit has {rest}.")
    if audience == "owner":
        closing.append(f"Report: {folder / REPORT_FILE}")
    return [[*_paragraphs(audit, folder, audience, detail), *closing] for detail in reversed(_Detail)], attached


def _paragraphs(audit: Audit, folder: Path, audience: Audience, detail: _Detail) -> Iterator[str]:
    yield " ".join([verdict_sentence(audit), *(one_line(problem.message, 2000) for problem in audit.problems)])
    if audit.splits:
        yield "\n".join(one_line(line, 2000 if detail == _Detail.EXAMPLES else 150) for line in scope_lines(audit))
    if detail > _Detail.NAMES and (folder / CHANGES_FILE).exists():
        yield "\n".join(_changes(Changes.model_validate_json((folder / CHANGES_FILE).read_bytes())))
    flagged = [checks for checks in audit.flagged().values() if any(check.count for check in checks)]
    if detail > _Detail.NAMES:
        yield from ("\n".join(_check_lines(checks, audience, detail)) for checks in flagged[:_MAX_CHECKS])
        flagged = flagged[_MAX_CHECKS:]
    if flagged:
        yield "\n".join(f"{_heading(checks)}: {sum(check.count or 0 for check in checks):,}" for checks in flagged)


def _changes(changes: Changes) -> Iterator[str]:
    yield "Since the last delivery:"
    for kind, heading in (("mended", "Mended"), ("new", "New"), ("open", "Still open")):
        counts = [f"{one_line(c.check)} {getattr(c, kind):,}" for c in changes.findings if getattr(c, kind)]
        yield f"{heading}: {', '.join(counts[:_MAX_CHECKS]) or 'nothing'}."
    rows = [f"{counted(count, 'row')} {kind}" for kind, count in changes.rows.items() if count]
    yield f"Rows: {', '.join(rows) or 'none changed'}."


def _heading(checks: list[CheckOutcome]) -> str:
    return f"{checks[0].status.upper()} {one_line(checks[0].name)}"


def _check_lines(checks: list[CheckOutcome], audience: Audience, detail: _Detail) -> Iterator[str]:
    """Yield the lines on one check, given its result in each split."""
    yield _heading(checks)
    for check in checks[:5]:
        yield one_line(f"In {check.split or 'all splits'}: {result_in_words(check)}.", 400)
    examples = [finding for check in checks for finding in check.examples]
    if examples and detail >= _Detail.EXAMPLES:
        yield f"For example, {one_line(in_words(examples[0]), 400)}."
    if checks[0].status == "fail" and detail >= _Detail.REMEDIES:
        advice = checks[0].advice if audience == "owner" else ""
        yield f"What to do: {checks[0].remedy} {advice}".strip()
