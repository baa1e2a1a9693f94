"""A stored audit, opened for its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus_audit.checks.corpus import Corpus, open_corpus
from corpus_audit.checks.findings import FINDINGS_FILE
from corpus_audit.checks.roles import Split
from corpus_audit.errors import MissingInputError
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest


@dataclass(frozen=True)
class OpenAudit:
    corpus: Corpus
    findings: dict[tuple[str, str | None], Path]
    """The file of findings of each check and split that has any."""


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
    files = {(name, split): store.results.folder(key) / FINDINGS_FILE for name, split, key in manifest.results}
    with open_corpus(manifest.contract, pin, splits, store) as corpus:
        yield OpenAudit(corpus, files)
