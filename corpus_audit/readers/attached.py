"""Read the owner's files that a contract names beside its splits: submissions and tables."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet as pq

from corpus_audit.contract.parts import Files, Part
from corpus_audit.contract.scoring import Submission
from corpus_audit.errors import AuditError, UnreadableError, counted
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.splits import read_split
from corpus_audit.readers.writing import REJECTS
from corpus_audit.sources.listing import format_of
from corpus_audit.store.home import Store
from corpus_audit.store.records import Attached, SplitRecord


def read_attached(
    title: str, files: Files, pinned: Attached, mapped: Sequence[str], store: Store
) -> tuple[SplitRecord, Path]:
    """Return the files' record and folder. They are read whole or not at all, and no fault here is the delivery's."""
    if pinned.fault:
        raise AuditError(f"{title}: {pinned.fault.message}")
    part = Part.model_construct(**{name: getattr(files, name) for name in Files.model_fields})
    is_json = all(format_of(name) == "json" for name, _ in pinned.files)
    if isinstance(files, Submission) and is_json and not part.header:
        # SQuAD's predictions are one object, with each answer under its question's id.
        part = part.model_copy(update={"header": ["id", "prediction"]})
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
