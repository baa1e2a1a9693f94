"""Materialize one contract's assets from this process, into the instance that the UI shows."""

import json
from collections.abc import Mapping, Sequence

import dagster as dg

from corpus_audit.assets.graph import Graph
from corpus_audit.assets.keys import ONLY_TAG
from corpus_audit.checks.catalogue import steps_of
from corpus_audit.checks.kinds import Check
from corpus_audit.contract.names import legal_names
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import AuditError
from corpus_audit.resources.instance import open_instance
from corpus_audit.resources.store import STORE, store_resource
from corpus_audit.store.home import Store

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(contract: Contract, store: Store, only: Sequence[str], tags: Mapping[str, str]) -> str:
    """Run the audit, and give its key in the store."""
    graph = Graph(contract, legal_names([contract.name])[contract.name])
    keys, steps = graph.keys, steps_of(contract, only)
    assets = [keys.source, *keys.splits.values(), *{keys.tables[step.table] for step in steps}, keys.report]
    checks = [keys.check(step) for step in steps if isinstance(step.task, Check)]
    selection = dg.AssetSelection.assets(*assets).without_checks() | dg.AssetSelection.checks(*checks)
    with open_instance(store) as instance:
        run = dg.materialize(
            [*graph.assets(), graph.checks()],
            selection=selection if only else None,
            instance=instance,
            resources={STORE: store_resource},
            run_config=_QUIET,
            tags={**tags, **({ONLY_TAG: json.dumps(list(only))} if only else {})},
            raise_on_error=False,
        )
    for event in run.get_asset_materialization_events():
        if event.asset_key == keys.report:
            return str(event.step_materialization_data.materialization.metadata["audit"].value)
    errors = [
        error.cause or error for event in run.get_step_failure_events() if (error := event.step_failure_data.error)
    ]
    if not errors or any("Interrupt" in (error.cls_name or "") for error in errors):
        raise KeyboardInterrupt
    raise AuditError(
        f"The audit stopped: {errors[0].message.strip()} The run's log in `corpus-audit ui` has the details."
    )
