"""Find the data set or the audit that an argument names."""

import re
from pathlib import Path

from corpus_audit import api
from corpus_audit.contract.loading import load_contract
from corpus_audit.contract.locations import absolute, short_name
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.validation import review
from corpus_audit.errors import ContractError, UnreadableError, listed
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery

_HASH = re.compile(r"[0-9a-f]{6,40}")


def resolve_without_choices(target: str, store: Store, source: str | None = None) -> Contract:
    """For a command that lacks the options with which a refused inference is settled. It points to `init`."""
    try:
        return api.resolve(target, store, source=source)
    except UnreadableError as error:
        if "--column" not in error.advice and "--config" not in error.advice:
            raise
        raise ContractError(
            f"{error} That is an option of `corpus-audit init`: give this command the contract that it writes."
        ) from None


def known_contract(store: Store, target: str | None) -> Contract | None:
    """By its file, its name or its source. With no target, that of the latest delivery."""
    if target and api.is_contract(target):
        return load_contract(Path(target).expanduser(), review)
    stored = _stored_contracts(store)
    if target:
        named = [contract for contract in stored if contract.name == target]
        stored = named or [contract for contract in stored if contract.source == absolute(target, Path.cwd())]
    times = {c.name: max((entry.time for entry in store.history(c.name).deliveries()), default=0) for c in stored}
    return max(stored, key=lambda contract: times[contract.name], default=None)


def needed_contract(store: Store, target: str | None) -> Contract:
    if contract := known_contract(store, target):
        return contract
    names = [contract.name for contract in _stored_contracts(store)]
    what = (
        f"'{target}' has not been audited. The data sets are: {listed(names)}" if target else "Nothing has been audited"
    )
    raise ContractError(f"{what}. Run `corpus-audit run TARGET` first.")


def needed_delivery(store: Store, target: str | None, name: str | None) -> tuple[Contract, Delivery]:
    if target and target.isdigit() and not name and not known_contract(store, target):
        target, name = None, target
    contract = needed_contract(store, target)
    log = store.history(contract.name).deliveries()
    if name:
        log = _named(log, name) or [entry for entry in log if entry.name == short_name(name)]
    if not log:
        raise ContractError(f"'{contract.name}' has no delivery {name or 'yet'}. `corpus-audit history` lists them.")
    return contract, log[-1]


def audit_key(store: Store, contract: Contract | None, name: str) -> str | None:
    """By the number of a delivery, or the start of its revision or of an audit's key."""
    found = [entry.audit for entry in _named(store.history(contract.name).deliveries() if contract else [], name)]
    if not found and _HASH.fullmatch(name):
        found = [path.name for path in store.audits.root.glob(f"{name}*")]
    return found[-1] if found else None


def _named(log: list[Delivery], name: str) -> list[Delivery]:
    numbered = [entry for entry in log if name == str(entry.sequence)]
    return numbered or [entry for entry in log if _HASH.fullmatch(name) and (entry.revision or "").startswith(name)]


def _stored_contracts(store: Store) -> list[Contract]:
    """Those that `run` stored, and for a data set that only sensors have audited, that of its last audit."""
    lasts = [log[-1] for history in store.histories() if (log := history.deliveries())]
    contracts = [manifest.contract for entry in lasts if (manifest := store.audits.get(entry.audit))]
    contracts += [Contract.model_validate_json(path.read_bytes()) for path in store.contract_files()]
    return list({contract.name: contract for contract in contracts}.values())
