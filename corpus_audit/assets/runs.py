"""What a step learns from its Dagster run: the pin, and the checks that were asked for."""

import json
import time
import traceback
from dataclasses import dataclass
from functools import cached_property

import dagster as dg

from corpus_audit.assets.keys import COMMITS_TAG, DATASET_TAG, DELIVERY_TAG, ONLY_TAG, SOURCE_TAG, UNLOGGED_TAG, Keys
from corpus_audit.contract.locations import short_name
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.shared_context import SharedContext
from corpus_audit.engine.steps import pin_inputs
from corpus_audit.errors import AuditError, MissingInputError
from corpus_audit.operations.standing import standing_source
from corpus_audit.resources.store import CONTEXT, STORE
from corpus_audit.store.home import Store, storage_problem
from corpus_audit.store.keys import digest
from corpus_audit.store.records import AcceptedBatch, Fault, InputSnapshot
from corpus_audit.text.escaping import one_line


def stop(message: str) -> dg.Failure:
    """Return the failure that ends a step with a message, and no retry."""
    return dg.Failure(message, allow_retries=False)


def missing(assets: list[dg.AssetKey]) -> dg.Failure:
    names = ", ".join(asset.to_user_string() for asset in assets)
    return stop(f"An input is missing for this revision. Materialize {names} first.")


@dataclass(frozen=True)
class AuditRun:
    """One step's view of the run that it is part of."""

    context: dg.AssetExecutionContext | dg.AssetCheckExecutionContext
    contract: Contract
    keys: Keys

    @property
    def store(self) -> Store:
        store: Store = getattr(self.context.resources, STORE)
        return store

    @property
    def shared_context(self) -> SharedContext:
        shared: SharedContext = getattr(self.context.resources, CONTEXT)
        return shared

    @property
    def only(self) -> list[str]:
        only: list[str] = json.loads(self.context.run.tags.get(ONLY_TAG, "[]"))
        return only

    @property
    def is_logged(self) -> bool:
        return UNLOGGED_TAG not in self.context.run.tags

    def add_tags(self, tags: dict[str, str]) -> None:
        self.context.instance.add_run_tags(self.context.run.run_id, tags)

    def new_pin(self) -> InputSnapshot:
        """Pin the delivery that the run names, else the one that stands."""
        tags = self.context.run.tags
        default = self.contract.source if COMMITS_TAG in tags else standing_source(self.contract, self.store)
        contract = self.contract.with_source(tags.get(SOURCE_TAG) or default)
        pin = pin_inputs(contract, self.store, self.fault_of, json.loads(tags.get(COMMITS_TAG, "{}")))
        if self.is_logged:
            return pin
        return pin.model_copy(update={"batches": [AcceptedBatch(**batch) for batch in json.loads(tags[UNLOGGED_TAG])]})

    def use_pin(self, key: str, pin: InputSnapshot) -> None:
        """Make every later step of the run read this pin, under this contract."""
        names = {DATASET_TAG: one_line(self.contract.name), DELIVERY_TAG: one_line(short_name(pin.source))}
        self.add_tags({self.keys.pin_tag: key, self.keys.contract_tag: digest(self.contract), **names})

    @cached_property
    def plan(self) -> Plan:
        """The plan at the pin of this run's `source`. A run without it takes the last pin, if that is still true."""
        record = self.context.instance.get_run_record_by_id(self.context.run.run_id)
        assert record
        tags = record.dagster_run.tags
        if self.keys.contract_tag in tags and tags[self.keys.contract_tag] != digest(self.contract):
            raise stop("The contract changed during the run. Start a new one.")
        key = tags.get(self.keys.pin_tag) or self._last_pin(before=record.start_time or time.time())
        try:
            if key and (pin := self.store.pins.get(key)):
                plan = Plan(self.contract.with_source(pin.source), key, self.store)
                _ = plan.inputs
                return plan
        except MissingInputError:
            pass
        raise missing([self.keys.source])

    def plan_with_splits(self) -> Plan:
        if unread := [key for name, key in self.keys.splits.items() if self.plan.split_outcome(name) is None]:
            raise missing(unread)
        return self.plan

    def fault_of(self, error: Exception) -> Fault:
        """Return the fault to store for an error. Only the run's log gets the traceback of a crash."""
        if isinstance(error, AuditError):
            self.context.log.error(str(error))
            return Fault.of(error)
        self.context.log.error("".join(traceback.format_exception(error)))
        problem = storage_problem(error)
        return Fault.of(AuditError(problem) if problem else error)

    def _last_pin(self, before: float) -> str | None:
        key = self.store.history(self.contract.name).last_pin(before)
        if not (key and (pin := self.store.pins.get(key))):
            return None
        if pin_inputs(self.contract.with_source(pin.source), self.store, self.fault_of) != pin:
            raise stop(
                "The source has changed since it was last pinned, so the stored results are out of date. "
                "Choose Materialize all to audit it as it is now."
            )
        self.use_pin(key, pin)
        return key
