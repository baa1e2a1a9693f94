"""What the UI shows of each asset and check."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from corpus_audit.contract.locations import short_name
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.finding_columns import COLUMNS
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.report.wording import result_in_words, scope_lines, verdict_sentence
from corpus_audit.store.log_records import Decision, Delivery
from corpus_audit.store.records import Attached, Fault, InputSnapshot, PinnedFile, SplitRecord
from corpus_audit.store.results import Figure, Finding
from corpus_audit.text.escaping import markdown, markdown_table

Metadata = dict[str, Any]
REPORTS_ROUTE = "/reports"
"""Where `corpus-audit ui` serves the stored reports."""
_PREVIEW_ROWS = 10
_MAX_FIGURES = 200
_FINDING_COLUMNS = {"check": "varchar"} | {name: COLUMNS.get(name, "varchar") for name in Finding.model_fields}


def of_fault(fault: Fault) -> Metadata:
    return {"status": fault.kind, "problem": fault.message}


def of_pin(pin: InputSnapshot) -> Metadata:
    if pin.fault:
        return of_fault(pin.fault)
    files = [named for snapshot in pin.snapshots.values() for named in snapshot.files.items()]
    return {"name": short_name(pin.source), "revision": pin.revision} | _of_files(files)


def of_attached(attached: Attached) -> Metadata:
    return of_fault(attached.fault) if attached.fault else _of_files(attached.files)


def _of_files(files: Sequence[tuple[str, PinnedFile]]) -> Metadata:
    rows = [(name, file.size, file.sha256) for name, file in files[:50]]
    return {"files": len(files), "preview": _table(["file", "bytes", "SHA-256"], rows)}


def of_split(record: SplitRecord, folder: Path) -> Metadata:
    shown = list(record.preview[0]) if record.preview else []
    return _sized(record.rows, {name: record.shapes.get(name, "text") for name in record.columns}) | {
        "rejected lines": record.rejected,
        "preview": _table(shown, (list(row.values()) for row in record.preview)),
        "path": dg.MetadataValue.path(folder),
    }


def of_table(outcomes: Sequence[CheckOutcome], figures: Sequence[Figure]) -> Metadata:
    findings = [(outcome.name, finding) for outcome in outcomes for finding in outcome.examples[:3]]
    return _sized(sum(outcome.count or 0 for outcome in outcomes), _FINDING_COLUMNS) | {
        "checks": _statuses(outcomes),
        "preview": _table(["check", *_HEADER], ([name, *_cells(finding)] for name, finding in findings)),
        "figures": _figures(figures),
    }


def check_result(key: dg.AssetCheckKey, outcome: CheckOutcome) -> dg.AssetCheckResult:
    return _result(key, outcome.status, result_in_words(outcome), _of_check(outcome))


def verdict_result(key: dg.AssetCheckKey, audit: Audit, decision: Decision | None) -> dg.AssetCheckResult:
    """Return the check that makes the report red for a delivery that is not accepted."""
    name, status, sentence = short_name(audit.source), str(audit.verdict), verdict_sentence(audit)
    if decision:
        status = "warn" if decision.accepted else "fail"
        sentence += f" The owner has {'accepted' if decision.accepted else 'rejected'} it."
    description = " ".join([f"{name or audit.dataset}: {sentence}", *scope_lines(audit)])
    return _result(key, status, description, {"verdict": audit.verdict, "name": name})


def _result(key: dg.AssetCheckKey, status: str, description: str, shown: Metadata) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=status == "pass",
        severity=dg.AssetCheckSeverity.WARN if status == "warn" else dg.AssetCheckSeverity.ERROR,
        description=markdown(description, 2000),
        metadata=shown,
    )


def _of_check(outcome: CheckOutcome) -> Metadata:
    if outcome.status == "error":
        return {"status": "error", "problem": outcome.message}
    metadata: Metadata = {"status": outcome.status, "count": outcome.count}
    if outcome.examples:
        metadata["first rows"] = _table(_HEADER, map(_cells, outcome.examples[:_PREVIEW_ROWS]))
        metadata["remedy"] = f"{outcome.remedy} {outcome.advice}".strip()
    return metadata


def of_report(key: str, audit: Audit, files: Sequence[Path]) -> Metadata:
    columns = dict.fromkeys(("name", "split", "status", "message"), "varchar")
    return (
        {"verdict": audit.verdict, "name": short_name(audit.source)}
        | _sized(len(audit.checks), columns)
        | {"revision": audit.revision, "audit": key, "partial": audit.partial}
        | {"preview": _statuses(audit.checks), "figures": _figures(audit.figures)}
        | {path.name: dg.MetadataValue.url(f"{REPORTS_ROUTE}/{key}/{path.name}") for path in files}
        | {"folder": dg.MetadataValue.path(files[0].parent)}
    )


def of_delivery(entry: Delivery, history: Sequence[dict[str, Any]]) -> Metadata:
    """Return a delivery's counts, which the UI plots over the materializations."""
    header = ["sequence", "time", "name", "revision", "rows", "verdict", "standing"]
    return (
        {"delivery": entry.first, "findings": sum(entry.findings.values())}
        | ({} if entry.rows is None else {"rows audited": entry.rows})
        | {f"findings: {check}": count for check, count in entry.findings.items()}
        | {"history": _table(header, ([row[name] for name in header] for row in history[:-21:-1]))}
    )


_HEADER = ["place", "id", "reason", "value", "text", "partner"]


def _cells(finding: Finding) -> list[object]:
    value = f"{finding.value} → {finding.suggestion}" if finding.suggestion else finding.value
    return [finding.place, finding.id, finding.reason, value, finding.text, finding.partner_place]


def _sized(rows: int, columns: dict[str, Any]) -> Metadata:
    schema = dg.TableSchema([dg.TableColumn(name, kind) for name, kind in columns.items()])
    return {"dagster/row_count": rows, "dagster/column_schema": schema}


def _statuses(outcomes: Iterable[CheckOutcome]) -> dg.MetadataValue[str]:
    return _table(["check", "split", "status", "result"], ((o.name, o.split, o.status, o.message) for o in outcomes))


def _figures(figures: Sequence[Figure]) -> dg.MetadataValue[str]:
    # Totals go first, so that the slices of a thousand labels do not push them out.
    shown = sorted(figures, key=lambda figure: figure.slice is not None)[:_MAX_FIGURES]
    return _table(["figure", "split", "slice", "value"], ((f.name, f.split, f.slice, round(f.value, 4)) for f in shown))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> dg.MetadataValue[str]:
    """Return a Markdown table, without the columns that are empty in every row."""
    body = list(rows)
    used = [index for index in range(len(header)) if any(row[index] not in (None, "") for row in body)]
    table = markdown_table([header[index] for index in used], ([row[index] for index in used] for row in body))
    return dg.MetadataValue.md(table if used else "Nothing.")
