"""Pin the owner's own files, which a contract names beside its source."""

import glob
import re
from pathlib import Path

from corpus_audit.contract.parts import PLACEHOLDER, Files
from corpus_audit.errors import AuditError
from corpus_audit.sources.hashing import pin_file
from corpus_audit.sources.listing import in_order, placeholder_values
from corpus_audit.store.records import Attached, Fault


def pin_attached(files: Files) -> Attached:
    """Return the files with their hashes. One that is missing is a fault of what reads it, and stops nothing else."""
    paths: list[Path] = []
    try:
        for pattern in files.patterns:
            names = [pattern] if Path(pattern).is_file() else _glob(pattern)
            if not (found := list(filter(Path.is_file, map(Path, in_order(names))))):
                raise AuditError(f"no file matches '{pattern}'. The path is relative to the contract.")
            paths += found[:1] if files.lines else [path for path in found if path not in paths]
        return Attached(files=[(path.name, pin_file(path, path.name)) for path in paths])
    except AuditError as error:
        return Attached(fault=Fault(kind="error", message=str(error)))


def _glob(pattern: str) -> list[str]:
    names = glob.glob(re.sub(f"(?:{PLACEHOLDER.pattern})+", "*", pattern), recursive=True)  # noqa: PTH207
    return [name for name in names if placeholder_values(pattern, name) or not PLACEHOLDER.search(pattern)]
