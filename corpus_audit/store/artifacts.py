"""Folders that appear whole or not at all."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.store.records import Fault, Record

_ABANDONED_AFTER_S = 24 * 3600
_SCRATCH_NAME = re.compile(r"tmp[a-z0-9_]{8}")
_KEYED_NAME = re.compile(r"[0-9a-f]{32}(\.[a-z.]+)?")


def keyed_entries(folder: Path) -> list[Path]:
    """Return what a folder holds under the store's own keys. Only these may be deleted: the rest is someone's."""
    return sorted(path for path in folder.glob("*") if _KEYED_NAME.fullmatch(path.name))


@dataclass(frozen=True)
class Scratch:
    """Where things are built before they are moved into place. It is on the store's file system."""

    root: Path

    @contextmanager
    def folder(self) -> Iterator[Path]:
        self.root.mkdir(parents=True, exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=self.root))
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def building(self, target: Path) -> Iterator[Path]:
        """Yield a folder that becomes `target`. If another run got there first, its equal copy stays."""
        with self.folder() as path:
            yield path
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                path.rename(target)
            except OSError:
                if not target.is_dir():
                    raise

    def write(self, target: Path, text: str) -> None:
        with self.folder() as folder:
            (folder / "file").write_text(text, encoding="utf-8")
            target.parent.mkdir(parents=True, exist_ok=True)
            (folder / "file").replace(target)

    def sweep(self) -> None:
        """Delete what killed runs left behind."""
        for path in self.root.glob("*"):
            with suppress(FileNotFoundError):
                if _SCRATCH_NAME.fullmatch(path.name) and time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S:
                    shutil.rmtree(path, ignore_errors=True)


@dataclass(frozen=True)
class ArtifactStore[R: Record]:
    """Records of one kind by key, each in a folder with its files."""

    root: Path
    kind: type[R]
    scratch: Scratch

    def folder(self, key: str) -> Path:
        return self.root / key

    def has(self, key: str) -> bool:
        return self.folder(key).exists()

    def get(self, key: str) -> R | None:
        try:
            return self.kind.model_validate_json((self.folder(key) / "record.json").read_bytes())
        except FileNotFoundError:
            return None

    def outcome(self, key: str) -> R | Fault | None:
        """Return the record, else the fault of the last attempt at it. A fault is never reused as an answer."""
        if record := self.get(key):
            return record
        path = self._fault_path(key)
        return Fault.model_validate_json(path.read_bytes()) if path.exists() else None

    @contextmanager
    def building(self, key: str) -> Iterator[Path]:
        """Yield a folder for a record's files. Call `seal` on it last."""
        with self.scratch.building(self.folder(key)) as folder:
            yield folder

    def seal(self, folder: Path, record: R) -> R:
        (folder / "record.json").write_text(record.model_dump_json(exclude_unset=True), encoding="utf-8")
        return record

    def put(self, key: str, record: R) -> R:
        with self.building(key) as folder:
            return self.seal(folder, record)

    def put_fault(self, key: str, fault: Fault) -> Fault:
        self.scratch.write(self._fault_path(key), fault.model_dump_json())
        return fault

    def _fault_path(self, key: str) -> Path:
        return self.root / f"{key}.fault.json"
