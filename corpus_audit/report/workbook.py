"""findings.xlsx, for the vendor: a summary, then a sheet of rows for each check that has findings."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from corpus_audit.contract.names import legal_names
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.stored import OpenAudit
from corpus_audit.errors import counted
from corpus_audit.report.findings_file import ReportedFindings, reported_findings, share_of_each
from corpus_audit.report.masking import masked_findings
from corpus_audit.report.sharing import for_others
from corpus_audit.report.wording import scope_lines, verdict_sentence, worst_first
from corpus_audit.store.database import identifier, literal
from corpus_audit.store.spreadsheets import fit_for_cells, write_csv
from corpus_audit.text.escaping import direction, isolated, one_line

WORKBOOK_FILE = "findings.xlsx"
MAX_ROWS = 30_000
"""On all sheets together. XlsxWriter takes two seconds for so many. The rest go to CSV files."""
_SENTENCE_WIDTH = 50
_STATUS_COLOURS = {"fail": "#B3261E", "warn": "#8A5A00", "pass": "#1B6E3C"}
_READING_ORDERS = {"ltr": 1, "rtl": 2}


class _Column(NamedTuple):
    heading: str
    sql: str
    width: int
    holds_data: bool = False
    """Its cells are laid out in their own script's direction. The others run from the left."""


_COLUMNS = (
    _Column("split", "split", 10),
    _Column("file", "file || coalesce(', sheet ' || sheet, '')", 24),
    _Column("line", "line", 8),
    _Column("id", "id", 12),
    _Column("state", "state", 8),
    _Column("reason", "reason", 44),
    _Column("value", "value", 22, holds_data=True),
    _Column("suggested value", "suggestion", 18, holds_data=True),
    _Column("text", "if(marked_in = 'reference', input, text)", 60, holds_data=True),
    _Column("reference", "reference", 60, holds_data=True),
    _Column("label", "label", 14, holds_data=True),
    _Column(
        "compare with",
        "partner_file || coalesce(', sheet ' || partner_sheet, '') || ', ' || partner_unit || ' ' || partner_line",
        28,
    ),
    _Column("its text", "partner_text", 60, holds_data=True),
    _Column("its label", "partner_label", 14, holds_data=True),
    _Column("finding", "finding", 30),
)


class _Sheet(NamedTuple):
    check: str
    title: str
    rows: int
    withheld: int
    overflow_file: str


class _Formats(NamedTuple):
    heading: Any
    new: Any
    by_direction: dict[str, Any]


