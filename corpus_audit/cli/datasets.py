"""Find the data set or the audit that an argument names."""

import re
from pathlib import Path

from corpus_audit import api
from corpus_audit.checks.catalogue import review
from corpus_audit.contract.loading import load_contract
from corpus_audit.contract.locations import absolute
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import ContractError, listed
from corpus_audit.store.home import Store


def known_contract(store: Store, target: str | None) -> Contract | None:
    """By its file, its name or its source. With no target, that of the latest delivery."""
    if target and api.is_contract(target):
        return load_contract(Path(target).expanduser(), review)
    stored = [Contract.model_validate_json(path.read_bytes()) for path in store.contract_files()]
    if target:
        named = [contract for contract in stored if contract.name == target]
        stored = named or [contract for contract in stored if contract.source == absolute(target, Path.cwd())]
    times = {c.name: max((entry.time for entry in store.history(c.name).deliveries()), default=0) for c in stored}
    return max(stored, key=lambda contract: times[contract.name], default=None)


def needed_contract(store: Store, target: str | None) -> Contract:
    if contract := known_contract(store, target):
        return contract
    names = [Contract.model_validate_json(path.read_bytes()).name for path in store.contract_files()]
    what = (
        f"'{target}' has not been audited. The data sets are: {listed(names)}" if target else "Nothing has been audited"
    )
    raise ContractError(f"{what}. Run `corpus-audit run TARGET` first.")


def audit_key(store: Store, contract: Contract | None, name: str) -> str | None:
    """By the number of a delivery, or the start of its revision or of an audit's key."""
    log = store.history(contract.name).deliveries() if contract else []
    if numbered := [entry.audit for entry in log if name == str(entry.sequence)]:
        return numbered[0]
    if not re.fullmatch(r"[0-9a-f]{6,40}", name):
        return None
    found = [entry.audit for entry in log if (entry.revision or "").startswith(name)]
    found = found or [path.name for path in store.audits.root.glob(f"{name}*")]
    return found[-1] if found else None
