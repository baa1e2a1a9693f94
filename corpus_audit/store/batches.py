"""Which earlier batches a batch is held against."""

from corpus_audit.contract.locations import short_name
from corpus_audit.contract.schema import Contract
from corpus_audit.store.history import ACCEPTING, DeliveryStatus, contract_digest
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.records import AcceptedBatch, SourceSnapshot


def accepted_before(
    contract: Contract, store: Store, revision: str | None, snapshot: SourceSnapshot | None
) -> list[AcceptedBatch]:
    """Return the accepted batches that came before the one in `contract.source`, whose files are `snapshot`.

    An accepted batch that comes again under its name with the same data files, as when a card is added, keeps its
    place in the order. It is not held against itself, nor against the batches that came after it.
    """
    if contract.deliveries != "batches":
        return []
    history, name = store.history(contract.name), short_name(contract.source)
    audits: dict[int, list[Delivery]] = {}
    for entry in history.deliveries():
        audits.setdefault(entry.first, []).append(entry)
    batches = []
    for status in history.batches_before(name, revision):
        if accepted := _accepted_audit(contract, store, status, audits[status.entry.first]):
            if accepted.name == name and snapshot and _has_same_data(store, accepted, snapshot):
                break
            batches.append(AcceptedBatch(name=accepted.name, audit=accepted.audit))
    return batches


def _accepted_audit(
    contract: Contract, store: Store, status: DeliveryStatus, audits: list[Delivery]
) -> Delivery | None:
    """Return the audit that stands for a batch, or None if the batch is not accepted.

    An audit under today's contract goes before a later one under another, so a typo that was undone changes nothing.
    """
    standing = status.entry
    if len(audits) > 1:
        for entry in audits:
            manifest = store.audits.get(entry.audit)
            has_verdict = entry.rows is not None and entry.verdict != "error"
            if has_verdict and manifest and contract_digest(manifest.contract) == contract_digest(contract):
                standing = entry
    is_accepted = status.decision.accepted if status.decision else standing.verdict in ACCEPTING
    return standing if is_accepted else None


def _has_same_data(store: Store, entry: Delivery, now: SourceSnapshot) -> bool:
    """Return whether a logged delivery had these data files. One that it had but did not read counts as the same."""
    pin = store.pins.get(entry.pin)
    if not pin or not (then := pin.snapshots.get(pin.source)):
        return False
    read_by_both = now.files.keys() & then.files.keys()
    is_unchanged = all(now.files[name].sha256 == then.files[name].sha256 for name in read_by_both)
    return bool(read_by_both) and is_unchanged and now.files.keys() <= set(then.names)
