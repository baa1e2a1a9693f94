"""A file of records that only grows."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from corpus_audit.store.artifacts import R


@dataclass(frozen=True)
class Journal(Generic[R]):
    path: Path
    kind: type[R]

    def read(self) -> list[R]:
        return [self.kind.model_validate_json(line) for line in self._lines()]

    def append(self, record: R) -> R:
        """The caller holds the data set's lock."""
        whole = sum(len(line) + 1 for line in self._lines())
        with self.path.open("ab") as file:
            file.truncate(whole)
            file.write(record.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        return record

    def _lines(self) -> list[bytes]:
        """The finished lines. What follows the last line end was cut off by a crash."""
        return self.path.read_bytes().split(b"\n")[:-1] if self.path.exists() else []
