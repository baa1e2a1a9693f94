"""The terms that a delivery is judged by: its contract, and the owner's waivers, review sheets and glossary.

When they change, the notices that a delivery has had may no longer be true.
"""

from collections.abc import Sequence

from corpus_audit.contract.parts import Files
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.waivers import read_waivers
from corpus_audit.errors import AuditError
from corpus_audit.sources.attached import pin_attached
from corpus_audit.store.history import contract_digest
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.records import Attached, Waiver


def terms_of_audit(store: Store, entry: Delivery) -> str | None:
    """Return a digest of the terms that an audit ran under, or None if it has been pruned."""
    manifest = store.audits.get(entry.audit)
    if not (manifest and (pin := store.pins.get(manifest.pin))):
        return None
    if pin.fault:  # Nothing else was pinned.
        return terms_today(manifest.contract, store)
    return _digest(manifest.contract, pin.review, pin.glossary, pin.waivers)


def terms_today(contract: Contract, store: Store) -> str:
    """Return a digest of the terms that an audit would run under now."""
    review = pin_attached(Files(files=contract.review.sheets)) if contract.review else None
    glossary = pin_attached(Files(files=[contract.glossary])) if contract.glossary else None
    try:
        return _digest(contract, review, glossary, read_waivers(contract, store))
    except AuditError as error:  # The audit that this brings about tells the owner.
        return digest(str(error))


def _digest(contract: Contract, review: Attached | None, glossary: Attached | None, waivers: Sequence[Waiver]) -> str:
    files = [attached.hashes() for attached in (review, glossary) if attached]
    return digest(contract_digest(contract), files, sorted(waiver.finding for waiver in waivers))
