"""Edit the rows of an xlsx sheet in its XML. Libraries that load and save a workbook lose its formulas' values."""

import posixpath
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from corpus_audit.readers.batches import Request
from corpus_audit.readers.streams import unpacked
from corpus_audit.readers.workbook import read_workbook
from corpus_audit.repair.cells import edited_cells
from corpus_audit.repair.edits import CannotEditError, Edit, Job
from corpus_audit.repair.workbook_traces import Members, erase_caches, erase_links_and_comments, refuse_copies_of_cells

_ROW = re.compile(rb'<row r="(\d+)"[^>]*?(?:/>|>.*?</row>)', re.DOTALL)
_REFERENCE = re.compile(rb'(<(?:row|c) r="[A-Z]*)\d+"')
_FORMULA = re.compile(rb"<f[ >/]")
_POINTS_AT_ROWS = re.compile(rb"<(?:hyperlink|tablePart|drawing|legacyDrawing) ")
_MERGED_TO = re.compile(rb'<mergeCell ref="[A-Z\d]+:[A-Z]+(\d+)"')
_WORKBOOK = "xl/workbook.xml"
_HAS_FORMULA = "it holds a formula"
_UNKNOWN_LAYOUT = "the sheet is written in a way that cannot be edited; save it again in Excel"


class _RowEdit(NamedTuple):
    edit: Edit
    cells: dict[str, str]
    """The new text of each cell that changes, by the letters of its column."""


def edit_workbook(jobs: Sequence[Job], target: Path) -> None:
    members = _members(jobs[0].request)
    refuse_copies_of_cells(members)
    sheets = _sheet_members(members)
    has_formulas = any(_FORMULA.search(members[member]) for member in sheets.values())
    edits: dict[str, dict[int, _RowEdit]] = {}
    for job in jobs:
        sheet, rows = _row_edits(job)
        edits.setdefault(sheets[sheet], {}).update(rows)
    for member, rows in edits.items():
        _edit_sheet(members, member, rows, has_formulas)
    erase_caches(members, sheets.values())
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as copy:
        for name, content in members.items():
            copy.writestr(name, content)


def _members(request: Request) -> Members:
    with unpacked(request) as path:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as source:
                if _WORKBOOK in source.namelist():
                    return {name: source.read(name) for name in source.namelist()}
    raise CannotEditError("only .xlsx workbooks can be edited")


def _sheet_members(members: Members) -> dict[str, str]:
    """The member of the zip that holds each sheet, by the sheet's name."""
    links = ElementTree.fromstring(members["xl/_rels/workbook.xml.rels"])
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in ElementTree.fromstring(members[_WORKBOOK]).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _row_edits(job: Job) -> tuple[str, dict[int, _RowEdit]]:
    """The name of the job's sheet, and its edits by row number."""
    found = {edit.line: _RowEdit(edit, {}) for edit in job.edits}
    rewritten, sheet = [edit.line for edit in job.edits if not edit.drop], ""
    for batch in read_workbook(job.request):
        sheet = batch.sheet or ""
        if not rewritten:
            break
        for row in np.flatnonzero(np.isin(batch.lines, rewritten)):
            edit, cells = found[batch.lines[row]]
            old = [column[row].as_py() for column in batch.cells]
            for index, text in edited_cells(batch.cells.column_names, old, edit, job).items():
                cells[xl_col_to_name(batch.first_column + index)] = text
    return sheet, found


def _edit_sheet(members: Members, sheet: str, edits: dict[int, _RowEdit], has_formulas: bool) -> None:
    """Edit a sheet's XML. Later rows move up over a dropped one, unless the workbook points at them by number."""
    xml = members[sheet]
    merged_to = max(map(int, _MERGED_TO.findall(xml)), default=0)
    closes_gaps = not (has_formulas or _POINTS_AT_ROWS.search(xml) or merged_to >= min(edits))
    unseen, rows_gone = set(edits), 0

    def rewritten(found: re.Match[bytes]) -> bytes:
        nonlocal rows_gone
        row, number = found[0], int(found[1])
        if number in edits:
            unseen.discard(number)
            row = _edited_row(row, number, edits[number])
            if closes_gaps and not row:
                rows_gone += 1
        return _REFERENCE.sub(rb'\g<1>%d"' % (number - rows_gone), row) if rows_gone else row

    def is_gone(cell: str) -> bool:
        place = re.fullmatch(r"([A-Z]+)(\d+)", cell)
        if not place or int(place[2]) not in edits:
            return False
        edit, cells = edits[int(place[2])]
        return not edit.refused and (edit.drop or place[1] in cells)

    xml = _ROW.sub(rewritten, xml)
    for number in unseen:
        edits[number].edit.refuse(_UNKNOWN_LAYOUT)
    members[sheet] = re.sub(rb"<dimension [^>]*/>", b"", xml, count=1) if rows_gone else xml
    erase_links_and_comments(members, sheet, is_gone)


def _edited_row(row: bytes, number: int, row_edit: _RowEdit) -> bytes:
    """The XML of a row after its edit: empty if it is dropped, and as it was if the edit is refused."""
    edit, new_row = row_edit.edit, row
    if edit.drop:
        if _FORMULA.search(row):
            edit.refuse(_HAS_FORMULA)
        return row if edit.refused else b""
    for letters, text in row_edit.cells.items():
        name = f"{letters}{number}".encode()
        cell = re.search(rb'<c r="%s"([^>]*)>.*?</c>' % name, new_row, re.DOTALL)
        if not cell or _FORMULA.search(cell[0]):
            edit.refuse(_HAS_FORMULA if cell else _UNKNOWN_LAYOUT)
            return row
        style = b"".join(re.findall(rb' s="\d+"', cell[1]))
        inline = b'<is><t xml:space="preserve">%s</t></is>' % escape(text).encode()
        new_row = new_row.replace(cell[0], b'<c r="%s"%s t="inlineStr">%s</c>' % (name, style, inline))
    return new_row
