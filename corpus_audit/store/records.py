"""What the store holds. A change to these shapes is a change of the store's format."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from corpus_audit.contract.columns import Shape
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.sections import Severity
from corpus_audit.contract.taxonomy import Taxonomy
from corpus_audit.contract.watching import Audience
from corpus_audit.errors import AuditError, UnreadableError

Status = Literal["pass", "warn", "fail", "skipped", "error"]
Verdict = Literal["pass", "warn", "fail", "unreadable", "error"]
SystemKind = Literal["floor", "ceiling", "submission", "probe", "entry"]
_IF_GIVEN: Any = Field(None, exclude_if=lambda value: value is None)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Fault(Record):
    """Why a step gave no answer. `unreadable` is the delivery's doing; `error` is for the owner alone."""

    kind: Literal["unreadable", "error"]
    message: str
    for_vendor: str | None = _IF_GIVEN
    """The message without its advice to the owner, where it has any."""
    missing_columns: list[str] | None = _IF_GIVEN
    """The contract's columns that a file lacks, where that is the fault."""
    private: bool | None = _IF_GIVEN
    """Its step read something private, which the message may quote."""

    @classmethod
    def of(cls, error: Exception) -> "Fault":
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


class Figure(Record):
    name: str
    split: str | None = None
    slice: str | None = None
    value: int | float
    low: float | None = _IF_GIVEN
    high: float | None = _IF_GIVEN
    """The 95% interval."""
    signature: str | None = _IF_GIVEN
    """How a score was made."""
    of: SystemKind | None = _IF_GIVEN
    """Whose score it is."""
    by: dict[str, str] | None = _IF_GIVEN
    """The system and dialect that a slice of the ratings stands for."""

    @property
    def system(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def metric(self) -> str:
        return self.name.rpartition(".")[2]


class Absent(Record):
    """A figure that has no value on this data."""

    name: str
    split: str | None = None
    slice: str | None = None
    reason: str


class ClaimResult(Record):
    says: str
    where: str
    item: str | None
    published: str
    measured: str | None
    outcome: Literal["holds", "rounding", "differs"]
    severity: Severity
    private_split: str | None
    """One that the measured value may come from."""


class Finding(Record):
    """An offending row, with its place and its partner's."""

    finding: str | None = None
    """Its id, which stays the same for as long as the row's content does."""
    waived: bool = False
    private: bool = False
    """It touches a private split or benchmark, so it is only counted in what is passed on."""
    warn_only: bool = False
    split: str | None = None
    file: str | None = None
    sheet: str | None = None
    unit: str | None = None
    line: int | None = None
    id: str | None = None
    reason: str
    value: str | None = None
    suggestion: str | None = None
    text: str | None = None
    """The row's text; with offsets, the text that they count in."""
    input: str | None = None
    """The row's text, whatever the offsets count in."""
    reference: str | None = None
    label: str | None = None
    dialect: str | None = None
    partner_split: str | None = None
    partner_file: str | None = None
    partner_sheet: str | None = None
    partner_unit: str | None = None
    partner_line: int | None = None
    partner_id: str | None = None
    partner_text: str | None = None
    partner_label: str | None = None
    marked_in: str | None = None
    """The role whose text `span_start` and `span_end` mark, or `value`. None for an annotated span."""
    span_start: int | None = None
    span_end: int | None = None
    true_start: int | None = None

    @property
    def place(self) -> str:
        return _place(self.file, self.sheet, self.unit, self.line)

    @property
    def partner_place(self) -> str:
        return _place(self.partner_file, self.partner_sheet, self.partner_unit, self.partner_line)


def _place(file: str | None, sheet: str | None, unit: str | None, line: int | None) -> str:
    return ", ".join(filter(None, [file, sheet and f"sheet {sheet}", f"{unit} {line}" if line is not None else None]))


class ReportTable(Record):
    """A small table for the report, such as the most repeated texts. It may quote the data."""

    name: str
    title: str
    split: str | None = None
    """The split that it quotes. None if it quotes several."""
    columns: list[str]
    rows: list[list[str | int | float | None]]


class Unaudited(Record):
    """A piece of the delivery that no check has looked at."""

    kind: Literal["file", "sheet", "rows", "column"]
    name: str
    reason: str


class Result(Record):
    """What one check, or one set of figures, found. The status follows from this and the contract."""

    count: int = 0
    listed: int = 0
    """How many findings are stored. A text with two labels counts once, and lists each of its rows."""
    failing_count: int = 0
    """How many findings are of a kind that can fail the check; the others only warn."""
    share: float | None = None
    """The percent of rows with a finding."""
    failing_rows: int = 0
    failing_share: float | None = None
    """The percent of rows with a finding that can fail the check."""
    decided: tuple[Status, str] | None = None
    """The status and message, where the check gave them itself."""
    waived: list[str] = []
    """The ids of the findings that a waiver covers. They are stored, and counted nowhere else."""
    skipped: str | None = None
    figures: list[Figure] = []
    absent: list[Absent] = []
    claims: list[ClaimResult] = []
    tables: list[ReportTable] = []
    unaudited: list[Unaudited] = []
    notes: list[str] = []
    examples: list[Finding] = []


class Manifest(Record):
    """The keys of everything that one audit rests on."""

    contract: Contract
    pin: str
    splits: dict[str, str]
    results: list[tuple[str, str | None, str]]
    """The name, split and key of each result that has findings."""
    keys: list[str]
    """Those of all its results."""


class Delivery(Record):
    """A line of a data set's log."""

    sequence: int
    first: int
    """The sequence of the first audit of the same delivery, which is the delivery's number."""
    time: float
    name: str
    source: str
    is_batch: bool
    pin: str
    revision: str | None
    audit: str
    verdict: Verdict
    rows: int | None
    """None unless every split was read."""
    findings: dict[str, int]


class Decision(Record):
    time: float
    delivery: int
    accepted: bool
    reason: str


class Arrival(Record):
    time: float
    token: str


class Notice(Record):
    key: str = ""
    time: float
    audience: Audience
    subject: str
    outcome: str
    title: str
    body: str
    workbook: str | None
    """The audit whose workbook is attached."""
    channels: list[str]
    """A hash of each URL as the contract writes it."""


class Attempt(Record):
    time: float
    notice: str
    channel: str
    problem: str | None


class PinEvent(Record):
    time: float
    pin: str
