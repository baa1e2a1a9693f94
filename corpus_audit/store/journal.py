"""A file of records that only grows."""

import os
import threading
from pathlib import Path

from corpus_audit.store.records import Record


class Journal[R: Record]:
    """One JSON record on each line. Each line is parsed once: a later query reads only what has been added since."""

    def __init__(self, path: Path, kind: type[R]) -> None:
        self.path, self.kind = path, kind
        self._records: list[R] = []
        self._bytes_read = 0
        self._reading = threading.Lock()

    def read(self) -> list[R]:
        """Return the records, oldest first. What follows the last line end was cut off by a crash, and is left out."""
        with self._reading:
            if self.path.exists():
                with self.path.open("rb") as file:
                    file.seek(self._bytes_read)
                    *lines, _unfinished = file.read().split(b"\n")
                self._records += [self.kind.model_validate_json(line) for line in lines]
                self._bytes_read += sum(len(line) + 1 for line in lines)
            return list(self._records)

    def append(self, record: R) -> R:
        """Add a record in place of any unfinished line, and return it. The caller holds the data set's lock."""
        self.read()
        with self.path.open("ab") as file:
            file.truncate(self._bytes_read)
            file.write(record.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        return record
