"""Write an audit and its reports to the store, and enter it in the data set's log."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from corpus_audit.changes.diff import CHANGES_FILE, Changes, Side, compare
from corpus_audit.contract.locations import short_name
from corpus_audit.engine.audit import AUDIT_FILE, Audit, gather, manifest_of, read_audit
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError, MissingInputError
from corpus_audit.report.findings_file import write_findings_csv
from corpus_audit.report.html import REPORT_FILE, report_html
from corpus_audit.report.summaries import junit_xml, summary_markdown
from corpus_audit.report.workbook import write_workbook
from corpus_audit.store.history import History
from corpus_audit.store.home import Store
from corpus_audit.store.keys import code_digest, digest
from corpus_audit.store.records import Delivery


class Published(NamedTuple):
    key: str
    audit: Audit
    entry: Delivery | None


def publish(plan: Plan, only: Collection[str], logged: bool) -> Published:
    """A partial audit stays out of the log, and gets no workbook yet."""
    store, steps, history = plan.store, steps_of(plan.contract, only), plan.store.history(plan.contract.name)
    audit = gather(plan, steps, partial=bool(only))
    manifest, logged = manifest_of(plan, steps, audit), logged and not only
    previous = _previous(plan, history) if logged and audit.splits and not audit.problems else None
    is_batch = plan.contract.deliveries == "batches"
    # The pin is left out: touching a file makes a new pin, but not a new delivery.
    key = digest(code_digest(), audit, manifest.model_dump(exclude={"pin"}), previous and previous.audit)
    if not store.audits.get(key):
        changes: Changes | None = None
        with suppress(AuditError):  # The earlier delivery has been pruned, or had no rows.
            changes = compare(store, side_of(store, previous.audit), Side(audit, manifest)) if previous else None
        if changes and previous and is_batch and 2 * changes.rows["removed"] > (previous.rows or 0):
            changes = None  # It is the next batch, and no correction of the rejected one.
        with store.audits.building(key) as folder, open_audit(store, manifest) as opened:
            write_findings_csv(opened, folder)
            if not only:
                write_workbook(audit, opened, folder)
            (folder / REPORT_FILE).write_bytes(report_html(audit, opened, changes))
            (folder / "summary.md").write_text(summary_markdown(audit), encoding="utf-8")
            (folder / "junit.xml").write_bytes(junit_xml(audit))
            for name, record in ((AUDIT_FILE, audit), (CHANGES_FILE, changes)):
                if record:
                    (folder / name).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
            store.audits.seal(folder, manifest)
    if not logged:
        return Published(key, audit, None)
    rows = sum(split.rows for split in audit.splits) if len(audit.splits) == len(plan.contract.splits) else None
    details = {"source": audit.source, "pin": plan.pin_key, "verdict": audit.verdict, "findings": audit.findings()}
    entry = history.log(key, short_name(audit.source), audit.revision, is_batch, rows=rows, **details)
    return Published(key, audit, entry)


def _previous(plan: Plan, history: History) -> Delivery | None:
    """What this delivery may have mended: the one before it, or among batches the last rejected one."""
    if plan.contract.deliveries != "batches":
        return history.before(plan.pin.revision)
    earlier = history.statuses(before=history.first_of(short_name(plan.pin.source), plan.pin.revision, batches=True))
    return next((s.entry for s in reversed(earlier) if s.accepted is False and s.entry.rows is not None), None)


def side_of(store: Store, key: str) -> Side:
    if not (manifest := store.audits.get(key)):
        raise MissingInputError(f"The audit {key[:12]} is no longer in the store. Audit that delivery again.")
    return Side(read_audit(store, key), manifest)


def report_files(store: Store, key: str) -> list[Path]:
    """The HTML report first."""
    files = (path for path in store.audits.folder(key).iterdir() if path.name != "record.json")
    return sorted(files, key=lambda path: (path.name != REPORT_FILE, path.name))
