"""findings.xlsx, for the vendor: a summary, then a sheet of rows for each check that failed or warned."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xlsxwriter import Workbook

from corpus_audit.contract.names import legal_names
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.stored import OpenAudit
from corpus_audit.report.sharing import VERDICTS, for_others, private_splits
from corpus_audit.store.database import identifier, literal
from corpus_audit.store.spreadsheets import sheet_rows, write_csv
from corpus_audit.text.escaping import one_line

WORKBOOK_FILE = "findings.xlsx"
ROWS_PER_SHEET = 1_048_575
_COLUMNS = {
    "split": ("split", 10),
    "file": ("file || coalesce(', sheet ' || sheet, '')", 24),
    "line": ("line", 8),
    "id": ("id", 12),
    "reason": ("reason", 48),
    "value": ("value", 22),
    "suggested value": ("suggestion", 18),
    "text": ("text", 70),
    "compare with": (
        "partner_file || coalesce(', sheet ' || partner_sheet, '') || ', ' || partner_unit || ' ' || partner_line",
        32,
    ),
}


class _Sheet(NamedTuple):
    title: str
    sql: str
    rows: int
    withheld: int
    overflow: str | None


def write_workbook(audit: Audit, opened: OpenAudit, folder: Path) -> None:
    """XlsxWriter lays the workbook out. It writes cell by cell, so the rows of findings are put in afterwards."""
    sheets = dict(_sheets(audit, opened))
    listed = [sheet for sheet in sheets.values() if sheet.rows]
    layout = io.BytesIO()
    with Workbook(layout, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bg_color": "#E8ECF1", "bottom": 1})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        _summary(book, for_others(audit), sheets, heading, wrapped)
        for sheet in listed:
            page = book.add_worksheet(sheet.title)
            for index, (name, (_, width)) in enumerate(_COLUMNS.items()):
                page.set_column(index, index, width, wrapped)
                page.write_string(0, index, name, heading)
            page.freeze_panes(1, 0)
            page.autofilter(0, 0, min(sheet.rows, ROWS_PER_SHEET), len(_COLUMNS) - 1)
    by_member = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(listed, 2)}
    database = opened.context.database
    with (
        zipfile.ZipFile(layout) as empty,
        zipfile.ZipFile(folder / WORKBOOK_FILE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full,
    ):
        for member in empty.namelist():
            content = empty.read(member)
            if member not in by_member:
                full.writestr(member, content)
                continue
            sheet = by_member[member]
            last = min(sheet.rows, ROWS_PER_SHEET) + 1
            head, end, tail = re.sub(rb'(<dimension ref="A1:[A-Z]+)1"', rb'\g<1>%d"' % last, content).partition(
                b"</sheetData>"
            )
            with full.open(member, "w", force_zip64=sheet.rows > 200_000) as xml:
                xml.write(head)
                xml.writelines(sheet_rows(database, f"{sheet.sql} limit {ROWS_PER_SHEET}", wrapped.xf_index))
                xml.write(end + tail)
            if sheet.overflow:
                write_csv(database, f"{sheet.sql} offset {ROWS_PER_SHEET}", folder / sheet.overflow)


def _sheets(audit: Audit, opened: OpenAudit) -> Iterator[tuple[str, _Sheet]]:
    if not opened.files:
        return
    table, private = opened.findings(), ", ".join(map(literal, private_splits(audit)))
    is_private = f"coalesce(split in ({private}) or partner_split in ({private}), false)" if private else "false"
    counts = {
        name: (rows, withheld)
        for name, rows, withheld in opened.context.fetch(
            f"""
            select check_name, count(*) filter (not {is_private}), count(*) filter ({is_private})
            from {table} group by all
            """
        )
    }
    cells = ", ".join(f"{expression} as {identifier(name)}" for name, (expression, _) in _COLUMNS.items())
    names, taken = [name for name in audit.flagged() if name in counts], {"summary", "history"}
    for number, (name, legal) in enumerate(legal_names(names).items(), 1):
        title = re.sub(r"[\[\]:*?/\\']", " ", one_line(name, 25)).strip()
        title = title if title and title.casefold() not in taken and len(title) <= 31 else f"check {number}"
        taken.add(title.casefold())
        rows, withheld = counts[name]
        sql = f"select {cells} from {table} where check_name = {literal(name)} and not {is_private}"
        yield name, _Sheet(title, sql, rows, withheld, f"findings-{legal}.csv" if rows > ROWS_PER_SHEET else None)


def _summary(book: Workbook, audit: Audit, sheets: dict[str, _Sheet], heading: object, wrapped: object) -> None:
    page = book.add_worksheet("Summary")
    for index, width in enumerate((20, 12, 10, 10, 50, 50, 44)):
        page.set_column(index, index, width)
    page.write_string(0, 0, f"Audit of {one_line(audit.dataset)}", book.add_format({"bold": True, "font_size": 14}))
    lines = [f"Verdict: {audit.verdict}. {VERDICTS[audit.verdict]}", f"Revision: {audit.revision or 'none'}"]
    lines += ["Only some checks were run."] * audit.partial + [one_line(p.message, 2000) for p in audit.problems]
    for row, line in enumerate(lines, 1):
        page.write_string(row, 0, line)
    top = len(lines) + 2
    for column, name in enumerate(("check", "split", "status", "count", "result", "what to do", "where the rows are")):
        page.write_string(top, column, name, heading)
    colours = {"fail": "#B3261E", "warn": "#8A5A00", "pass": "#1B6E3C"}
    styles = {
        status: book.add_format({"bold": True, "font_color": c, "valign": "top"}) for status, c in colours.items()
    }
    order = ["fail", "error", "warn", "skipped", "pass"]
    for row, check in enumerate(sorted(audit.checks, key=lambda check: order.index(check.status)), top + 1):
        sheet = sheets.get(check.name) if check.count else None
        cells = {0: check.name, 1: check.split or "all", 4: check.message}
        cells |= {5: check.remedy, 6: _whereabouts(sheet)} if sheet else {}
        for column, cell in cells.items():
            page.write_string(row, column, one_line(cell, 2000), wrapped)
        page.write_string(row, 2, check.status, styles.get(check.status, wrapped))
        if check.count is not None:
            page.write_number(row, 3, check.count, wrapped)


def _whereabouts(sheet: _Sheet) -> str:
    words = [f"On the sheet '{sheet.title}'."] if sheet.rows else []
    if sheet.overflow:
        words.append(f"It is full; the other {sheet.rows - ROWS_PER_SHEET:,} are in {sheet.overflow}.")
    if sheet.withheld:
        words.append(f"{sheet.withheld:,} of this check's findings touch a private split, and are only counted.")
    return " ".join(words)
