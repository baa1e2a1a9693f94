"""Write rows to Parquet while the next ones are being read."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from types import TracebackType
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit.store.database import THREADS

ROWS, REJECTS = "rows", "rejects"
ROWS_PER_GROUP = 16_384
_BYTES_PER_FILE = 24 << 20


class ParquetFolder:
    """Numbered files, so that a later one may have columns that an earlier one lacks."""

    def __init__(self, folder: Path, stem: str, finish: Callable[[pa.Table], pa.Table] = lambda rows: rows) -> None:
        """`finish` adds the columns that can be computed on the thread that writes."""
        self._folder, self._stem, self._finish = folder, stem, finish
        self._pool = ThreadPoolExecutor(THREADS)
        self._writing: deque[Future[None]] = deque()
        self._waiting: list[pa.Table] = []
        self._bytes = self._files = 0

    def add(self, rows: pa.Table) -> None:
        self._waiting.append(rows)
        self._bytes += rows.nbytes
        if self._bytes >= _BYTES_PER_FILE:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._pool:
            if not error:
                self._flush()
                self._wait(0)

    def _flush(self) -> None:
        if not self._waiting:
            return
        rows = pa.concat_tables(self._waiting, promote_options="default")
        self._wait(THREADS - 1)
        path = self._folder / f"{self._stem}-{self._files:06}.parquet"
        self._writing.append(self._pool.submit(lambda: write_rows(self._finish(rows), path)))
        self._waiting, self._bytes, self._files = [], 0, self._files + 1

    def _wait(self, most: int) -> None:
        """Wait until no more than this many files are being written."""
        while len(self._writing) > most:
            self._writing.popleft().result()


def write_rows(rows: pa.Table, path: Path) -> None:
    pq.write_table(
        rows,
        path,
        # Even LZ4 adds a fifth to the time of reading a file.
        compression="none",
        use_dictionary=[name for name in rows.column_names if _repeats(rows[name])],
        write_statistics=["_row"],
        row_group_size=ROWS_PER_GROUP,
        store_schema=False,
    )


def _repeats(column: pa.ChunkedArray) -> bool:
    """Whether a column has few values. DuckDB then works on each value once, not on each row."""
    if pa.types.is_nested(column.type):
        return False
    sample = column[:1000]
    return len(sample.unique()) * 4 <= len(sample)
