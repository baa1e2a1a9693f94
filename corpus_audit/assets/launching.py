"""Materialize one contract's assets from this process, into the instance that the UI shows."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import dagster as dg

from corpus_audit.assets.graph import Graph
from corpus_audit.assets.keys import ONLY_TAG, SOURCE_TAG
from corpus_audit.contract.names import legal_names
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import AuditError
from corpus_audit.resources.instance import open_instance
from corpus_audit.resources.settings import is_cluster
from corpus_audit.resources.store import RESOURCES
from corpus_audit.store.home import Store, storage_problem

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(contract: Contract, store: Store, only: Sequence[str], tags: Mapping[str, str]) -> str:
    """Run the audit, and return its key in the store."""
    tags = dict(tags)
    if contract.source:
        tags[SOURCE_TAG] = contract.source
    if only:
        tags[ONLY_TAG] = json.dumps(list(only))
    options: dict[str, Any] = {"run_config": _QUIET, "tags": tags, "raise_on_error": False}
    with _plain_storage_errors(), open_instance(store) as instance:
        if is_cluster():
            arguments = {"contract": contract.model_dump_json(exclude_unset=True), "only": list(only)}
            job = dg.build_reconstructable_job(__name__, "job_from_json", None, arguments, str(store.home))
            events = dg.execute_job(job, instance, **options).all_events
        else:
            events = _job(contract, only).execute_in_process(instance=instance, **options).all_events
    for event in events:
        if event.is_step_materialization and "audit" in (
            shown := event.step_materialization_data.materialization.metadata
        ):
            return str(shown["audit"].value)
    failures = (event.event_specific_data for event in events if event.is_failure)
    errors = [error.cause or error for failure in failures if (error := getattr(failure, "error", None))]
    if not errors or any("Interrupt" in (error.cls_name or "") for error in errors):
        raise KeyboardInterrupt
    cause = " ".join(errors[0].message.partition("Stack Trace:")[0].split())
    stopped = f"The audit stopped: {cause} The run's log in `corpus-audit ui` has the details."
    raise AuditError(storage_problem(cause) or stopped)


@contextmanager
def _plain_storage_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if problem := storage_problem(error):
            raise AuditError(problem) from error
        raise


def job_from_json(contract: str, only: Sequence[str]) -> dg.JobDefinition:
    """Return the job for a worker of a cluster."""
    return _job(Contract.model_validate_json(contract), only)


def _job(contract: Contract, only: Sequence[str]) -> dg.JobDefinition:
    graph = Graph(contract, legal_names([contract.name])[contract.name], rejection_fails_run=True)
    definitions = dg.Definitions(
        graph.assets(), jobs=[graph.job(only)], asset_checks=[graph.checks()], resources=RESOURCES
    )
    return definitions.resolve_job_def(graph.keys.job)
