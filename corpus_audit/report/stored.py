"""A stored audit, opened for its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.checks.corpus import Corpus, open_corpus
from corpus_audit.checks.findings import FINDINGS_FILE, located
from corpus_audit.checks.roles import Split
from corpus_audit.errors import MissingInputError
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest


@dataclass(frozen=True)
class OpenAudit:
    corpus: Corpus
    files: list[tuple[str, Path]]
    """The file of findings of each result that has any, with the name of its check."""
    results: list[tuple[str, str | None]]
    """The check and split of each file."""

    def findings(self, limit: int | None = None) -> str:
        """A table of all findings, or of at least the first of each result. Call it only if there are files."""
        if self.corpus.has("all_findings") or not limit:
            return self.corpus.shared("all_findings", located(self.corpus, self.files))
        return f"({located(self.corpus, self.files, limit)})"


@contextmanager
def open_audit(store: Store, manifest: Manifest) -> Iterator[OpenAudit]:
    pin, records = store.pins.get(manifest.pin), {name: store.splits.get(key) for name, key in manifest.splits.items()}
    if not (pin and all(records.values())):
        raise MissingInputError("The rows of this audit are no longer in the store. Run the audit again.")
    splits = [
        Split(manifest.contract, name, record, store.splits.folder(manifest.splits[name]))
        for name, record in records.items()
        if record
    ]
    files = [(name, store.results.folder(key) / FINDINGS_FILE) for name, _, key in manifest.results]
    with open_corpus(manifest.contract, pin, splits, store) as corpus:
        yield OpenAudit(corpus, files, [(name, split) for name, split, _ in manifest.results])
