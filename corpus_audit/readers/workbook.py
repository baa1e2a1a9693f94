"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from corpus_audit.errors import UnreadableError, listed
from corpus_audit.readers.batches import Batch, Reject, Request, fold_header, refuse_width, without_empty_rows
from corpus_audit.readers.headers import ABOVE_HEADER, ROWS_SEARCHED, find_header, rows_of_data_above
from corpus_audit.readers.streams import unpacked
from corpus_audit.sources.archive import ZIP_ERRORS, open_zip

MAX_CELLS = 100_000_000
_CELLS_PER_BATCH = 250_000
_SHEET_MEMBER = re.compile(r"xl/worksheets/[^/]+\.xml")
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')


def read_workbook(request: Request) -> Iterator[Batch]:
    with _opened(request) as workbook:
        sheet = _chosen_sheet(request, workbook)
    yield from _batches(request, sheet)


def sheet_names(request: Request, with_hidden: bool = False) -> list[str]:
    """Return the names of the visible sheets, and then, if asked, of the hidden ones."""
    with _opened(request) as workbook:
        return _worksheets(workbook, with_hidden)


def has_one_sheet(request: Request) -> bool:
    """Return whether an .xlsx file's list of members shows a single sheet, which is quicker than opening it."""
    if not zipfile.is_zipfile(request.path):
        return False
    with open_zip(request.path, request.name) as archive:
        return sum(bool(_SHEET_MEMBER.fullmatch(name)) for name in archive.namelist()) == 1


def cell_text(value: Any) -> str:
    """Return a cell as the same sheet saved as CSV would have it, whatever its number or date format."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case float():
            # Past 15 digits a spreadsheet has rounded the number, and shows it with an exponent.
            return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.15G}"
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case CellError():
            return value.value
        case _:
            return str(value)


@contextmanager
def _opened(request: Request) -> Iterator[CalamineWorkbook]:
    try:
        with unpacked(request) as path, path.open("rb") as file:
            _refuse_size(request, path)
            with CalamineWorkbook.from_filelike(file) as workbook:
                yield workbook
    except (CalamineError, *ZIP_ERRORS) as error:
        raise UnreadableError(
            f"{request.name} cannot be opened as a workbook ({error}). Save it again as .xlsx with no password.",
            advice="Or name its real `format` in the contract.",
        ) from None


def _refuse_size(request: Request, path: Path) -> None:
    """Calamine fills the whole rectangle between a sheet's corners, so one far cell can ask for all the memory."""
    if not zipfile.is_zipfile(path):
        return
    with open_zip(path, request.name) as archive:
        for name in archive.namelist():
            if not _SHEET_MEMBER.fullmatch(name):
                continue
            with archive.open(name) as xml:
                extent = _EXTENT.search(head := xml.read(4096))
                rows = int(extent[2]) if extent else 1 << 20
                if extent and _width(extent[1]) * rows <= MAX_CELLS:
                    continue
                # Formatting alone stretches the declared extent, so look for the cells that hold something.
                width = last_row = 1
                for piece in chain([head], iter(lambda: xml.read(1 << 23), b"")):
                    width = max([width, *map(_width, set(_FAR_CELL.findall(piece)))])
                    if row := re.search(rb' r="[A-Z]*(\d+)"', piece[piece.rfind(b"<row ") :]):
                        last_row = int(row[1])
            if width * last_row > MAX_CELLS:
                raise UnreadableError(
                    f"{request.name} has a sheet of {last_row:,} rows by {width:,} columns; the limit is "
                    f"{MAX_CELLS:,} cells. Delete the stray cells far from the table."
                )


def _width(column: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))


def _worksheets(workbook: CalamineWorkbook, with_hidden: bool) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    hidden = [sheet.name for sheet in sheets if sheet.name not in visible]
    return visible + hidden if with_hidden else visible


def _chosen_sheet(request: Request, workbook: CalamineWorkbook) -> CalamineSheet:
    """Return the sheet that the contract names, else the first visible one, passing over covers and notes."""
    names, wanted = _worksheets(workbook, with_hidden=True), request.part.sheet
    if wanted is None:
        candidates = _worksheets(workbook, with_hidden=False) or names
    else:
        candidates = [wanted] if wanted in names else [n for n in names if fold_header(n) == fold_header(wanted)][:1]
    if not candidates:
        raise UnreadableError(f"{request.name} has no sheet '{wanted}'. Its sheets are: {listed(names)}.")
    if len(candidates) > 1 and not request.part.header:
        for name in candidates:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            head = [list(map(cell_text, row)) for row in islice(_rows(sheet), ROWS_SEARCHED)]
            if (header := find_header(head, request.header_names)) and header.known:
                return sheet
    return workbook.get_sheet_by_name(candidates[0], load_merged_cells=False)


def _rows(sheet: CalamineSheet) -> Iterator[Sequence[Any]]:
    """Return the rows from the first one in use. Calamine starts them at the top of the sheet."""
    return islice(sheet.iter_rows(preserve_errors=True), sheet.start[0], None) if sheet.start else iter(())


def _batches(request: Request, sheet: CalamineSheet) -> Iterator[Batch]:
    if sheet.start is None:
        return
    line, rows = sheet.start[0] + 1, _rows(sheet)
    head = list(islice(rows, ROWS_SEARCHED))
    names, rejects = request.part.header, []
    if not names:
        texts = [list(map(cell_text, row)) for row in head]
        if not (header := find_header(texts, request.header_names)):
            return
        for row in rows_of_data_above(texts, header.row):
            rejects.append(Reject.of(line + row, ABOVE_HEADER, "\t".join(texts[row]).encode()))
        names, head, line = texts[header.row], head[header.row + 1 :], line + header.row + 1
    refuse_width(request.name, sheet.width)
    width = max(sheet.width, len(names))
    names = [*names, *[""] * (width - len(names))]
    while True:
        columns = [_column(cells) for cells in zip(*head, strict=True)]
        columns += [pa.array([""] * len(head), pa.string())] * (width - len(columns))
        batch = Batch(pa.table(columns, names=names), np.arange(line, line + len(head)), rejects, "row", sheet.name)
        yield without_empty_rows(replace(batch, first_column=sheet.start[1]))
        line, rejects = line + len(head), []
        if not (head := list(islice(rows, max(1, _CELLS_PER_BATCH // width)))):
            return


def _column(cells: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except pa.ArrowTypeError, pa.ArrowInvalid:
        return pa.array(map(cell_text, cells), pa.string(), size=len(cells))
