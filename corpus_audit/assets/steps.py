"""What each asset does: it calls the engine, and turns the answer into what the UI shows.

A step that cannot give its answer stores the fault and still materializes, so that the report always runs.
"""

from collections.abc import Iterator, Sequence

import dagster as dg

from corpus_audit.assets import metadata
from corpus_audit.assets.keys import ARRIVAL_TAG, NOTIFY_TAG, VERDICT_TAG
from corpus_audit.assets.runs import AuditRun, missing, stop
from corpus_audit.engine.audit import missing_tables
from corpus_audit.engine.registry import Step, steps_of
from corpus_audit.engine.running import run_steps
from corpus_audit.engine.specs import PREDICTIONS, CheckSpec
from corpus_audit.engine.status import outcome_of
from corpus_audit.engine.steps import store_split
from corpus_audit.notifications.sending import notify_of, unsent_in_words
from corpus_audit.progress import progress
from corpus_audit.report.history import history_rows
from corpus_audit.report.publishing import publish, report_files
from corpus_audit.store.batches import accepted_before
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault
from corpus_audit.store.results import Result

Materialized = Iterator[dg.MaterializeResult[None]]


def source(run: AuditRun) -> Materialized:
    store = run.store
    store.scratch.sweep()
    pin = run.new_pin()
    store.pins.put(key := digest(pin), pin)
    if run.is_logged:
        store.history(run.contract.name).note_pin(key)
    run.use_pin(key, pin)
    yield dg.MaterializeResult(metadata=metadata.of_pin(pin))


def split(run: AuditRun, name: str) -> Materialized:
    outcome = store_split(run.plan, name, run.fault_of)
    if isinstance(outcome, Fault):
        yield dg.MaterializeResult(metadata=metadata.of_fault(outcome))
    else:
        folder = run.store.splits.folder(run.plan.inputs[name].key)
        yield dg.MaterializeResult(metadata=metadata.of_split(outcome, folder))


def review_sheets(run: AuditRun) -> Materialized:
    pin = run.plan.pin
    if pin.fault:
        yield dg.MaterializeResult(metadata=metadata.of_fault(pin.fault))
    elif pin.review:
        yield dg.MaterializeResult(metadata=metadata.of_attached(pin.review))
    else:
        raise missing([run.keys.source])


def table(run: AuditRun, name: str, upstream: Sequence[Step]) -> Materialized:
    """Run the checks and measures of one audit table. `upstream` are the steps of other tables that they read."""
    plan = run.plan_with_splits()
    if undone := missing_tables(plan, upstream):
        raise missing([run.keys.tables[other] for other in undone])
    own = [step for step in steps_of(run.contract, run.only) if step.table == name]
    run_steps(plan, own, run.fault_of, run.shared_context, is_whole_audit=not run.only)
    checks = [outcome_of(plan, step) for step in own if isinstance(step.spec, CheckSpec)]
    outcomes = list(map(plan.outcome, own))
    figures = [figure for result in outcomes if isinstance(result, Result) for figure in result.figures]
    faults = (metadata.of_fault(fault) for fault in outcomes if isinstance(fault, Fault))
    yield dg.MaterializeResult(metadata=metadata.of_table(checks, figures) | next(faults, {}))


def shard(run: AuditRun, table: str, number: int) -> Materialized:
    """Classify one share of the texts. The classifier's own asset takes up what is left, and stores any fault."""
    from corpus_audit.tasks.classifiers.predictions import classify_shard

    plan, shown = run.plan_with_splits(), {}
    [step] = [step for step in run.keys.steps if step.table == table]
    try:
        if not (plan.inherited_fault(step) or run.store.results.has(plan.key(step))):
            with plan.context() as context:
                classify_shard(table.removeprefix(PREDICTIONS), context, number, len(run.keys.shards[table]))
    except Exception as error:
        shown = metadata.of_fault(run.fault_of(error))
    yield dg.MaterializeResult(metadata=shown)


def check_results(run: AuditRun) -> Iterator[dg.AssetCheckResult]:
    """Yield the result of each selected check. Dagster shows one that yields nothing as skipped."""
    selected, skipped = run.context.selected_asset_check_keys, []
    for step in run.keys.steps:
        if isinstance(step.spec, CheckSpec) and (key := run.keys.check(step)) in selected:
            outcome = outcome_of(run.plan, step)
            if outcome.status == "skipped":
                skipped.append(f"{key.to_user_string()} is skipped: {outcome.message}")
            else:
                yield metadata.check_result(key, outcome)
    if skipped:
        run.context.log.info("\n".join(skipped))


def report(run: AuditRun) -> Materialized:
    plan, store, contract, tags = run.plan, run.store, run.contract, run.context.run.tags
    if undone := missing_tables(plan, steps_of(contract, run.only)):
        raise missing([run.keys.tables[name] for name in undone])
    pin = plan.pin
    if run.is_logged and not pin.fault:
        batches = accepted_before(plan.contract, store, pin.revision, pin.snapshots.get(pin.source))
        if pin.batches != batches:
            raise stop("The accepted batches have changed since `source`. Audit again.")
    progress.info("Writing the report")
    run.shared_context.close()
    key, audit, entry = publish(plan, run.only, logged=run.is_logged)
    shown, decision = metadata.of_report(key, audit, report_files(store, key)), None
    if entry:
        if NOTIFY_TAG in tags:
            notify_of(contract, store, entry, tags.get(ARRIVAL_TAG))
            shown["notices"] = "\n".join(unsent_in_words(contract, store)) or "None is waiting."
        shown |= metadata.of_delivery(entry, history_rows(store, contract.name))
        decision = store.history(contract.name).status_of(entry).decision
    run.add_tags({VERDICT_TAG: audit.verdict})
    yield dg.MaterializeResult(
        metadata=shown, check_results=[metadata.verdict_result(run.keys.verdict, audit, decision)]
    )
    if audit.problems:
        raise stop("\n".join(problem.message for problem in audit.problems))
