"""The folder that gets the copy. It appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus_audit.contract.locations import hub_repo
from corpus_audit.errors import AuditError
from corpus_audit.store.artifacts import Scratch


def refuse_folder(out: Path, source: str) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise AuditError(f"{out} is not an empty folder, and nothing is written over. Choose a new one with --out.")
    if not hub_repo(source) and out.is_relative_to(source):
        raise AuditError(
            f"{out} is inside the delivery, which is never changed. Choose a folder outside it with --out."
        )
    if _incomplete(out).exists():
        raise AuditError(f"{_incomplete(out)} may be a part of a copy from a `fix` that was killed. Delete it first.")


@contextmanager
def building(out: Path, scratch: Scratch) -> Iterator[Path]:
    """A folder that becomes `out`. It is built in the store, which clears away what a killed process leaves."""
    incomplete = _incomplete(out)
    with scratch.folder() as folder:
        copy = folder / "copy"
        copy.mkdir()
        yield copy
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            # To another file system the move is a copy, and meanwhile the folder's name says so.
            shutil.move(copy, incomplete)
            if out.exists():
                out.rmdir()
            incomplete.rename(out)
        except OSError as error:
            raise AuditError(f"The copy cannot be written to {out}: {error}. Choose another folder.") from None
        finally:
            shutil.rmtree(incomplete, ignore_errors=True)


def _incomplete(out: Path) -> Path:
    return out.with_name(f"{out.name}.incomplete")
