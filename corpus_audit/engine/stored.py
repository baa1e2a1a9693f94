"""A stored audit, opened for its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.engine.context import CheckContext, open_stored
from corpus_audit.engine.findings import FINDINGS_FILE, located
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest


@dataclass(frozen=True)
class OpenAudit:
    context: CheckContext
    files: list[tuple[str, Path]]
    """The file of findings of each result that has any, with the name of its check."""
    results: list[tuple[str, str | None]]
    """The check and split of each file."""

    def findings(self, limit: int | None = None) -> str:
        """A table of all findings, waived ones too, or of at least the first of each result."""
        if self.context.has("all_findings") or not limit:
            return self.context.shared("all_findings", located(self.context, self.files))
        return f"({located(self.context, self.files, limit)})"


@contextmanager
def open_audit(store: Store, manifest: Manifest) -> Iterator[OpenAudit]:
    files = [(name, store.results.folder(key) / FINDINGS_FILE) for name, _, key in manifest.results]
    with open_stored(store, manifest) as context:
        yield OpenAudit(context, files, [(name, split) for name, split, _ in manifest.results])
