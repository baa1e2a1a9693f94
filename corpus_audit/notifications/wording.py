"""What a notice says. A vendor's is made only from what `for_others` leaves of an audit."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from corpus_audit.changes.diff import CHANGES_FILE, Changes
from corpus_audit.contract.watching import Audience
from corpus_audit.engine.audit import Audit
from corpus_audit.errors import counted
from corpus_audit.report.html import REPORT_FILE
from corpus_audit.report.publishing import side_of
from corpus_audit.report.sharing import VERDICTS, for_others, in_words
from corpus_audit.report.workbook import WORKBOOK_FILE
from corpus_audit.store.home import Store
from corpus_audit.store.records import Delivery
from corpus_audit.text.escaping import one_line

# Mail servers commonly stop at 20 to 25 MB, and an attachment grows by a third on its way.
LARGEST_ATTACHMENT = 14_000_000
_MAX_CHECKS = 20


class Wording(NamedTuple):
    outcome: str
    title: str
    body: str
    has_workbook: bool = False


def wording(store: Store, entry: Delivery, audience: Audience) -> Wording | None:
    """None where a vendor has nothing to be told, because the audit itself went wrong."""
    audit, folder = side_of(store, entry.audit).audit, store.audits.folder(entry.audit)
    standing = store.history(audit.dataset).status_of(entry)
    is_error = entry.verdict == "error"
    if audience == "vendor":
        if is_error and not standing.decision:
            return None
        audit = for_others(audit)
    outcome = "not audited" if is_error and not standing.decision else "accepted" if standing.accepted else "rejected"
    revision = f" (revision {entry.revision[:12]})" if entry.revision else ""
    parts = [f"Delivery {entry.first}, {one_line(entry.name)}{revision}, is {outcome}."]
    if standing.decision:
        parts.append(f"This is the owner's decision. {one_line(standing.decision.reason, 2000)}".strip())
    if not (is_error and audience == "vendor"):
        parts.append(" ".join([VERDICTS[audit.verdict], *(one_line(p.message, 2000) for p in audit.problems)]))
    with suppress(FileNotFoundError):
        parts.append("\n".join(_changes(Changes.model_validate_json((folder / CHANGES_FILE).read_bytes()))))
    parts += _findings(audit)
    has_findings = any(check.count for check in audit.checks)
    fits = has_findings and (folder / WORKBOOK_FILE).stat().st_size <= LARGEST_ATTACHMENT
    if has_findings:
        where = "It is attached where this channel takes files" if fits else "It is too large to attach"
        parts.append(f"{WORKBOOK_FILE} lists the rows. {where}; the owner of the audit has a copy.")
    if audience == "owner":
        parts.append(f"Report: {folder / REPORT_FILE}")
    title = f"{one_line(audit.dataset, 80)}: {one_line(entry.name, 80)} is {outcome}"
    return Wording(outcome if audience == "vendor" else f"{outcome}, {entry.verdict}", title, "\n\n".join(parts), fits)


def _changes(changes: Changes) -> Iterator[str]:
    yield "Since the last delivery:"
    for kind, heading in (("mended", "Mended"), ("new", "New"), ("open", "Still open")):
        counts = [f"{one_line(c.check)} {getattr(c, kind):,}" for c in changes.findings if getattr(c, kind)]
        yield f"{heading}: {', '.join(counts[:_MAX_CHECKS]) or 'nothing'}."
    rows = [f"{counted(count, 'row')} {kind}" for kind, count in changes.rows.items() if count]
    yield f"Rows: {', '.join(rows) or 'none changed'}."


def _findings(audit: Audit) -> Iterator[str]:
    flagged = [(name, checks) for name, checks in audit.flagged().items() if any(check.count for check in checks)]
    for name, checks in flagged[:_MAX_CHECKS]:
        lines = [f"{checks[0].status.upper()} {one_line(name)}"]
        lines += [one_line(f"In {check.split or 'all splits'}: {check.message}.", 400) for check in checks[:5]]
        if examples := [finding for check in checks for finding in check.examples]:
            lines.append(f"For example, {one_line(in_words(examples[0]), 400)}.")
        if checks[0].status == "fail":
            lines.append(f"What to do: {checks[0].remedy}")
        yield "\n".join(lines)
    if len(flagged) > _MAX_CHECKS:
        yield f"And {len(flagged) - _MAX_CHECKS:,} more checks with findings."
