"""What a step's stored result holds. A change to these shapes is a change of the store's format."""

from typing import Literal

from corpus_audit.contract.sections import Severity
from corpus_audit.store.records import IF_GIVEN, Record, Status

SystemKind = Literal["floor", "ceiling", "submission", "probe", "entry"]


class Figure(Record):
    name: str
    split: str | None = None
    slice: str | None = None
    value: int | float
    low: float | None = IF_GIVEN
    high: float | None = IF_GIVEN
    """The 95% interval."""
    signature: str | None = IF_GIVEN
    """How a score was made."""
    of: SystemKind | None = IF_GIVEN
    """Whose score it is."""
    by: dict[str, str] | None = IF_GIVEN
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
    count: int = 1
    """How many files the name stands for, where it is a pattern."""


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
