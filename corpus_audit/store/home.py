"""The store: one folder with all that audits leave behind."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from corpus_audit.contract.names import tagged_name
from corpus_audit.errors import AuditError, listed
from corpus_audit.store.artifacts import ArtifactStore, Scratch
from corpus_audit.store.history import CONTRACT_FILE, History
from corpus_audit.store.records import InputSnapshot, Manifest, SplitRecord
from corpus_audit.store.results import Result
from corpus_audit.store.workers import Workers

FORMAT = 1
FORMAT_FILE = "corpus-audit-format"
_IN_AN_EMPTY_FOLDER = (FORMAT_FILE, "lost+found", ".DS_Store", "Thumbs.db", "desktop.ini")
# As the system, SQLite and DuckDB word it.
_FULL = re.compile(r"No space left on device|Disk quota exceeded|File too large|database or disk is full")
_UNWRITABLE = re.compile(r"Read-only file system|readonly database|unable to open database file|disk I/O error")


def default_home() -> Path:
    return Path(os.environ.get("CORPUS_AUDIT_HOME") or user_data_path("corpus-audit")).expanduser().resolve()


class Store:
    """The store's folders. An empty or missing folder is made a store, and any other that is not one is refused."""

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
        self._histories: dict[str, History] = {}
        self._claim()

    def history(self, dataset: str) -> History:
        if dataset not in self._histories:
            self._histories[dataset] = History(self.home / "datasets" / tagged_name(dataset), self.scratch)
        return self._histories[dataset]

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
                self._create(marker)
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

    def _create(self, marker: Path) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        others = [path.name for path in self.home.iterdir() if not path.name.startswith(_IN_AN_EMPTY_FOLDER)]
        if marker.exists():
            return  # Another process has made the store meanwhile.
        if others:
            raise AuditError(
                f"{self.home} is neither empty nor a store: it holds {listed(sorted(others), 5)}. "
                "Set CORPUS_AUDIT_HOME to a new or empty folder."
            )
        # The store holds copies of the data, private test sets too. A mounted volume may refuse the change.
        with suppress(PermissionError):
            self.home.chmod(0o700)
        with tempfile.NamedTemporaryFile("w", dir=self.home, prefix=FORMAT_FILE, delete=False) as file:
            file.write(f"{FORMAT}\n")
        Path(file.name).replace(marker)


def storage_problem(error: BaseException | str) -> str | None:
    """Return a plain message if an error comes from a store that is full or cannot be written to."""
    home, said = default_home(), str(error)
    if _FULL.search(said):
        return f"There is no room left for the store at {home}. Free some space, or run `corpus-audit prune`."
    if _UNWRITABLE.search(said) or ("Permission denied" in said and str(home) in said):
        return (
            f"The store at {home} cannot be written to. Check its permissions and its free space, "
            "or set CORPUS_AUDIT_HOME to another folder."
        )
    return None
