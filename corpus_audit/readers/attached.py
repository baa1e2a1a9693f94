"""Read the owner's files that a contract names beside its splits: submissions and tables."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet as pq

from corpus_audit.contract.parts import Files, Part
from corpus_audit.errors import AuditError, UnreadableError, counted
from corpus_audit.readers.splits import SplitInputs, read_split
from corpus_audit.readers.writing import REJECTS
from corpus_audit.store.home import Store
from corpus_audit.store.records import Attached, SplitRecord


def read_attached(
    title: str, files: Files, pinned: Attached, mapped: Sequence[str], store: Store
) -> tuple[SplitRecord, Path]:
    """Whole or not at all. A fault here is never the delivery's."""
    if pinned.fault:
        raise AuditError(f"{title}: {pinned.fault.message}")
    part = Part.model_construct(**{name: getattr(files, name) for name in Files.model_fields})
    inputs = SplitInputs(title, [(part, pinned.files)], mapped)
    try:
        record, folder = read_split(inputs, store), store.splits.folder(inputs.key)
    except UnreadableError as error:
        raise AuditError(f"{title}: {error}") from None
    if record.rejected:
        first = pq.ParquetFile(min(folder.glob(f"{REJECTS}-*"))).read().slice(0, 1).to_pylist()[0]
        raise AuditError(
            f"{title}: {counted(record.rejected, 'line')} could not be read. The first is {first['file']}, "
            f"{first['unit']} {first['line']}: {first['reason']}. Mend the file."
        )
    return record, folder
