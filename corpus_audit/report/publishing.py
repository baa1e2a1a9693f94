"""Write an audit and its reports to the store, and enter it in the data set's log."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from corpus_audit.changes.diff import CHANGES_FILE, Changes, Side, compare
from corpus_audit.contract.locations import short_name
from corpus_audit.engine.audit import AUDIT_FILE, Audit, gather, manifest_of, read_audit
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError, MissingInputError
from corpus_audit.report.findings_file import reported_findings, write_findings_csv
from corpus_audit.report.html import REPORT_FILE, report_html
from corpus_audit.report.junit import junit_xml
from corpus_audit.report.private_findings import with_private_examples_marked
from corpus_audit.report.summary import summary_markdown
from corpus_audit.report.workbook import write_workbook
from corpus_audit.store.history import History
from corpus_audit.store.home import Store
from corpus_audit.store.keys import code_digest, digest
from corpus_audit.store.log_records import Delivery


class Published(NamedTuple):
    key: str
    audit: Audit
    entry: Delivery | None


def publish(plan: Plan, only: Collection[str], logged: bool) -> Published:
    """Gather an audit and store it with its reports. A partial audit stays out of the log, and gets no workbook yet."""
    store, steps, history = plan.store, steps_of(plan.contract, only), plan.store.history(plan.contract.name)
    audit = gather(plan, steps, partial=bool(only))
    manifest = manifest_of(plan, steps, audit)
    is_read = len(audit.splits) == len(plan.contract.splits)
    previous = _previous(plan, history) if logged and audit.splits and is_read else None
    # The pin is left out: touching a file makes a new pin, but not a new delivery.
    key = digest(code_digest(), audit, manifest.model_dump(exclude={"pin"}), previous and previous.audit)
    if not store.audits.get(key):
        with store.audits.building(key) as folder:
            _write_reports(store, Side(audit, manifest), previous, folder)
            store.audits.seal(folder, manifest)
    audit = read_audit(store, key)
    if only or not logged:
        return Published(key, audit, None)
    rows = sum(split.rows for split in audit.splits) if is_read else None
    details = {"source": audit.source, "pin": plan.pin_key, "verdict": audit.verdict, "findings": audit.findings()}
    is_batch = plan.contract.deliveries == "batches"
    entry = history.log(key, short_name(audit.source), audit.revision, is_batch, rows=rows, **details)
    return Published(key, audit, entry)


def _write_reports(store: Store, side: Side, previous: Delivery | None, folder: Path) -> None:
    changes, earlier_ids = _since(store, previous, side) if previous else (None, None)
    with open_audit(store, side.manifest) as opened:
        findings = reported_findings(opened, earlier_ids)
        audit = with_private_examples_marked(side.audit, findings.database, findings.table)
        write_findings_csv(findings, folder)
        if not audit.partial:
            write_workbook(audit, opened, folder, findings)
        (folder / REPORT_FILE).write_bytes(report_html(audit, opened.context, findings, changes))
        (folder / "summary.md").write_text(summary_markdown(audit, findings.new_counts()), encoding="utf-8")
    (folder / "junit.xml").write_bytes(junit_xml(audit))
    for name, record in ((AUDIT_FILE, audit), (CHANGES_FILE, changes)):
        if record:
            (folder / name).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _since(store: Store, previous: Delivery, side: Side) -> tuple[Changes | None, pa.Table | None]:
    """What has changed since an earlier delivery, and the ids of its findings. A partial audit gets only the ids."""
    try:
        earlier = side_of(store, previous.audit)
        changes = None if side.audit.partial else compare(store, earlier, side)
        is_batch = side.manifest.contract.deliveries == "batches"
        if changes and is_batch and 2 * changes.rows["removed"] > (previous.rows or 0):
            return None, None  # It is the next batch, and no correction of the rejected one.
        with open_audit(store, earlier.manifest) as opened:
            return changes, opened.context.database.sql(f"select finding from {opened.finding_ids()}").to_arrow_table()
    except AuditError:  # The earlier delivery has been pruned, or had no rows.
        return None, None


def _previous(plan: Plan, history: History) -> Delivery | None:
    """What this delivery may have mended: the one before it, or among batches the last rejected one."""
    if plan.contract.deliveries != "batches":
        return history.before(plan.pin.revision)
    for earlier in reversed(history.batches_before(short_name(plan.pin.source), plan.pin.revision)):
        if earlier.accepted is False and earlier.entry.rows is not None:
            return earlier.entry
    return None


def side_of(store: Store, key: str) -> Side:
    if not (manifest := store.audits.get(key)):
        raise MissingInputError(f"The audit {key[:12]} is no longer in the store. Audit that delivery again.")
    return Side(read_audit(store, key), manifest)


def report_files(store: Store, key: str) -> list[Path]:
    """The files of a stored audit, the HTML report first."""
    files = (path for path in store.audits.folder(key).iterdir() if path.name != "record.json")
    return sorted(files, key=lambda path: (path.name != REPORT_FILE, path.name))
