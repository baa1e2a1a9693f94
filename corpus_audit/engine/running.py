"""Run the steps of a table, and store each result or fault."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.findings import store_findings
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import Step, is_off
from corpus_audit.engine.specs import CheckSpec, Measured, SkipError
from corpus_audit.progress import progress
from corpus_audit.store.records import Absent, ClaimResult, Fault, Figure, Result


def run_steps(plan: Plan, steps: Sequence[Step], as_fault: Callable[[Exception], Fault]) -> None:
    """Those that can run and have no stored result. One step's crash is its own fault, and stops no other."""
    with ExitStack() as stack:
        context = None
        for step in steps:
            if is_off(plan.contract, step.spec.name) or plan.inherited_fault(step):
                continue
            if plan.store.results.has(key := plan.key(step)):
                continue
            progress.info("Checking %s%s", step.spec.name, f" in {step.split}" if step.split else "")
            try:
                context = context or stack.enter_context(plan.context())
                _run(plan, context, step, key)
            except Exception as error:
                plan.store.results.put_fault(key, as_fault(error))


def _run(plan: Plan, context: CheckContext, step: Step, key: str) -> None:
    split = context.splits[step.split] if step.split else None
    with plan.store.results.building(key) as folder:
        context.folder, context.upstream = folder, plan.results(plan.needs(step))
        try:
            if split and not split.record.rows and step.spec.name != "readable":
                raise SkipError("the split has no rows")
            found = step.spec.function(context, split) if split else step.spec.function(context)
            result = (
                store_findings(context, found, split, folder) if isinstance(step.spec, CheckSpec) else _sorted(found)
            )
        except SkipError as reason:
            result = Result(skipped=str(reason))
        plan.store.results.seal(folder, result)


def _sorted(measured: Iterable[Measured]) -> Result:
    items = list(measured)
    return Result(
        figures=[item for item in items if isinstance(item, Figure)],
        absent=[item for item in items if isinstance(item, Absent)],
        claims=[item for item in items if isinstance(item, ClaimResult)],
        notes=[item for item in items if isinstance(item, str)],
    )
