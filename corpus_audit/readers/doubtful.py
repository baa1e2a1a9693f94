"""Copies of the stored rows whose spans may miss their text. They spare `span_offsets` a scan of the whole split."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.readers.naming import TYPED
from corpus_audit.readers.writing import ROWS_PER_GROUP, row_files, write_rows

SPANS_HOLD = f"{TYPED}spans_hold"
_MOST_DOUBTFUL = 0.1


def write_doubtful_rows(rows: pa.Table, rows_file: Path) -> None:
    """Copy the doubtful rows of a large file, if they are few."""
    if SPANS_HOLD in rows.column_names and len(rows) >= ROWS_PER_GROUP:
        doubtful = rows.filter(pc.invert(rows[SPANS_HOLD]))
        if len(doubtful) <= _MOST_DOUBTFUL * len(rows):
            write_rows(doubtful, _copy_of(rows_file))


def files_with_doubtful_rows(folder: Path) -> list[Path]:
    """For each file of rows, its copy if it has one, and else the file itself."""
    return [_copy_of(path) if _copy_of(path).exists() else path for path in row_files(folder)]


def _copy_of(rows_file: Path) -> Path:
    return rows_file.with_name(f"doubtful-{rows_file.name}")
