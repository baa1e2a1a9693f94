"""Hash a file, and notice when it is no longer the file that was hashed."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from corpus_audit.errors import AuditError, UnreadableError
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import PinnedFile

_WORTH_KEEPING, _COARSEST_TICK_S = 1 << 18, 2
_PIECE_BYTES = 1 << 20


def stamp(path: Path) -> str:
    """What changes when a file is written to, even if its modification time is put back."""
    try:
        status = path.stat()
    except OSError:
        return "gone"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def pin_file(path: Path, name: str, store: Store | None = None) -> PinnedFile:
    """With a store, a file that has not been written to since it was last hashed is not read again."""
    before, started = stamp(path), time.time()
    known = store and store.hashes / digest(ascii(path), before)
    if known and known.exists():
        return PinnedFile.model_validate_json(known.read_bytes())
    try:
        with path.open("rb") as file:
            pinned = PinnedFile(path=str(path), sha256=_sha256(file), size=file.tell(), stamp=before)
    except PermissionError:
        raise UnreadableError(f"{name} may not be read. Check its permissions.") from None
    confirm_unchanged(pinned, name)
    # A second write within one tick of the file system's clock would leave the stamp as it is.
    if store and known and pinned.size >= _WORTH_KEEPING and path.stat().st_ctime < started - _COARSEST_TICK_S:
        store.scratch.write(known, pinned.model_dump_json())
    return pinned


def _sha256(file: BinaryIO) -> str:
    """Reading a piece takes about as long as hashing it, so a second thread hashes while the next one is read."""
    hashed = hashlib.sha256(file.read(_PIECE_BYTES))
    with ThreadPoolExecutor(1) as pool:
        list(pool.map(hashed.update, iter(lambda: file.read(_PIECE_BYTES), b""), buffersize=4))
    return hashed.hexdigest()


def confirm_unchanged(pinned: PinnedFile, name: str) -> None:
    if stamp(Path(pinned.path)) != pinned.stamp:
        raise AuditError(f"{name} changed while it was being read. Audit it again once it has stopped changing.")


def as_pinned(pinned: PinnedFile, name: str) -> PinnedFile | None:
    """The file as it is now, if it still has the pinned content."""
    path = Path(pinned.path)
    if stamp(path) == pinned.stamp:
        return pinned
    now = pin_file(path, name) if path.is_file() else None
    return now if now and now.sha256 == pinned.sha256 else None
