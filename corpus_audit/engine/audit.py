"""One audit: its verdict, checks and figures, gathered from the store."""

from collections.abc import Sequence

from corpus_audit.engine.columns import column_roles, unchecked_columns
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import Step
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.engine.status import CheckOutcome, outcome_of, verdict_of
from corpus_audit.engine.upstream import figures_of
from corpus_audit.store.home import Store
from corpus_audit.store.records import Fault, FileRecord, Manifest, Record, SplitRecord, Verdict, Waiver
from corpus_audit.store.results import Absent, ClaimResult, Figure, ReportTable, Result, Unaudited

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
    data_verdict: Verdict | None = None
    """Where the verdict is `error` though every split was read: the verdict of the checks that did run."""
    partial: bool
    problems: list[Fault]
    """Why the verdict is `unreadable` or `error`."""
    notes: list[str]
    """The contract's."""
    remarks: list[str]
    """What to keep in mind when reading the figures."""
    splits: list[AuditedSplit]
    private_splits: list[str] = []
    """Also those that could not be read."""
    files: list[AuditedFile]
    columns: dict[str, list[str]] = {}
    """Each column of the splits, with its roles."""
    unaudited: list[Unaudited] = []
    """The files, sheets, rows and columns that no check has looked at."""
    models: dict[str, dict[str, str | None]]
    """The name and commit of each pretrained classifier."""
    checks: list[CheckOutcome]
    figures: list[Figure]
    absent: list[Absent]
    claims: list[ClaimResult]
    tables: list[ReportTable] = []
    waivers: list[Waiver] = []
    """Those that cover a finding."""
    unused_waivers: list[Waiver] = []
    """Those whose check ran, and found no such finding."""

    def flagged(self) -> dict[str, list[CheckOutcome]]:
        """The results that fail or warn, by check, the failures first."""
        by_name: dict[str, list[CheckOutcome]] = {}
        for status in ("fail", "warn"):
            for check in self.checks:
                if check.status == status:
                    by_name.setdefault(check.name, []).append(check)
        return by_name

    def findings(self) -> dict[str, int]:
        """How many each check has, over all splits. A check that ran nowhere is left out."""
        counts: dict[str, int] = {}
        for check in self.checks:
            if check.count is not None:
                counts[check.name] = counts.get(check.name, 0) + check.count
        return counts

    def slices(self, name: str) -> dict[str, dict[str, float]]:
        """The sliced values of one figure, by split."""
        found: dict[str, dict[str, float]] = {}
        for figure in self.figures:
            if figure.name == name and figure.split and figure.slice is not None:
                found.setdefault(figure.split, {})[figure.slice] = figure.value
        return found


def missing_tables(plan: Plan, steps: Sequence[Step]) -> list[str]:
    """The groups of those of these steps that have not run yet."""
    undone = (s for s in steps if not s.is_off(plan.contract) and plan.outcome(s) is None)
    return list(dict.fromkeys(step.table for step in undone))


def manifest_of(plan: Plan, steps: Sequence[Step], audit: Audit) -> Manifest:
    """The keys of the splits and results that the audit rests on."""
    flagged = {(check.name, check.split) for check in audit.checks if check.count or check.waived}
    return Manifest(
        contract=plan.contract,
        pin=plan.pin_key,
        splits={split.name: plan.inputs[split.name].key for split in audit.splits},
        results=[
            (step.spec.name, step.split, plan.key(step))
            for step in steps
            if isinstance(step.spec, CheckSpec) and (step.spec.name, step.split) in flagged
        ],
        keys=[plan.key(step) for step in steps if not plan.inherited_fault(step)],
    )


def read_audit(store: Store, key: str) -> Audit:
    return Audit.model_validate_json((store.audits.folder(key) / AUDIT_FILE).read_bytes())


def gather(plan: Plan, steps: Sequence[Step], partial: bool) -> Audit:
    """The audit that the stored results of these steps add up to."""
    contract = plan.contract
    records = {name: plan.split_outcome(name) for name in contract.splits}
    splits = [
        AuditedSplit(name=name, private=contract.is_private(name), **dict(record))
        for name, record in records.items()
        if isinstance(record, SplitRecord)
    ]
    checks = [outcome_of(plan, step) for step in steps if isinstance(step.spec, CheckSpec)]
    active = [step for step in steps if not step.is_off(contract)]
    done = plan.results(active)
    results = [each.outcome for each in done if isinstance(each.outcome, Result)]
    outcomes = [(record, contract.is_private(name) and not plan.pin.fault) for name, record in records.items()]
    faults = _faults(
        [*outcomes, *((each.outcome, plan.reads_private(s)) for s, each in zip(active, done, strict=True))]
    )
    verdict = verdict_of(checks, faults)
    ran = [check for check in checks if check.status != "error"]
    has_data_verdict = verdict == "error" and len(splits) == len(records) and any(c.count is not None for c in ran)
    columns = column_roles(contract, [record for record in records.values() if isinstance(record, SplitRecord)])
    used = {finding for result in results for finding in result.waived}
    unfinished = {check.name for check in checks if check.status == "error"}
    unused = [waiver for waiver in plan.pin.waivers if waiver.finding not in used and waiver.check not in unfinished]
    return Audit(
        dataset=contract.name,
        source=contract.source,
        revision=plan.pin.revision,
        verdict=verdict,
        data_verdict=verdict_of(ran, []) if has_data_verdict else None,
        private_splits=list(filter(contract.is_private, contract.splits)),
        columns=columns,
        unaudited=[*(item for result in results for item in result.unaudited), *unchecked_columns(contract, columns)],
        tables=[table for result in results for table in result.tables],
        waivers=[waiver for waiver in plan.pin.waivers if waiver.finding in used],
        unused_waivers=[] if partial or len(splits) < len(records) else unused,
        partial=partial,
        problems=faults,
        notes=contract.notes,
        remarks=[note for result in results for note in result.notes],
        splits=splits,
        files=[
            AuditedFile(source=source, name=name, sha256=file.sha256, size=file.size)
            for source, snapshot in plan.pin.snapshots.items()
            for name, file in snapshot.files.items()
        ],
        models={name: {"model": m.name, "commit": m.commit} for name, m in plan.pin.models.items()},
        checks=checks,
        figures=figures_of({split.name: split.rows for split in splits}, done),
        claims=[claim for result in results for claim in result.claims],
        absent=[absent for result in results for absent in result.absent],
    )


def _faults(outcomes: Sequence[tuple[object, bool]]) -> list[Fault]:
    """Each fault once, marked as private if the first step that met it read something private."""
    faults: dict[str, Fault] = {}
    for outcome, is_private in outcomes:
        if isinstance(outcome, Fault):
            faults.setdefault(outcome.message, outcome.model_copy(update={"private": is_private or None}))
    return list(faults.values())
