"""Run the steps of a table, and store each result or fault."""

from collections.abc import Iterable, Sequence

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.findings import store_findings
from corpus_audit.engine.inputs import declared_inputs
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import Step
from corpus_audit.engine.shared_context import SharedContext
from corpus_audit.engine.specs import CheckSpec, Measured, SkipError
from corpus_audit.engine.steps import OnError
from corpus_audit.errors import ContractError
from corpus_audit.progress import progress
from corpus_audit.store.results import Absent, ClaimResult, Figure, ReportTable, Result, Unaudited


def run_steps(
    plan: Plan, steps: Sequence[Step], on_error: OnError, shared: SharedContext, is_whole_audit: bool
) -> None:
    """Run the steps of one table that can run and have no stored result. A step's crash is its fault alone."""
    context = None
    for step in steps:
        if step.is_off(plan.contract) or plan.inherited_fault(step):
            continue
        if plan.store.results.has(key := plan.key(step)):
            continue
        progress.info("Checking %s%s", step.spec.name, f" in {step.split}" if step.split else "")
        try:
            context = context or shared.for_table(plan, is_whole_audit)
            _run(plan, context, step, key)
        except Exception as error:
            plan.store.results.put_fault(key, on_error(error))
            # Any other error may have left the database broken, or a table half made.
            if not isinstance(error, ContractError):
                shared.close()
                context = None
    shared.end_table()


def _run(plan: Plan, context: CheckContext, step: Step, key: str) -> None:
    spec, split = step.spec, context.splits[step.split] if step.split else None
    with plan.store.results.building(key) as folder:
        context.begin(
            spec, declared_inputs(spec, plan.contract, plan.pin), plan.results(plan.upstream_steps(step)), folder
        )
        try:
            if split and not split.record.rows and not spec.runs_on_empty:
                raise SkipError("the split has no rows")
            found = spec.function(context, split) if split else spec.function(context)
            if isinstance(spec, CheckSpec):
                result = store_findings(context, spec.name, found, split, plan.waived(step))
            else:
                result = _result_of(found)
        except SkipError as reason:
            result = Result(skipped=str(reason))
        plan.store.results.seal(folder, result)


def _result_of(measured: Iterable[Measured]) -> Result:
    items = list(measured)
    return Result(
        figures=[item for item in items if isinstance(item, Figure)],
        absent=[item for item in items if isinstance(item, Absent)],
        claims=[item for item in items if isinstance(item, ClaimResult)],
        tables=[item for item in items if isinstance(item, ReportTable)],
        unaudited=[item for item in items if isinstance(item, Unaudited)],
        notes=[item for item in items if isinstance(item, str)],
    )
