"""A stored audit, opened for its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.engine.context import CheckContext, open_stored
from corpus_audit.engine.finding_columns import FINDINGS_FILE
from corpus_audit.engine.locating import store_finding_ids, store_located_findings
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest


@dataclass(frozen=True)
class OpenAudit:
    context: CheckContext
    files: list[tuple[str, Path]]
    """The file of findings of each result that has any, with the name of its check."""
    results: list[tuple[str, str | None]]
    """The check and split of each file."""

    def finding_ids(self) -> str:
        """A table of every finding's id, with its check and split, and whether it is waived."""
        store_finding_ids(self.context, self.files, "finding_ids")
        return "finding_ids"

    def findings(self) -> str:
        """A table of all findings, waived ones too, with the places and texts of their rows."""
        store_located_findings(self.context, self.files, "all_findings")
        return "all_findings"


@contextmanager
def open_audit(store: Store, manifest: Manifest) -> Iterator[OpenAudit]:
    files = [(name, store.results.folder(key) / FINDINGS_FILE) for name, _, key in manifest.results]
    with open_stored(store, manifest) as context:
        yield OpenAudit(context, files, [(name, split) for name, split, _ in manifest.results])
