"""The bodies of an audit's steps. Dagster's assets call them one by one, and so can a test."""

from collections.abc import Callable, Mapping

from corpus_audit.contract.locations import short_name
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.waivers import read_waivers
from corpus_audit.readers.shapes import decide_shapes
from corpus_audit.readers.splits import read_split
from corpus_audit.sources.pinning import pin_sources
from corpus_audit.store.home import Store
from corpus_audit.store.records import Fault, InputSnapshot, SplitRecord

OnError = Callable[[Exception], Fault]
"""Turns a step's exception into the fault that is stored. It may also log it."""


def pin_inputs(
    contract: Contract, store: Store, on_error: OnError, commits: Mapping[str, str] | None = None
) -> InputSnapshot:
    """Fix all that the audit will read. `commits` gives those of Hub sources. A failure is a fault in the snapshot."""
    commits = commits or {}
    try:
        pin = pin_sources(contract, store, commits)
        if pin.fault:
            return pin
        decided = {
            "shapes": decide_shapes(contract, pin, store),
            "waivers": read_waivers(contract, store),
            "last_accepted": _last_accepted(contract, store, pin.revision),
        }
        return pin.model_copy(update=decided)
    except Exception as error:
        return InputSnapshot(source=contract.source, revision=commits.get(contract.source), fault=on_error(error))


def store_split(plan: Plan, split: str, on_error: OnError) -> SplitRecord | Fault:
    """Read a split into the store, unless it is there. A failure is stored as a fault, for the later steps."""
    if plan.pin.fault:
        return plan.pin.fault
    inputs = plan.inputs[split]
    try:
        return read_split(inputs, plan.store)
    except Exception as error:
        return plan.store.splits.put_fault(inputs.key, on_error(error))


def _last_accepted(contract: Contract, store: Store, revision: str | None) -> dict[str, int]:
    """The rows of each split of the accepted delivery that this one would replace."""
    if contract.deliveries != "replace":
        return {}
    history = store.history(contract.name)
    earlier = history.statuses(before=history.first_of(short_name(contract.source), revision, batches=False))
    accepted = [status.entry.audit for status in earlier if status.accepted]
    if not (accepted and (manifest := store.audits.get(accepted[-1]))):
        return {}
    records = {name: store.splits.get(key) for name, key in manifest.splits.items()}
    return {
        name: sum(file.rows for file in record.files if not file.is_owners)
        for name, record in records.items()
        if record
    }
