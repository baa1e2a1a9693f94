"""Edit TMX and XLIFF files, unit by unit."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from xml.parsers import expat

from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.streams import raw_chunks
from corpus_audit.readers.translations import UNIT_TAGS, rows_per_unit
from corpus_audit.repair.edits import NO_SPAN_EDITS, CannotEditError, Job
from corpus_audit.repair.splicing import Extent, Replacement, spliced
from corpus_audit.repair.text_files import mark_and_encoding

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")


def edit_translations(jobs: Sequence[Job], target: Path) -> None:
    """Write the edited file. A unit is dropped only if all its rows are: those of each language or segment."""
    request = jobs[0].request
    kind, raw, encoding = declared_format(request), b"".join(raw_chunks(request)), request.part.encoding
    if encoding == "utf-8" and (declared := _DECLARED_ENCODING.match(raw)):
        encoding = declared[1].decode().lower()
    mark, encoding = mark_and_encoding(raw, encoding)
    if not mark and b"\0" in raw[:4]:
        raise CannotEditError("its file is UTF-16 with no byte-order mark")
    content = raw[len(mark) :].decode(encoding).encode()
    edits = {edit.record: edit for job in jobs for edit in job.edits}
    replacements: list[Replacement] = []
    first = 0
    for (start, end), rows in zip(_units(content, UNIT_TAGS[kind]), rows_per_unit(request, kind), strict=True):
        own = [edits[record] for record in range(first, first + rows) if record in edits]
        first += rows
        if own and sum(edit.drop for edit in own) == rows:
            before = content[max(start - 200, 0) : start]
            indent = len(before) - len(before.rstrip())
            replacements.append((start - indent, end, b""))
        elif own:
            unit = masked = content[start:end].decode()
            for edit in own:
                if edit.drop:
                    edit.refuse("its translation unit has other rows, which stay")
                elif edit.anchors:
                    edit.refuse(NO_SPAN_EDITS)
                elif edit.masks:
                    edit.masks.find(unit)  # The source is shared, and another row's masks may have changed it.
                    masked = edit.masks.in_text(masked)
            replacements.append((start, end, masked.encode()))
    target.write_bytes(mark + spliced(content, replacements).decode().encode(encoding))


def _units(content: bytes, tags: Collection[str]) -> list[Extent]:
    """Where each element with one of these tags is. The reader has refused any document that declares an entity."""
    parser, starts, extents = expat.ParserCreate("utf-8"), list[int](), list[Extent]()

    def start(name: str, _: object) -> None:
        if name.rpartition(":")[2] in tags:
            starts.append(parser.CurrentByteIndex)

    def end(name: str) -> None:
        if name.rpartition(":")[2] in tags:
            first = starts.pop()
            tag = next(_START_TAG.finditer(content, first))
            last = tag.end() if tag[0].endswith(b"/>") else content.index(b">", parser.CurrentByteIndex) + 1
            if not starts:
                extents.append((first, last))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(content, True)
    return extents