def write_workbook(
    audit: Audit, opened: OpenAudit, folder: Path, findings: ReportedFindings | None = None
) -> list[Path]:
    """Write the workbook into a folder, with a CSV file for each check that overflows its sheet, and return them.

    Give `findings` if they have been compared with an earlier delivery's.
    """
    findings = findings or reported_findings(opened, None)
    sheets = _sheets(audit, findings)
    shared = _shared_rows(findings)
    room = share_of_each([sheet.rows for sheet in sheets.values()], MAX_ROWS)
    first_rows = f"from ({shared}) where position <= {room}"
    rows = findings.database.sql(fit_for_cells(findings.database, first_rows)).to_arrow_table()
    with (
        TemporaryDirectory(dir=folder) as scratch,
        Workbook(folder / WORKBOOK_FILE, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        wrapped = {"text_wrap": True, "valign": "top"}
        formats = _Formats(
            book.add_format({"bold": True, "bg_color": "#E8ECF1", "bottom": 1}),
            book.add_format({"bold": True, "bg_color": "#FFE08A", "valign": "top"}),
            {
                "ltr": book.add_format(wrapped | {"reading_order": _READING_ORDERS["ltr"], "align": "left"}),
                "rtl": book.add_format(
                    wrapped | {"reading_order": _READING_ORDERS["rtl"], "align": "right", "indent": 1}
                ),
            },
        )
        _write_summary(book, for_others(audit), sheets, room, findings.new_counts(), formats)
        for sheet in sheets.values():
            if sheet.rows:
                own = rows.filter(pc.equal(rows["check_name"], sheet.check)).sort_by("position")
                _write_rows(book.add_worksheet(sheet.title), own, formats)
            if sheet.rows > room:
                rest = f"""
                    select * exclude (check_name, position) from ({shared})
                    where check_name = {literal(sheet.check)} and position > {room} order by position
                """
                write_csv(findings.database, rest, folder / sheet.overflow_file)
    return [folder / WORKBOOK_FILE, *(folder / sheet.overflow_file for sheet in sheets.values() if sheet.rows > room)]


def _shared_rows(findings: ReportedFindings) -> str:
    """A query for the cells of the findings that may be passed on, each with its check and its position there."""
    findings.database.execute(
        f"""
        create or replace temp table positions as
        select result_no, finding_no,
               row_number() over (partition by check_name order by result_no, finding_no) as position
        from {findings.table} where not private
        """
    )
    shared = masked_findings(findings.database, f"(from {findings.table} join positions using (result_no, finding_no))")
    if not findings.has_earlier:
        shared = f"(select * replace (nullif(state, 'new') as state) from {shared})"
    cells = ", ".join(f"{column.sql} as {identifier(column.heading)}" for column in _COLUMNS)
    return f"select check_name, position, {cells} from {shared}"


def _sheets(audit: Audit, findings: ReportedFindings) -> dict[str, _Sheet]:
    """The sheet of each check that has findings, the worst first."""
    sql = f"select check_name, countif(not private), countif(private) from {findings.table} group by all"
    counts = {name: (rows, withheld) for name, rows, withheld in findings.database.sql(sql).fetchall()}
    names = dict.fromkeys(check.name for check in worst_first(audit.checks) if check.name in counts)
    sheets, taken = {}, {"summary", "history"}
    for number, (name, legal) in enumerate(legal_names(names).items(), 1):
        title = re.sub(r"[\[\]:*?/\\']", " ", one_line(name, 25)).strip()
        if not title or title.casefold() in taken or len(title) > 31:
            title = f"check {number}"
        taken.add(title.casefold())
        sheets[name] = _Sheet(name, title, *counts[name], f"findings-{legal}.csv")
    return sheets


def _write_rows(page: Any, rows: pa.Table, formats: _Formats) -> None:
    """Columns that are empty on this sheet are hidden."""
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(rows), len(_COLUMNS) - 1)
    for index, column in enumerate(_COLUMNS):
        is_empty = rows[column.heading].null_count == len(rows)
        page.set_column(index, index, column.width, formats.by_direction["ltr"], {"hidden": is_empty})
        page.write_string(0, index, column.heading, formats.heading)
    for number, row in enumerate(zip(*(rows[column.heading].to_pylist() for column in _COLUMNS), strict=True), 1):
        for index, (column, cell) in enumerate(zip(_COLUMNS, row, strict=True)):
            if isinstance(cell, int):
                page.write_number(number, index, cell)
            elif (column.heading, cell) == ("state", "new"):
                page.write_string(number, index, cell, formats.new)
            elif cell and column.holds_data:
                page.write_string(number, index, cell, formats.by_direction[direction(cell)])
            elif cell:
                page.write_string(number, index, isolated(cell) if column.heading == "compare with" else cell)


def _write_summary(
    book: Workbook, audit: Audit, sheets: dict[str, _Sheet], room: int, new_counts: dict[str, int], formats: _Formats
) -> None:
    page, wrapped = book.add_worksheet("Summary"), formats.by_direction["ltr"]
    widths = {"check": 20, "split": 12, "status": 10, "count": 9, "share": 9}
    widths |= dict.fromkeys(("result", "what to do", "where the rows are"), _SENTENCE_WIDTH)
    for index, width in enumerate(widths.values()):
        page.set_column(index, index, width)
    page.write_string(0, 0, f"Audit of {one_line(audit.dataset)}", book.add_format({"bold": True, "font_size": 14}))
    lines = [
        f"Verdict: {audit.verdict}. {verdict_sentence(audit)}",
        f"Revision: {audit.revision or 'none'}",
        *(one_line(problem.message, 2000) for problem in audit.problems),
        *scope_lines(audit),
    ]
    for row, line in enumerate(lines, 1):
        page.merge_range(row, 0, row, len(widths) - 1, "", wrapped)
        page.write_string(row, 0, line, wrapped)
        page.set_row(row, _row_height(len(line), sum(widths.values())))
    top = len(lines) + 2
    page.write_row(top, 0, list(widths), formats.heading)
    share_format = book.add_format({"num_format": "0.0%", "valign": "top", "align": "left"})
    status_formats = {
        status: book.add_format({"bold": True, "font_color": colour, "valign": "top"})
        for status, colour in _STATUS_COLOURS.items()
    }
    for row, check in enumerate(worst_first(audit.checks), top + 1):
        page.write_string(row, 0, one_line(check.name), wrapped)
        page.write_string(row, 1, one_line(check.split or "all"), wrapped)
        page.write_string(row, 2, check.status, status_formats.get(check.status, wrapped))
        if check.count is not None:
            page.write_number(row, 3, check.count, wrapped)
        if check.share:
            page.write_number(row, 4, check.share / 100, share_format)
        sentences = [check.message, check.remedy if check.count else ""]
        if check.name in sheets and (check.count or check.waived):
            sentences.append(_whereabouts(sheets[check.name], room, new_counts.get(check.name, 0)))
        for column, sentence in enumerate(sentences, 5):
            page.write_string(row, column, one_line(sentence, 2000), wrapped)
        page.set_row(row, _row_height(max(map(len, sentences)), _SENTENCE_WIDTH))


def _row_height(characters: int, width: int) -> int:
    """The points that a wrapped text needs. Not every program grows a row to fit, and none does for merged cells."""
    return 15 * min(1 + characters // width, 25)


def _whereabouts(sheet: _Sheet, room: int, new: int) -> str:
    sentences = []
    if sheet.rows:
        sentences.append(f"On the sheet '{sheet.title}'.")
    if sheet.rows > room:
        sentences.append(f"It is full; the other {sheet.rows - room:,} are in {sheet.overflow_file}.")
    if new:
        sentences.append(f"New since the last delivery: {counted(new, 'finding')}.")
    if sheet.withheld:
        sentences.append(f"Only counted, because they touch a private split: {counted(sheet.withheld, 'finding')}.")
    return " ".join(sentences)
