"""When a rejection may be the contract's mistake. The owner then hears of it first, and the vendor does not."""

from corpus_audit.engine.audit import read_audit
from corpus_audit.errors import listed
from corpus_audit.store.history import ACCEPTING, History
from corpus_audit.store.home import Store
from corpus_audit.store.log_records import Delivery
from corpus_audit.store.records import Manifest, SplitRecord


def doubt_about(store: Store, history: History, entry: Delivery) -> str | None:
    """Return why this audit's rejection may be the contract's fault, or None if nothing suggests it."""
    manifest = store.audits.get(entry.audit)
    if entry.verdict in (*ACCEPTING, "error") or not manifest:
        return None
    earlier = [other for other in history.deliveries() if other.sequence < entry.sequence]
    if unknown := _columns_never_seen(store, entry, manifest, earlier):
        return f"No delivery has ever had the column {listed(unknown)}, which the contract names."
    if entry.verdict == "unreadable" and _was_read_before(store, entry, manifest, earlier):
        return "This delivery could be read before the contract was changed."
    return None


def _columns_never_seen(store: Store, entry: Delivery, manifest: Manifest, earlier: list[Delivery]) -> list[str]:
    contract = manifest.contract
    wanted = [column for fault in read_audit(store, entry.audit).problems for column in fault.missing_columns or []]
    # Blind splits lack their answers by right, and a file with no rows may have no header.
    if entry.rows and not all(split.blind or not split.rows for split in _splits(store, manifest)):
        wanted += [column for columns in contract.columns.by_role().values() for column in columns]
        if contract.spans and contract.spans.column:
            wanted.append(contract.spans.column)
    unseen = set(wanted)
    for logged in [entry, *reversed(earlier)]:
        if unseen and (its_manifest := store.audits.get(logged.audit)):
            for split in _splits(store, its_manifest):
                unseen -= {*split.columns, *split.stored_as}
    return sorted(unseen)


def _was_read_before(store: Store, entry: Delivery, manifest: Manifest, earlier: list[Delivery]) -> bool:
    """Return whether the same source was read in full, with the same content or under other `splits`."""
    read = [other for other in earlier if other.source == entry.source and other.rows is not None]
    if not read:
        return False
    then = store.audits.get(read[-1].audit)
    return read[-1].revision == entry.revision or bool(then and then.contract.splits != manifest.contract.splits)


def _splits(store: Store, manifest: Manifest) -> list[SplitRecord]:
    return [record for key in manifest.splits.values() if (record := store.splits.get(key))]
