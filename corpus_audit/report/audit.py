"""One audit: its verdict, checks and figures, gathered from the store and written back last."""

from collections.abc import Collection, Sequence
from pathlib import Path

from corpus_audit.checks.catalogue import Step, is_off, steps_of
from corpus_audit.checks.kinds import Check
from corpus_audit.checks.plan import Plan
from corpus_audit.checks.status import Judgement, judge, verdict_of
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault, Figure, FileRecord, Manifest, Record, Result, SplitRecord, Verdict

AUDIT_FILE = "audit.json"


class AuditedFile(Record):
    source: str
    name: str
    sha256: str
    size: int


class AuditedSplit(Record):
    name: str
    rows: int
    rejected: int
    blind: bool
    private: bool
    files: list[FileRecord]


class Audit(Record):
    """The content of audit.json."""

    format: int = 1
    dataset: str
    source: str
    revision: str | None
    verdict: Verdict
    partial: bool
    problems: list[Fault]
    """Why the verdict is `unreadable` or `error`."""
    notes: list[str]
    splits: list[AuditedSplit]
    files: list[AuditedFile]
    checks: list[Judgement]
    figures: list[Figure]


def missing_tables(plan: Plan, steps: Sequence[Step]) -> list[str]:
    undone = (s for s in steps if not is_off(plan.contract, s.task.name) and plan.outcome(s) is None)
    return list(dict.fromkeys(step.table for step in undone))


def write_audit(plan: Plan, only: Collection[str]) -> tuple[str, Audit]:
    """Store the audit and give its key. A whole audit is then added to the data set's log."""
    steps = steps_of(plan.contract, only)
    audit = _gather(plan, steps, partial=bool(only))
    flagged = {(check.name, check.split) for check in audit.checks if check.count}
    manifest = Manifest(
        contract=plan.contract,
        pin=plan.pin_key,
        splits={split.name: plan.inputs[split.name].key for split in audit.splits},
        results=[
            (step.task.name, step.split, plan.key(step))
            for step in steps
            if isinstance(step.task, Check) and (step.task.name, step.split) in flagged
        ],
    )
    # The pin is left out: touching a file makes a new pin, but not a new delivery.
    key = digest(audit, manifest.model_dump(exclude={"pin"}))
    if not plan.store.audits.get(key):
        with plan.store.audits.building(key) as folder:
            (folder / AUDIT_FILE).write_text(audit.model_dump_json(indent=1) + "\n", encoding="utf-8")
            plan.store.audits.seal(folder, manifest)
    if not only:
        plan.store.history(plan.contract.name).log(plan.pin_key, audit.revision, key, audit.verdict)
    return key, audit


def read_audit(store: Store, key: str) -> Audit:
    return Audit.model_validate_json((store.audits.folder(key) / AUDIT_FILE).read_bytes())


def report_files(store: Store, key: str) -> list[Path]:
    return sorted(path for path in store.audits.folder(key).iterdir() if path.name != "record.json")


def _gather(plan: Plan, steps: Sequence[Step], partial: bool) -> Audit:
    contract = plan.contract
    records = {name: plan.split_outcome(name) for name in contract.splits}
    splits = [
        AuditedSplit(name=name, private=contract.is_private(name), **dict(record))
        for name, record in records.items()
        if isinstance(record, SplitRecord)
    ]
    checks = [judge(plan, step) for step in steps if isinstance(step.task, Check)]
    outcomes = [plan.outcome(step) for step in steps if not is_off(contract, step.task.name)]
    faults = list(dict.fromkeys(found for found in (*records.values(), *outcomes) if isinstance(found, Fault)))
    figures = [Figure(name="rows", split=split.name, value=split.rows) for split in splits]
    figures += [figure for outcome in outcomes if isinstance(outcome, Result) for figure in outcome.figures]
    figures += [
        Figure(name="findings", split=c.split, slice=c.name, value=c.count) for c in checks if c.count is not None
    ]
    return Audit(
        dataset=contract.name,
        source=contract.source,
        revision=plan.pin.revision,
        verdict=verdict_of(checks, faults),
        partial=partial,
        problems=faults,
        notes=contract.notes,
        splits=splits,
        files=[
            AuditedFile(source=source, name=name, sha256=file.sha256, size=file.size)
            for source, snapshot in plan.pin.snapshots.items()
            for name, file in snapshot.files.items()
        ],
        checks=checks,
        figures=figures,
    )
