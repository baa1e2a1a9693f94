"""Edit the rows of an xlsx sheet in its XML. Libraries that load and save a workbook lose its formulas' values."""

import posixpath
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from corpus_audit.contract.spans import Spans
from corpus_audit.readers.batches import Request
from corpus_audit.readers.streams import unpacked
from corpus_audit.readers.workbook import read_workbook
from corpus_audit.repair.edits import CannotEditError, Edit
from corpus_audit.repair.json_text import anchored, column_steps

_ROW = re.compile(rb'<row r="(\d+)"[^>]*?(?:/>|>.*?</row>)', re.DOTALL)
_REFERENCE = re.compile(rb'(<(?:row|c) r="[A-Z]*)\d+"')
_FORMULA = re.compile(rb"<f[ >/]")
_POINTS_AT_ROWS = re.compile(rb"<(?:hyperlink|tablePart|drawing|legacyDrawing) ")
_MERGED_TO = re.compile(rb'<mergeCell ref="[A-Z\d]+:[A-Z]+(\d+)"')
_WORKBOOK = "xl/workbook.xml"


def edit_workbook(jobs: Sequence[tuple[Request, list[Edit]]], fields: Spans | None, target: Path) -> None:
    with unpacked(jobs[0][0]) as path:
        if not zipfile.is_zipfile(path) or _WORKBOOK not in zipfile.ZipFile(path).namelist():
            raise CannotEditError("only .xlsx workbooks can be edited")
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as copy:
            members = _sheet_members(source)
            sheets = {member: source.read(member) for member in members.values()}
            has_formulas = any(map(_FORMULA.search, sheets.values()))
            edits: dict[str, dict[int, tuple[Edit, bytes, str]]] = {}
            for request, some in jobs:
                sheet, cells = _new_cells(request, some, fields)
                edits.setdefault(members[sheet], {}).update(cells)
            for member in source.namelist():
                content = sheets.get(member) or source.read(member)
                copy.writestr(member, _edited(content, edits[member], has_formulas) if member in edits else content)


def _sheet_members(source: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(source.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in ElementTree.fromstring(source.read(_WORKBOOK)).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _new_cells(
    request: Request, edits: list[Edit], fields: Spans | None
) -> tuple[str, dict[int, tuple[Edit, bytes, str]]]:
    """The sheet's name; and by row number, each edit with the column and new text of its cell."""
    found = {edit.line: (edit, b"", "") for edit in edits}
    mended, sheet = [edit.line for edit in edits if not edit.drop], ""
    for batch in read_workbook(request):
        sheet, names = batch.sheet or "", batch.cells.column_names
        if not (fields and mended):
            break
        index = names.index(column_steps(names, str(fields.column))[0])
        letters = xl_col_to_name(batch.first_column + index).encode()
        for row in np.flatnonzero(np.isin(batch.lines, mended)):
            edit = found[batch.lines[row]][0]
            try:
                found[edit.line] = (edit, letters, anchored(batch.cells[index][row].as_py(), edit.anchors, fields))
            except CannotEditError as reason:
                edit.refused = str(reason)
    return sheet, found


def _edited(xml: bytes, edits: dict[int, tuple[Edit, bytes, str]], has_formulas: bool) -> bytes:
    """Later rows move up over a dropped one, unless something in the workbook points at them by number."""
    merged_to = max(map(int, _MERGED_TO.findall(xml)), default=0)
    closes_gaps = not (has_formulas or _POINTS_AT_ROWS.search(xml) or merged_to >= min(edits))
    undone, gone = dict(edits), 0

    def rewritten(found: re.Match[bytes]) -> bytes:
        nonlocal gone
        row, number = found[0], int(found[1])
        if number in undone:
            edit, letters, text = undone.pop(number)
            cell = re.search(rb'<c r="%s%d"([^>]*)>.*?</c>' % (letters, number), row, re.DOTALL)
            if _FORMULA.search(row if edit.drop or not cell else cell[0]):
                edit.refused = "it holds a formula"
            elif edit.drop:
                gone += closes_gaps
                return b""
            elif cell and not edit.refused:
                style = b"".join(re.findall(rb' s="\d+"', cell[1]))
                inline = b'<is><t xml:space="preserve">%s</t></is>' % escape(text).encode()
                row = row.replace(cell[0], b'<c r="%s%d"%s t="inlineStr">%s</c>' % (letters, number, style, inline))
            else:
                undone[number] = (edit, letters, text)
        return _REFERENCE.sub(rb'\g<1>%d"' % (number - gone), row) if gone else row

    xml = _ROW.sub(rewritten, xml)
    for edit, _, _ in undone.values():
        edit.refused = edit.refused or "the sheet is written in a way that cannot be edited; save it again in Excel"
    return re.sub(rb"<dimension [^>]*/>", b"", xml, count=1) if gone else xml
