"""Run the steps of a table, and store each result or fault."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

from corpus_audit.checks.catalogue import Step, is_off
from corpus_audit.checks.corpus import Corpus
from corpus_audit.checks.findings import store_findings
from corpus_audit.checks.kinds import Check, Measured, SkipError
from corpus_audit.checks.plan import Plan
from corpus_audit.progress import progress
from corpus_audit.store.records import Absent, ClaimResult, Fault, Figure, Result


def run_steps(plan: Plan, steps: Sequence[Step], as_fault: Callable[[Exception], Fault]) -> None:
    """Those that can run and have no stored result. One step's crash is its own fault, and stops no other."""
    with ExitStack() as stack:
        corpus = None
        for step in steps:
            if is_off(plan.contract, step.task.name) or plan.inherited_fault(step):
                continue
            if plan.store.results.has(key := plan.key(step)):
                continue
            progress.info("Checking %s%s", step.task.name, f" in {step.split}" if step.split else "")
            try:
                corpus = corpus or stack.enter_context(plan.corpus())
                _run(plan, corpus, step, key)
            except Exception as error:
                plan.store.results.put_fault(key, as_fault(error))


def _run(plan: Plan, corpus: Corpus, step: Step, key: str) -> None:
    split = corpus.splits[step.split] if step.split else None
    with plan.store.results.building(key) as folder:
        corpus.folder, corpus.needed = folder, plan.results(plan.needs(step))
        try:
            if split and not split.record.rows and step.task.name != "readable":
                raise SkipError("the split has no rows")
            found = step.task.function(corpus, split) if split else step.task.function(corpus)
            result = store_findings(corpus, found, split, folder) if isinstance(step.task, Check) else _sorted(found)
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
