"""What a file holds beside the table that is read: further sheets, further lists, and units left untranslated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow.compute as pc

from corpus_audit.checks.delivery.readings import LeftOut, Reading, findings_at, grouped
from corpus_audit.errors import UnreadableError, counted
from corpus_audit.readers.batches import Batch, Request, fold_header
from corpus_audit.readers.formats import declared_format, joined_requests
from corpus_audit.readers.json_document import unread_fields
from corpus_audit.readers.translations import rows_per_unit
from corpus_audit.readers.workbook import has_one_sheet, read_workbook, sheet_names
from corpus_audit.store.results import Unaudited


def further_tables(readings: Sequence[Reading]) -> Iterator[LeftOut]:
    """Yield what is not audited in the files that are, with findings for a sheet that goes on with the rows."""
    each_file = [
        replace(reading, requests=[request])
        for reading in readings
        if not reading.part.lines
        for request in [reading.requests[0], *joined_requests(reading.requests)]
    ]
    for same_file in grouped(each_file, lambda reading: reading.requests[0].name):
        request = same_file[0].requests[0]
        match kind := declared_format(request):
            case "xlsx" if not has_one_sheet(request):
                yield from _further_sheets(same_file)
            case "json" | "jsonl":
                read = {reading.part.field for reading in same_file}
                for field in unread_fields(request, kind):
                    if field not in read:
                        yield Unaudited(
                            kind="rows", name=f"{request.name}, '{field}'", reason="no split reads the list"
                        )
            case "xliff" if count := rows_per_unit(request, kind).count(0):
                name = f"{counted(count, 'unit')} of {request.name}"
                yield Unaudited(kind="rows", name=name, reason="they are marked as not to be translated")


def _further_sheets(readings: Sequence[Reading]) -> Iterator[LeftOut]:
    request = readings[0].requests[0]
    # An owner who names a sheet has chosen among them.
    unnamed = [reading.requests[0] for reading in readings if not reading.part.sheet]
    chosen = next(read_workbook(unnamed[0]), None) if unnamed else None
    read = {fold_header(reading.part.sheet) for reading in readings if reading.part.sheet}
    if chosen and chosen.sheet:
        read.add(fold_header(chosen.sheet))
    unread = [sheet for sheet in sheet_names(request, with_hidden=True) if fold_header(sheet) not in read]
    header = _header(chosen)
    for sheet in unread:
        name = f"{request.name}, sheet '{sheet}'"
        try:
            batches = list(_read_sheet(unnamed[0] if unnamed else request, sheet))
        except UnreadableError:
            yield Unaudited(kind="sheet", name=name, reason="no split reads it")
            continue
        if not batches:
            continue
        count = sum(len(batch.lines) for batch in batches)
        yield Unaudited(kind="sheet", name=name, reason=f"no split reads its {counted(count, 'row')}")
        if _is_same_header(header, _header(batches[0])):
            reason = f"it is on the sheet '{sheet}', which has the header of the audited sheet and was not read"
            for batch in batches:
                yield findings_at(readings, request.name, batch.unit, reason, line=batch.lines)


def _read_sheet(request: Request, sheet: str) -> Iterator[Batch]:
    return read_workbook(replace(request, part=request.part.model_copy(update={"sheet": sheet})))


def _header(batch: Batch | None) -> set[str]:
    """Return the folded names of the columns that hold something."""
    columns = zip(batch.cells.column_names, batch.cells, strict=True) if batch else ()
    return {fold_header(name) for name, cells in columns if name.strip() and pc.any(pc.not_equal(cells, "")).as_py()}


def _is_same_header(one: set[str], other: set[str]) -> bool:
    """Return whether two headers are the same, but for a further column or so, such as the label of a blind test."""
    shared = len(one & other)
    return shared > 0 and (one == other or (shared > 1 and shared * 2 > max(len(one), len(other))))
