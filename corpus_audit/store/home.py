"""The store: one folder with all that audits leave behind."""

import os
from pathlib import Path

from platformdirs import user_data_path

from corpus_audit.contract.names import tagged_name
from corpus_audit.errors import AuditError
from corpus_audit.store.artifacts import ArtifactStore, Scratch
from corpus_audit.store.history import CONTRACT_FILE, History
from corpus_audit.store.records import InputSnapshot, Manifest, Result, SplitRecord
from corpus_audit.store.workers import Workers

FORMAT = 1
FORMAT_FILE = "corpus-audit-format"


def default_home() -> Path:
    return Path(os.environ.get("CORPUS_AUDIT_HOME") or user_data_path("corpus-audit")).expanduser().resolve()


class Store:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self.scratch = Scratch(self.home / "scratch")
        self.pins = ArtifactStore(self.home / "pins", InputSnapshot, self.scratch)
        self.splits = ArtifactStore(self.home / "splits", SplitRecord, self.scratch)
        self.results = ArtifactStore(self.home / "results", Result, self.scratch)
        self.audits = ArtifactStore(self.home / "audits", Manifest, self.scratch)
        self.unpacked = self.home / "unpacked"
        self.hashes = self.home / "hashes"
        self.ledgers = self.home / "ledgers"
        self.predictions = self.home / "predictions"
        self.workers = Workers(self.home / "workers")
        self._claim()

    def history(self, dataset: str) -> History:
        return History(self.home / "datasets" / tagged_name(dataset), self.scratch)

    def histories(self) -> list[History]:
        return [History(folder, self.scratch) for folder in sorted((self.home / "datasets").glob("*/"))]

    def contract_files(self) -> list[Path]:
        return sorted((self.home / "datasets").glob(f"*/{CONTRACT_FILE}"))

    def _claim(self) -> None:
        # DuckDB and Dagster both read such a path as a glob. Dagster then misses its settings, and sends telemetry.
        if set("[*?") & set(str(self.home)):
            raise AuditError(f"The store's path, {self.home}, holds [, * or ?. Set CORPUS_AUDIT_HOME to one without.")
        marker = self.home / FORMAT_FILE
        try:
            if not marker.exists():
                # The store holds copies of the data, private test sets too.
                self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.scratch.write(marker, f"{FORMAT}\n")
            found = marker.read_text(encoding="utf-8").strip()
        except OSError as error:
            raise AuditError(
                f"The store at {self.home} cannot be used: {error.strerror}. "
                "Set CORPUS_AUDIT_HOME to a folder that you can write to."
            ) from None
        if found != str(FORMAT):
            raise AuditError(
                f"The store at {self.home} has format {found}, and this release reads format {FORMAT}. "
                "Upgrade corpus-audit, or set CORPUS_AUDIT_HOME to another folder."
            )
