"""One contract as one group of assets: source, splits, audit tables, report.

A step that cannot give its answer stores the fault and still materializes, so that the report always runs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import dagster as dg

from corpus_audit.assets import metadata
from corpus_audit.assets.keys import ARRIVAL_TAG, NOTIFY_TAG, UNLOGGED_TAG, Keys
from corpus_audit.assets.runs import fault_of, missing, only_of, pin_for, plan_of, store_of
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.audit import missing_tables
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of, tables_of
from corpus_audit.engine.running import run_steps
from corpus_audit.engine.specs import PREDICTIONS, CheckGroup, CheckSpec
from corpus_audit.engine.status import outcome_of
from corpus_audit.engine.steps import store_split
from corpus_audit.notifications.sending import notify_of
from corpus_audit.progress import progress
from corpus_audit.report.history import history_rows
from corpus_audit.report.publishing import publish, report_files
from corpus_audit.resources.store import STORE
from corpus_audit.store.batches import accepted_before
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault, Result
from corpus_audit.text.escaping import markdown

Materialized = dg.MaterializeResult[None]


class Graph:
    def __init__(self, contract: Contract, group: str) -> None:
        self.contract, self.keys = contract, Keys(contract, group)

    def assets(self) -> list[dg.AssetsDefinition]:
        splits, tables = map(self._split, self.contract.splits), map(self._table, tables_of(self.contract))
        shards = [self._shard(table, n) for table, own in self.keys.shards.items() for n in range(len(own))]
        return [self._source(), *splits, *shards, *tables, self._report()]

    def selection(self, only: Sequence[str] = ()) -> dg.AssetSelection:
        keys, steps = self.keys, steps_of(self.contract, only)
        if not only:
            return dg.AssetSelection.groups(keys.group)
        tables = {key for step in steps for key in (keys.tables[step.table], *keys.shards.get(step.table, []))}
        assets = dg.AssetSelection.assets(keys.source, *keys.splits.values(), *tables, keys.report).without_checks()
        return assets | dg.AssetSelection.checks(
            *(keys.check(step) for step in steps if isinstance(step.spec, CheckSpec))
        )

    def checks(self) -> dg.AssetChecksDefinition:
        contract, keys = self.contract, self.keys
        checks = {keys.check(step): (step, step.spec) for step in keys.steps if isinstance(step.spec, CheckSpec)}
        specs = [
            dg.AssetCheckSpec(
                key.name,
                asset=key.asset_key,
                description=markdown(check.meaning, 2000) if step.table in ("rules", "expectations") else check.meaning,
                additional_deps=[keys.tables[step.table]],
            )
            for key, (step, check) in checks.items()
        ]

        @dg.multi_asset_check(
            name=f"{keys.group}__checks", specs=specs, can_subset=True, required_resource_keys={STORE}
        )
        def statuses(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
            plan = plan_of(context, contract, keys)
            for key in filter(context.selected_asset_check_keys.__contains__, checks):
                judgement = outcome_of(plan, checks[key][0])
                # Dagster shows a check that yields nothing as skipped.
                if judgement.status == "skipped":
                    context.log.info(f"{key.to_user_string()} is skipped: {judgement.message}")
                    continue
                yield dg.AssetCheckResult(
                    asset_key=key.asset_key,
                    check_name=key.name,
                    passed=judgement.status == "pass",
                    severity=dg.AssetCheckSeverity.WARN if judgement.status == "warn" else dg.AssetCheckSeverity.ERROR,
                    description=markdown(judgement.message, 2000),
                    metadata=metadata.of_check(judgement),
                )

        return statuses

    def _asset(
        self, key: dg.AssetKey, description: str, deps: Iterable[dg.AssetKey], kind: str
    ) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
        return dg.asset(
            key=key,
            group_name=self.keys.group,
            description=description,
            deps=list(deps),
            kinds={kind},
            required_resource_keys={STORE},
        )

    def _source(self) -> dg.AssetsDefinition:
        contract, keys = self.contract, self.keys

        @self._asset(keys.source, f"The pinned revision of {markdown(contract.source) or 'a delivery'}.", [], "file")
        def source(context: dg.AssetExecutionContext) -> Materialized:
            store = store_of(context)
            store.scratch.sweep()
            pin = pin_for(context, contract)
            store.pins.put(key := digest(pin), pin)
            if UNLOGGED_TAG not in context.run.tags:
                store.history(contract.name).note_pin(key)
            context.instance.add_run_tags(context.run.run_id, {keys.pin_tag: key, keys.contract_tag: digest(contract)})
            return dg.MaterializeResult(metadata=metadata.of_pin(pin))

        return source

    def _split(self, name: str) -> dg.AssetsDefinition:
        contract, keys = self.contract, self.keys
        files = ", ".join(pattern for part in contract.splits[name] for pattern in part.patterns)

        @self._asset(
            keys.splits[name], f"The split {markdown(name)}, read from {markdown(files)}.", [keys.source], "parquet"
        )
        def split(context: dg.AssetExecutionContext) -> Materialized:
            plan = plan_of(context, contract, keys)
            outcome = store_split(plan, name, partial(fault_of, context))
            if isinstance(outcome, Fault):
                return dg.MaterializeResult(metadata=metadata.of_fault(outcome))
            folder = plan.store.splits.folder(plan.inputs[name].key)
            return dg.MaterializeResult(metadata=metadata.of_split(outcome, folder))

        return split

    def _table(self, table: CheckGroup) -> dg.AssetsDefinition:
        contract, keys = self.contract, self.keys

        readers = [step for step in keys.steps if step.table == table.name and step.spec.reads_results]
        upstream = [step for step in keys.steps if step.table != table.name and any(r.reads(step) for r in readers)]
        deps = dict.fromkeys(
            [*(keys.splits.values() or [keys.source]), *(keys.tables[step.table] for step in upstream)]
        )

        @self._asset(keys.tables[table.name], table.description, [*deps, *keys.shards.get(table.name, [])], "duckdb")
        def audit_table(context: dg.AssetExecutionContext) -> Materialized:
            plan = self._with_splits(context)
            if undone := missing_tables(plan, upstream):
                raise missing([keys.tables[name] for name in undone])
            steps = [step for step in steps_of(contract, only_of(context)) if step.table == table.name]
            run_steps(plan, steps, partial(fault_of, context))
            judgements = [outcome_of(plan, step) for step in steps if isinstance(step.spec, CheckSpec)]
            outcomes = list(map(plan.outcome, steps))
            figures = [figure for result in outcomes if isinstance(result, Result) for figure in result.figures]
            faults = (metadata.of_fault(fault) for fault in outcomes if isinstance(fault, Fault))
            return dg.MaterializeResult(metadata=metadata.of_table(judgements, figures) | next(faults, {}))

        return audit_table

    def _shard(self, table: str, number: int) -> dg.AssetsDefinition:
        shards = self.keys.shards[table]
        [step] = [step for step in self.keys.steps if step.table == table]

        @self._asset(
            shards[number], "The predictions for one share of the texts.", self.keys.splits.values(), "pytorch"
        )
        def shard(context: dg.AssetExecutionContext) -> Materialized:
            from corpus_audit.tasks.classifiers.predictions import classify_shard

            plan = self._with_splits(context)
            try:
                if not (plan.inherited_fault(step) or plan.store.results.has(plan.key(step))):
                    with plan.context() as corpus:
                        classify_shard(table.removeprefix(PREDICTIONS), corpus, number, len(shards))
            except Exception as error:
                # The classifier's own asset takes up what is left, and stores the fault if it meets it too.
                return dg.MaterializeResult(metadata=metadata.of_fault(fault_of(context, error)))
            return dg.MaterializeResult()

        return shard

    def _with_splits(self, context: dg.AssetExecutionContext) -> Plan:
        plan = plan_of(context, self.contract, self.keys)
        if unread := [key for name, key in self.keys.splits.items() if plan.split_outcome(name) is None]:
            raise missing(unread)
        return plan

    def _report(self) -> dg.AssetsDefinition:
        contract, keys = self.contract, self.keys

        @self._asset(keys.report, "The verdict, with every check and figure.", keys.tables.values(), "json")
        def report(context: dg.AssetExecutionContext) -> Iterator[Materialized]:
            plan, only = plan_of(context, contract, keys), only_of(context)
            if undone := missing_tables(plan, steps_of(contract, only)):
                raise missing([keys.tables[table] for table in undone])
            store, tags = plan.store, context.run.tags
            is_delivery = not (plan.pin.fault or UNLOGGED_TAG in tags)
            if is_delivery and plan.pin.batches != accepted_before(
                plan.contract, store, plan.pin.revision, plan.pin.snapshots.get(plan.pin.source)
            ):
                raise dg.Failure("The accepted batches have changed since `source`. Audit again.", allow_retries=False)
            progress.info("Writing the report")
            key, audit, entry = publish(plan, only, logged=UNLOGGED_TAG not in tags)
            if entry and NOTIFY_TAG in tags:
                notify_of(contract, store, entry, tags.get(ARRIVAL_TAG))
            shown = metadata.of_report(key, audit, report_files(store, key))
            shown |= metadata.of_delivery(entry, history_rows(store, contract.name)) if entry else {}
            yield dg.MaterializeResult(metadata=shown)
            if audit.problems:
                raise dg.Failure("\n".join(problem.message for problem in audit.problems), allow_retries=False)

        return report
