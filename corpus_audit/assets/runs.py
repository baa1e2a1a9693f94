"""What a step learns from its run: the pin, and the checks that were asked for."""

import json
import time
import traceback
from functools import partial

import dagster as dg

from corpus_audit.assets.keys import COMMITS_TAG, ONLY_TAG, SOURCE_TAG, UNLOGGED_TAG, Keys
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.steps import pin_inputs
from corpus_audit.errors import AuditError, MissingInputError
from corpus_audit.resources.store import STORE
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import AcceptedBatch, Fault, InputSnapshot

Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext


def store_of(context: Context) -> Store:
    store: Store = getattr(context.resources, STORE)
    return store


def pin_for(context: Context, contract: Contract) -> InputSnapshot:
    """A contract that has only an inbox stands for its last delivery."""
    store, tags = store_of(context), context.run.tags
    source = tags.get(SOURCE_TAG) or contract.source
    source = source or next((entry.source for entry in reversed(store.history(contract.name).deliveries())), "")
    commits = json.loads(tags.get(COMMITS_TAG, "{}"))
    pin = pin_inputs(contract.with_source(source), store, partial(fault_of, context), commits)
    if UNLOGGED_TAG in tags:
        return pin.model_copy(update={"batches": [AcceptedBatch(**batch) for batch in json.loads(tags[UNLOGGED_TAG])]})
    return pin


def plan_of(context: Context, contract: Contract, keys: Keys) -> Plan:
    """At the pin of this run's `source`; in a run without it, at the last pin from before the run began."""
    store, record = store_of(context), context.instance.get_run_record_by_id(context.run.run_id)
    assert record
    tags = record.dagster_run.tags
    if keys.contract_tag in tags and tags[keys.contract_tag] != digest(contract):
        raise dg.Failure("The contract changed during the run. Start a new one.", allow_retries=False)
    key = tags.get(keys.pin_tag) or store.history(contract.name).last_pin(before=record.start_time or time.time())
    try:
        if key and (pin := store.pins.get(key)):
            plan = Plan(contract.with_source(pin.source), key, store)
            _ = plan.inputs
            return plan
    except MissingInputError:
        pass
    raise missing([keys.source])


def only_of(context: Context) -> list[str]:
    only: list[str] = json.loads(context.run.tags.get(ONLY_TAG, "[]"))
    return only


def missing(assets: list[dg.AssetKey]) -> dg.Failure:
    names = ", ".join(asset.to_user_string() for asset in assets)
    return dg.Failure(f"An input is missing for this revision. Materialize {names} first.", allow_retries=False)


def fault_of(context: Context, error: Exception) -> Fault:
    """The run's log gets the traceback of a crash. Nothing else does."""
    context.log.error(str(error) if isinstance(error, AuditError) else "".join(traceback.format_exception(error)))
    return Fault.of(error)
