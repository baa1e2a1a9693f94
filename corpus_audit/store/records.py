"""Stored pins, splits and audits. A change to these shapes is a change of the store's format."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.taxonomy import Taxonomy
from corpus_audit.errors import AuditError, UnreadableError

Status = Literal["pass", "warn", "fail", "skipped", "error"]
Verdict = Literal["pass", "warn", "fail", "unreadable", "error"]
IF_GIVEN: Any = Field(None, exclude_if=lambda value: value is None)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Fault(Record):
    """Why a step gave no answer. `unreadable` is the delivery's doing; `error` is for the owner alone."""

    kind: Literal["unreadable", "error"]
    message: str
    for_vendor: str | None = IF_GIVEN
    """The message without its advice to the owner, where it has any."""
    missing_columns: list[str] | None = IF_GIVEN
    """The contract's columns that a file lacks, where that is the fault."""
    private: bool | None = IF_GIVEN
    """Its step read something private, which the message may quote."""

    @classmethod
    def of(cls, error: Exception) -> Fault:
        if isinstance(error, UnreadableError):
            for_vendor = error.for_vendor if error.advice else None
            return cls(
                kind="unreadable", message=str(error), for_vendor=for_vendor, missing_columns=error.missing_columns
            )
        if isinstance(error, AuditError):
            return cls(kind="error", message=str(error))
        remedy = "The run's log in `corpus-audit ui` has the details. Nothing was kept, so a new run tries again."
        return cls(kind="error", message=f"{type(error).__name__}: {str(error)[:1000]}. {remedy}")


class CardConfig(Record):
    folder: str = ""
    patterns: dict[str, list[str]] = {}
    sizes: dict[str, int | None] = {}
    class_names: dict[str, list[str]] = {}
    # Left out when empty, so that a card without any keeps the revision that it has in older stores.
    options: dict[str, str | list[str]] = Field(default={}, exclude_if=lambda value: not value)
    """The card's settings for reading its files, under the contract's keys."""


class Card(Record):
    """What a data set card declares."""

    licences: list[str] = []
    configs: dict[str, CardConfig] = {}
    default: str | None = None
    problem: str | None = None

    def config(self, name: str | None) -> CardConfig:
        return self.configs.get(name or self.default or "") or CardConfig()


class PinnedFile(Record):
    path: str
    sha256: str
    size: int
    stamp: str
    """What `stat` said when the file was hashed."""


class SourceSnapshot(Record):
    """One source at one moment: the names of all its files, and the hashes of those that are read."""

    revision: str
    names: list[str]
    top: str = ""
    """The folder that wraps everything in a zip. Names leave it out."""
    files: dict[str, PinnedFile]
    card: Card | None = None


class Attached(Record):
    """The files of a submission or a table, by name."""

    files: list[tuple[str, PinnedFile]] = []
    fault: Fault | None = None

    def hashes(self) -> object:
        return self.fault or [(name, file.sha256) for name, file in self.files]


class Model(Record):
    """A pretrained classifier."""

    name: str
    commit: str | None = None
    """For a local folder, a hash of its files."""
    stamp: str = ""
    """Of a local folder."""
    labels: list[str] = []
    fault: Fault | None = None


class AcceptedBatch(Record):
    name: str
    audit: str


class Waiver(Record):
    """The owner's excuse for one finding."""

    finding: str
    reason: str = ""
    date: str = ""

    @property
    def check(self) -> str:
        return self.finding.rpartition("-")[0]


class InputSnapshot(Record):
    """All that a run reads from outside the contract, fixed as it starts."""

    source: str
    revision: str | None = None
    """A commit or a hash of the files. With a fault, what still tells this delivery from another, if anything does."""
    snapshots: dict[str, SourceSnapshot] = {}
    batches: list[AcceptedBatch] = []
    """The earlier accepted ones."""
    last_accepted: dict[str, int] = {}
    """The rows of each split of the last accepted delivery, where deliveries replace each other."""
    shapes: dict[str, Shape] = {}
    """The shape of each column of text that is not plain, decided once for all splits."""
    waivers: list[Waiver] = []
    submissions: dict[str, Attached] = {}
    tables: dict[str, Attached] = {}
    benchmarks: dict[str, Attached] = {}
    glossary: Attached | None = None
    review: Attached | None = None
    """The reviewers' sheets."""
    models: dict[str, Model] = {}
    embeddings: Model | None = None
    taxonomy: Taxonomy | None = None
    """The user's own."""
    spbleu: str = ""
    """The hash of a local SentencePiece model."""
    fault: Fault | None = None


class FileRecord(Record):
    name: str
    sheet: str | None = None
    unit: str
    """What its rows are numbered by: line, row or record."""
    columns: list[str]
    records: int
    """Rows read, before `unnest` and `where`."""
    rejected: int
    rows: int
    blind: bool
    is_owners: bool = False
    """It comes from a source of its own, and not with the delivery."""


class SplitRecord(Record):
    rows: int
    rejected: int
    blind: bool
    has_unlabelled: bool
    """Some class id is -1."""
    columns: list[str]
    stored_as: dict[str, str]
    """The stored name of each column that the contract names and a file has."""
    shapes: dict[str, Shape]
    typed: list[str] | None = None
    """The typed columns that are stored beside the cells. None if the rows have not been parsed into types."""
    files: list[FileRecord]
    preview: list[dict[str, str | None]]


class Manifest(Record):
    """The keys of everything that one audit rests on."""

    contract: Contract
    pin: str
    splits: dict[str, str]
    results: list[tuple[str, str | None, str]]
    """The name, split and key of each result that has findings."""
    keys: list[str]
    """Those of all its results."""
