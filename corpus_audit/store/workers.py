"""Which runs are at work on the store. A process holds a lock while it lives, so a killed one is seen at once."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout


@dataclass(frozen=True)
class Workers:
    root: Path

    def gate(self) -> FileLock:
        """Return the lock that keeps any worker from starting while it is held."""
        self.root.mkdir(exist_ok=True)
        return FileLock(self.root / "gate")

    @contextmanager
    def working(self, run: str, task: str = "") -> Iterator[None]:
        mark = self.root / f"{run}.{task or uuid.uuid4().hex}.working"
        lock = FileLock(mark.with_suffix(".lock"), thread_local=False)
        with self.gate():
            lock.acquire()
            mark.touch()
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)
            lock.release()
            mark.with_suffix(".lock").unlink(missing_ok=True)

    def any_alive(self) -> bool:
        return any(map(_is_held, self.root.glob("*.working")))

    def killed(self, run: str) -> list[str]:
        """Return the tasks of this run whose process died."""
        marks = self.root.glob(f"{run}.*.working")
        return [mark.name.split(".")[1] for mark in marks if not _is_held(mark) and mark.exists()]

    def forget(self, run: str) -> None:
        for path in self.root.glob(f"{run}.*"):
            path.unlink(missing_ok=True)


def _is_held(mark: Path) -> bool:
    try:
        with FileLock(mark.with_suffix(".lock"), timeout=0):
            return False
    except Timeout:
        return True
