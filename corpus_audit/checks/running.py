"""Run the steps of a table, and store each result or fault."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from corpus_audit.checks.catalogue import Step, is_off
from corpus_audit.checks.corpus import Corpus
from corpus_audit.checks.findings import store_findings
from corpus_audit.checks.kinds import Check, SkipError
from corpus_audit.checks.plan import Plan
from corpus_audit.progress import progress
from corpus_audit.store.records import Fault, Result


def due(plan: Plan, steps: Sequence[Step]) -> list[Step]:
    """The steps that can run and have no stored result."""
    return [
        step
        for step in steps
        if not (isinstance(step.task, Check) and is_off(plan.contract, step.task.name))
        and not plan.inherited_fault(step)
        and not plan.store.results.get(plan.key(step))
    ]


def run_steps(plan: Plan, steps: Sequence[Step], as_fault: Callable[[Exception], Fault]) -> None:
    """One step's crash is its own fault, and stops no other."""
    with ExitStack() as stack:
        corpus = None
        for step in steps:
            progress.info("Checking %s%s", step.task.name, f" in {step.split}" if step.split else "")
            try:
                corpus = corpus or stack.enter_context(plan.corpus())
                _run(plan, corpus, step)
            except Exception as error:
                plan.store.results.put_fault(plan.key(step), as_fault(error))


def _run(plan: Plan, corpus: Corpus, step: Step) -> None:
    split = corpus.splits[step.split] if step.split else None
    with plan.store.results.building(plan.key(step)) as folder:
        try:
            if split and not split.record.rows and step.task.name != "readable":
                raise SkipError("the split has no rows")
            found = step.task.function(corpus, split) if split else step.task.function(corpus)
            is_check = isinstance(step.task, Check)
            result = store_findings(corpus, found, split, folder) if is_check else Result(figures=list(found))
        except SkipError as reason:
            result = Result(skipped=str(reason))
        plan.store.results.seal(folder, result)
