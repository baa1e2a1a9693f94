"""One contract as one group of assets: source, splits, audit tables, report. What each does is in `steps`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import dagster as dg

from corpus_audit.assets import steps
from corpus_audit.assets.keys import DATASET_TAG, Keys
from corpus_audit.assets.runs import AuditRun
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.registry import steps_of, tables_of
from corpus_audit.engine.specs import CheckGroup, CheckSpec
from corpus_audit.resources.instance import executor
from corpus_audit.resources.store import RESOURCES
from corpus_audit.text.escaping import markdown, one_line

_TABLES_OF_USERS_CHECKS = ("rules", "expectations")


class Graph:
    """The definitions of one contract.

    With `rejection_fails_run`, a run that rejects its delivery ends as failed. `standing` labels the report's node.
    """

    def __init__(self, contract: Contract, group: str, rejection_fails_run: bool, standing: str = "") -> None:
        self.contract, self.keys, self._rejection_fails_run = contract, Keys(contract, group), rejection_fails_run
        # Dagster's keys are ASCII, so an Arabic name shows only in labels, descriptions and run tags.
        self._title = markdown(contract.name)
        self._labels = {self.keys.source: one_line(contract.name, 40), self.keys.report: standing}

    def assets(self) -> list[dg.AssetsDefinition]:
        splits, tables = map(self._split, self.contract.splits), map(self._table, tables_of(self.contract))
        shards = [self._shard(table, n) for table, own in self.keys.shards.items() for n in range(len(own))]
        return [self._source(), *splits, *self._inputs(), *shards, *tables, self._report()]

    def job(self, only: Sequence[str] = ()) -> Any:
        """Return the job that audits the data set, or runs only the named checks and tables."""
        return dg.define_asset_job(
            self.keys.job,
            self._selection(only),
            description=f"Audits {self._title}.",
            run_tags={DATASET_TAG: one_line(self.contract.name)},
            executor_def=executor(),
        )

    def checks(self) -> dg.AssetChecksDefinition:
        keys = self.keys
        specs = [
            dg.AssetCheckSpec(
                keys.check(step).name,
                asset=keys.check(step).asset_key,
                description=markdown(check.meaning, 2000) if step.table in _TABLES_OF_USERS_CHECKS else check.meaning,
                additional_deps=[keys.tables[step.table]],
            )
            for step in keys.steps
            if isinstance(check := step.spec, CheckSpec)
        ]

        @dg.multi_asset_check(
            name=f"{keys.group}__checks", specs=specs, can_subset=True, required_resource_keys=set(RESOURCES)
        )
        def statuses(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
            yield from steps.check_results(AuditRun(context, self.contract, keys))

        return statuses

    def _selection(self, only: Sequence[str]) -> dg.AssetSelection:
        keys, chosen = self.keys, steps_of(self.contract, only)
        if not only:
            return dg.AssetSelection.groups(keys.group)
        tables = {key for step in chosen for key in (keys.tables[step.table], *keys.feeding(step.table))}
        assets = dg.AssetSelection.assets(keys.source, *keys.splits.values(), *tables, keys.report).without_checks()
        checks = [keys.check(step) for step in chosen if isinstance(step.spec, CheckSpec)]
        return assets | dg.AssetSelection.checks(keys.verdict, *checks)

    def _asset(
        self,
        key: dg.AssetKey,
        body: Callable[[AuditRun], Iterator[Any]],
        description: str,
        deps: Iterable[dg.AssetKey],
        kind: str,
        checks: Sequence[dg.AssetCheckSpec] = (),
    ) -> dg.AssetsDefinition:
        @dg.asset(
            key=key,
            group_name=self.keys.group,
            description=description,
            deps=list(dict.fromkeys(deps)),
            # Unlike `kinds`, this may be any text, and the graph shows it under the node.
            compute_kind=self._labels.get(key) or kind,
            check_specs=checks,
            required_resource_keys=set(RESOURCES),
        )
        def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
            yield from body(AuditRun(context, self.contract, self.keys))

        return asset

    def _source(self) -> dg.AssetsDefinition:
        has_inbox = self.contract.watch and self.contract.watch.inbox
        source = "the latest delivery" if has_inbox else markdown(self.contract.source) or "its tables"
        return self._asset(
            self.keys.source, steps.source, f"{self._title}: the pinned revision of {source}.", [], "file"
        )

    def _split(self, name: str) -> dg.AssetsDefinition:
        files = ", ".join(pattern for part in self.contract.splits[name] for pattern in part.patterns)
        description = f"The split {markdown(name)}, read from {markdown(files)}."
        body = partial(steps.split, name=name)
        return self._asset(self.keys.splits[name], body, description, [self.keys.source], "parquet")

    def _inputs(self) -> Iterator[dg.AssetsDefinition]:
        if key := self.keys.review_sheets:
            yield self._asset(
                key, steps.review_sheets, "The reviewers' sheets, as pinned.", [self.keys.source], "excel"
            )

    def _table(self, table: CheckGroup) -> dg.AssetsDefinition:
        keys = self.keys
        readers = [step for step in keys.steps if step.table == table.name and step.spec.reads_results]
        upstream = [step for step in keys.steps if step.table != table.name and any(r.reads(step) for r in readers)]
        rows = keys.splits.values() or [keys.source]
        deps = [*rows, *(keys.tables[step.table] for step in upstream), *keys.feeding(table.name)]
        body = partial(steps.table, name=table.name, upstream=upstream)
        return self._asset(keys.tables[table.name], body, table.description, deps, "duckdb")

    def _shard(self, table: str, number: int) -> dg.AssetsDefinition:
        body, description = partial(steps.shard, table=table, number=number), "Predictions for one share of the texts."
        return self._asset(self.keys.shards[table][number], body, description, self.keys.splits.values(), "pytorch")

    def _report(self) -> dg.AssetsDefinition:
        keys = self.keys
        verdict = dg.AssetCheckSpec(
            keys.verdict.name,
            asset=keys.report,
            description="The delivery is accepted.",
            blocking=self._rejection_fails_run,
        )
        description = f"{self._title}: the verdict, with every check and figure."
        return self._asset(keys.report, steps.report, description, keys.tables.values(), "json", [verdict])
