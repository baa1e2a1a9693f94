"""Write an audit and its reports to the store, and enter it in the data set's log."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from corpus_audit.checks.catalogue import steps_of
from corpus_audit.checks.plan import Plan
from corpus_audit.errors import MissingInputError
from corpus_audit.report.audit import AUDIT_FILE, Audit, gather, manifest_of, read_audit
from corpus_audit.report.diff import CHANGES_FILE, Changes, Side, compare
from corpus_audit.report.html import REPORT_FILE, report_html
from corpus_audit.report.stored import open_audit
from corpus_audit.report.summaries import junit_xml, summary_markdown
from corpus_audit.report.workbook import write_workbook
from corpus_audit.store.home import Store
from corpus_audit.store.keys import code_digest, digest


def publish(plan: Plan, only: Collection[str], logged: bool) -> tuple[str, Audit]:
    """The key of the stored audit, and the audit. A partial one stays out of the log, and gets no workbook yet."""
    store, steps, history = plan.store, steps_of(plan.contract, only), plan.store.history(plan.contract.name)
    audit = gather(plan, steps, partial=bool(only))
    manifest, logged = manifest_of(plan, steps, audit), logged and not only
    previous = history.before(audit.revision) if logged and not audit.problems else None
    # The pin is left out: touching a file makes a new pin, but not a new delivery.
    key = digest(code_digest(), audit, manifest.model_dump(exclude={"pin"}), previous and previous.audit)
    if not store.audits.get(key):
        changes: Changes | None = None
        with suppress(MissingInputError):  # The earlier delivery has been pruned.
            changes = compare(store, side_of(store, previous.audit), Side(audit, manifest)) if previous else None
        with store.audits.building(key) as folder, open_audit(store, manifest) as opened:
            if not only:
                write_workbook(audit, opened, folder)
            (folder / REPORT_FILE).write_bytes(report_html(audit, opened, changes))
            (folder / "summary.md").write_text(summary_markdown(audit), encoding="utf-8")
            (folder / "junit.xml").write_bytes(junit_xml(audit))
            for name, record in ((AUDIT_FILE, audit), (CHANGES_FILE, changes)):
                if record:
                    (folder / name).write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
            store.audits.seal(folder, manifest)
    if logged:
        history.log(plan.pin_key, audit.revision, key, audit.verdict)
    return key, audit


def side_of(store: Store, key: str) -> Side:
    if not (manifest := store.audits.get(key)):
        raise MissingInputError(f"The audit {key[:12]} is no longer in the store. Audit that delivery again.")
    return Side(read_audit(store, key), manifest)


def report_files(store: Store, key: str) -> list[Path]:
    """The HTML report first."""
    files = (path for path in store.audits.folder(key).iterdir() if path.name != "record.json")
    return sorted(files, key=lambda path: (path.name != REPORT_FILE, path.name))
