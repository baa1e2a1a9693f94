"""Run the audit of a contract."""

import json
from collections.abc import Sequence

from corpus_audit.api.result import AuditResult
from corpus_audit.contract.locations import short_name
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.audit import read_audit
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.validation import check_selection
from corpus_audit.errors import ContractError, UnreadableError
from corpus_audit.notifications.sending import notify_of
from corpus_audit.progress import progress
from corpus_audit.report.publishing import publish
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import AcceptedBatch, Fault, InputSnapshot


def run(contract: Contract, store: Store, only: str | Sequence[str] = (), notify: bool = False) -> AuditResult:
    """Audit a contract, and enter the result in the data set's history. With `notify`, send its notices too."""
    only = [name.strip() for name in (only.split(",") if isinstance(only, str) else only) if name.strip()]
    check_selection(contract, only)
    if only and notify:
        raise ContractError("--notify needs a whole audit, since only that can accept a delivery. Leave out --only.")
    history = store.history(contract.name)
    history.remember(contract)
    result = _materialized(contract, store, only)
    if notify:
        entry = next(entry for entry in reversed(history.deliveries()) if entry.audit == result.key)
        notify_of(contract, store, entry)
    return result


def run_unlogged(
    contract: Contract, store: Store, purpose: str, only: Sequence[str] = (), batches: list[AcceptedBatch] | None = None
) -> AuditResult:
    """Audit a contract under a name of its own, so that neither its history nor its assets in the UI change.

    The delivery is checked as a batch only if `batches` gives the earlier ones.
    """
    changed = {"name": f"{contract.name} ({purpose})"}
    if batches is None:
        changed["deliveries"] = "replace"
    return _materialized(contract.model_copy(update=changed), store, only, unlogged_batches=batches or [])


def _materialized(
    contract: Contract, store: Store, only: Sequence[str], unlogged_batches: list[AcceptedBatch] | None = None
) -> AuditResult:
    """Run the audit in Dagster. A list of `unlogged_batches`, even an empty one, keeps it out of the history."""
    progress.info("Starting")
    from corpus_audit.assets.keys import UNLOGGED_TAG
    from corpus_audit.assets.launching import materialize

    tags = {} if unlogged_batches is None else {UNLOGGED_TAG: json.dumps(list(map(dict, unlogged_batches)))}
    key = materialize(contract, store, only, tags)
    return AuditResult(key, contract, read_audit(store, key), store)


def unreadable_result(location: str, error: UnreadableError, store: Store) -> AuditResult:
    """Return the audit of a delivery for which no contract could be inferred. It has only the fault."""
    settings = {"name": short_name(location) or "data", "source": location, "splits": {"all": "**"}}
    contract = Contract.model_validate(settings | {"columns": {"text": "text"}})
    pin = InputSnapshot(source=location, fault=Fault.of(error))
    store.pins.put(pin_key := digest(pin), pin)
    key, report, _ = publish(Plan(contract, pin_key, store), [], logged=False)
    return AuditResult(key, contract, report, store)
