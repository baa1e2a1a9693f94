"""The delivery that stands for a data set: the one that an audit reads when none is named."""

from pathlib import Path

from corpus_audit.contract.schema import Contract
from corpus_audit.sources.hashing import as_pinned
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery


def standing_source(contract: Contract, store: Store) -> str:
    """Return the source to audit. With an inbox it is the latest delivery, or `source` if that has changed since."""
    history = store.history(contract.name)
    latest = history.latest()
    if not (latest and contract.watch and contract.watch.inbox):
        return contract.source
    of_source = [entry for entry in history.deliveries() if entry.source == contract.source]
    if of_source and _has_new_content(store, of_source[-1]):
        return contract.source
    return latest.source


def _has_new_content(store: Store, entry: Delivery) -> bool:
    """Return whether a local delivery's files are known to hold something else than when it was audited."""
    pin, source = store.pins.get(entry.pin), Path(entry.source)
    if not (pin and source.exists() and (snapshot := pin.snapshots.get(pin.source))):
        return False
    in_place = {name: file for name, file in snapshot.files.items() if Path(file.path).is_relative_to(source)}
    return not all(as_pinned(file, name) for name, file in in_place.items())
