"""Write rows to Parquet while the next ones are being read."""

from collections import deque
from collections.abc import Callable, Iterator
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
_SAMPLED_ROWS = 1000


class ParquetFolder:
    """Numbered files, so that a later one may have columns that an earlier one lacks."""

    def __init__(self, folder: Path, stem: str, write: Callable[[pa.Table, Path], None]) -> None:
        """`write` makes each file, on another thread."""
        self._folder, self._stem, self._write = folder, stem, write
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
        self._writing.append(self._pool.submit(self._write, rows, path))
        self._waiting, self._bytes, self._files = [], 0, self._files + 1

    def _wait(self, most: int) -> None:
        """Wait until no more than this many files are being written."""
        while len(self._writing) > most:
            self._writing.popleft().result()


def row_files(folder: Path) -> list[Path]:
    """A split's files of rows, in order."""
    return sorted(folder.glob(f"{ROWS}-*.parquet"))


def write_rows(rows: pa.Table, path: Path) -> None:
    leaves = dict(_leaves(rows[:_SAMPLED_ROWS]))
    # Row numbers, counts and offsets move in small steps, which are quick to write and take little room.
    numbers = [leaf for leaf, cells in leaves.items() if pa.types.is_signed_integer(cells.type)]
    pq.write_table(
        rows,
        path,
        # Even LZ4 adds a fifth to the time of reading a file.
        compression="none",
        use_dictionary=[leaf for leaf, cells in leaves.items() if leaf not in numbers and _repeats(cells)],
        column_encoding=dict.fromkeys(numbers, "DELTA_BINARY_PACKED"),
        write_statistics=["_row"],
        row_group_size=ROWS_PER_GROUP,
        write_batch_size=ROWS_PER_GROUP,
        store_schema=False,
    )


def _leaves(rows: pa.Table) -> Iterator[tuple[str, pa.Array]]:
    """Each plain column, and each member of a list of objects, with its path in a Parquet file."""
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        cells = column.combine_chunks()
        if pa.types.is_list(cells.type) and pa.types.is_struct(cells.type.value_type):
            for member, values in zip(cells.type.value_type.names, cells.flatten().flatten(), strict=True):
                yield f"{name}.list.element.{member}", values
        else:
            yield name, cells


def _repeats(cells: pa.Array) -> bool:
    """Whether a column has few values. It then takes little room, and DuckDB works on each value once."""
    return not pa.types.is_nested(cells.type) and len(cells.unique()) * 4 <= len(cells)
