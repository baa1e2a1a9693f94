"""Delete old audits, and then whatever no audit needs."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from corpus_audit.checks.batches.ledgers import ledger
from corpus_audit.errors import AuditError
from corpus_audit.sources.hashing import stamp
from corpus_audit.store.artifacts import keyed_entries
from corpus_audit.store.history import History
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.outbox import Outbox
from corpus_audit.store.records import PinnedFile

_RECENT_S = 24 * 3600


class Pruned(NamedTuple):
    """How many audits were deleted, and how many bytes in all."""

    audits: int
    size: int


def prune(store: Store, keep: int, only: History | None = None, dry_run: bool = False) -> Pruned:
    """Keep the last `keep` readable deliveries of each data set, or prune only one. Logs are never cut."""
    with store.workers.gate():
        if store.workers.any_alive():
            raise AuditError("An audit is running on this store. Prune when it has ended.")
        histories = store.histories()
        logged = {entry.audit for history in histories for entry in history.deliveries()}
        audits = {
            path.name for path in keyed_entries(store.audits.root) if path.name not in logged and _is_recent(path)
        }
        for history in histories:
            is_pruned = not only or history.folder == only.folder
            audits |= _needed(history, keep) if is_pruned else {entry.audit for entry in history.deliveries()}
            if not dry_run:
                _write_ledgers(store, history)
        doomed = list(_unneeded(store, audits, histories))
        size = sum(file.stat().st_size for path in doomed for file in (path, *path.rglob("*")) if file.is_file())
        for path in [] if dry_run else doomed:
            # Moved first, so that no record is ever seen without its files.
            with store.scratch.folder() as folder:
                shutil.move(path, folder)
        return Pruned(sum(path.parent == store.audits.root for path in doomed), size)


def _needed(history: History, keep: int) -> set[str]:
    """Return the audits of a data set that are to be kept."""
    log, standings = history.deliveries(), history.statuses()
    readable = [standing for standing in standings if standing.entry.rows is not None]
    latest = history.before(None)
    entries = [*log[-1:], latest, latest and history.before(latest.revision), *(s.entry for s in readable[-keep:])]
    entries += [standing.entry for standing in readable if standing.accepted is False][-1:]
    # `size` holds a delivery against the last accepted one, and that one against the one before.
    entries += [standing.entry for standing in readable if standing.accepted and not standing.entry.is_batch][-2:]
    unsent = [each.notice.workbook for each in Outbox(history).dispatches() if each.state() == "waiting"]
    return {entry.audit for entry in entries if entry} | set(filter(None, unsent))


def _write_ledgers(store: Store, history: History) -> None:
    """Write the ledger of each batch, also of a rejected one, which the owner may yet accept."""
    if any(entry.is_batch for entry in history.deliveries()):
        for entry, _ in history.statuses():
            if entry.rows is not None:
                ledger(store, entry.audit)


def _unneeded(store: Store, audits: set[str], histories: list[History]) -> Iterator[Path]:
    """Yield what no kept audit needs. Audits go first, so that a killed prune leaves none without its rows."""
    manifests = list(filter(None, map(store.audits.get, audits)))
    last_pins = {pin for history in histories if (pin := history.last_pin(time.time()))}
    # A batch's pin has the hashes of its files, by which it is known when it comes again.
    batch_pins = {entry.pin for history in histories for entry in history.deliveries() if entry.is_batch}
    audited_pins = last_pins | {manifest.pin for manifest in manifests}
    pins = audited_pins | batch_pins
    splits = {key for manifest in manifests for key in manifest.splits.values()}
    results = {key for manifest in manifests for key in manifest.keys}
    for kind, needed in ((store.audits, audits), (store.results, results), (store.splits, splits), (store.pins, pins)):
        yield from (path for path in keyed_entries(kind.root) if path.name not in needed)
    yield from _unneeded_predictions(store, audited_pins)
    snapshots = [s for pin in filter(None, map(store.pins.get, last_pins)) for s in pin.snapshots.values()]
    in_use = {
        folder for snapshot in snapshots for file in snapshot.files.values() for folder in Path(file.path).parents
    }
    yield from (path for path in keyed_entries(store.unpacked) if path not in in_use and not _is_recent(path))
    hashed = {path: PinnedFile.model_validate_json(path.read_bytes()) for path in keyed_entries(store.hashes)}
    yield from (path for path, file in hashed.items() if stamp(Path(file.path)) != file.stamp)


def _unneeded_predictions(store: Store, pins: set[str]) -> list[Path]:
    """Return the folders of predictions and embeddings of each model that none of these pins names."""
    models = [
        model for pin in filter(None, map(store.pins.get, pins)) for model in (*pin.models.values(), pin.embeddings)
    ]
    needed = {digest(model.commit) for model in models if model}
    return [path for path in keyed_entries(store.predictions) if path.name not in needed]


def _is_recent(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < _RECENT_S
