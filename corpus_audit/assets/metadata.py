"""What the UI shows of each asset and check."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.findings import COLUMNS
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.store.records import Delivery, Fault, Figure, Finding, InputSnapshot, SplitRecord
from corpus_audit.text.escaping import markdown_table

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
    files = [(name, f.size, f.sha256) for snapshot in pin.snapshots.values() for name, f in snapshot.files.items()]
    return {
        "revision": pin.revision,
        "files": len(files),
        "preview": _table(["file", "bytes", "SHA-256"], files[:50]),
    }


def of_split(record: SplitRecord, folder: Path) -> Metadata:
    shown = list(record.preview[0]) if record.preview else []
    return _sized(record.rows, {name: record.shapes.get(name, "text") for name in record.columns}) | {
        "rejected lines": record.rejected,
        "preview": _table(shown, (list(row.values()) for row in record.preview)),
        "path": dg.MetadataValue.path(folder),
    }


def of_table(judgements: Sequence[CheckOutcome], figures: Sequence[Figure]) -> Metadata:
    findings = [(judgement.name, finding) for judgement in judgements for finding in judgement.examples[:3]]
    return _sized(sum(judgement.count or 0 for judgement in judgements), _FINDING_COLUMNS) | {
        "checks": _statuses(judgements),
        "preview": _table(["check", *_HEADER], ([name, *_cells(finding)] for name, finding in findings)),
        "figures": _figures(figures),
    }


def of_check(judgement: CheckOutcome) -> Metadata:
    if judgement.status == "error":
        return {"status": "error", "problem": judgement.message}
    metadata: Metadata = {"status": judgement.status, "count": judgement.count}
    if judgement.examples:
        metadata["first rows"] = _table(_HEADER, map(_cells, judgement.examples[:_PREVIEW_ROWS]))
        metadata["remedy"] = judgement.remedy
    return metadata


def of_report(key: str, audit: Audit, files: Sequence[Path]) -> Metadata:
    columns = dict.fromkeys(("name", "split", "status", "message"), "varchar")
    return (
        _sized(len(audit.checks), columns)
        | {"verdict": audit.verdict, "revision": audit.revision, "audit": key, "partial": audit.partial}
        | {"preview": _statuses(audit.checks), "figures": _figures(audit.figures)}
        | {path.name: dg.MetadataValue.url(f"{REPORTS_ROUTE}/{key}/{path.name}") for path in files}
        | {"folder": dg.MetadataValue.path(files[0].parent)}
    )


def of_delivery(entry: Delivery, history: Sequence[dict[str, Any]]) -> Metadata:
    """The UI plots each number over the materializations."""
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


def _statuses(judgements: Iterable[CheckOutcome]) -> dg.MetadataValue[str]:
    return _table(["check", "split", "status", "result"], ((j.name, j.split, j.status, j.message) for j in judgements))


def _figures(figures: Sequence[Figure]) -> dg.MetadataValue[str]:
    # Totals go first, so that the slices of a thousand labels do not push them out.
    shown = sorted(figures, key=lambda figure: figure.slice is not None)[:_MAX_FIGURES]
    return _table(["figure", "split", "slice", "value"], ((f.name, f.split, f.slice, round(f.value, 4)) for f in shown))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> dg.MetadataValue[str]:
    """Without the columns that are empty in every row."""
    body = list(rows)
    used = [index for index in range(len(header)) if any(row[index] not in (None, "") for row in body)]
    table = markdown_table([header[index] for index in used], ([row[index] for index in used] for row in body))
    return dg.MetadataValue.md(table if used else "Nothing.")
