"""A stored audit, opened for its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.engine.context import CheckContext, open_stored
from corpus_audit.engine.finding_columns import FINDINGS_FILE
from corpus_audit.engine.locating import located_findings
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
        if self.context.has_table("all_findings") or not limit:
            return self.context.shared_table("all_findings", located_findings(self.context, self.files))
        return f"({located_findings(self.context, self.files, limit)})"


@contextmanager
def open_audit(store: Store, manifest: Manifest) -> Iterator[OpenAudit]:
    files = [(name, store.results.folder(key) / FINDINGS_FILE) for name, _, key in manifest.results]
    with open_stored(store, manifest) as context:
        yield OpenAudit(context, files, [(name, split) for name, split, _ in manifest.results])
