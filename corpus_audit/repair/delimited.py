"""Edit CSV and TSV files."""

from collections.abc import Iterator
from typing import Any

from corpus_audit.readers.delimited import find_layout
from corpus_audit.readers.formats import DELIMITERS, declared_format
from corpus_audit.repair.cells import edited_cells
from corpus_audit.repair.edits import Job
from corpus_audit.repair.splicing import Replacement
from corpus_audit.repair.text_files import line_starts


def edit_delimited(job: Job, content: Any) -> Iterator[Replacement]:
    layout = find_layout(job.request, DELIMITERS[declared_format(job.request)])
    assert layout
    syntax, starts = layout.syntax, line_starts(job.request, any_end=True)
    for edit in job.edits:
        start = int(starts[edit.line - 1])
        end, cells = syntax.next_record(content, start)
        if edit.drop:
            yield start, end, b""
        elif not cells:
            edit.refuse("its quotes are not well formed")
        else:
            extents = syntax.cell_extents(content[start:end])
            for index, cell in edited_cells(layout.names, cells, edit, job).items():
                first, last = extents[index]
                if syntax.quoted and (content[start + first] == ord('"') or syntax.delimiter in cell):
                    cell = '"' + cell.replace('"', '""') + '"'
                yield start + first, start + last, cell.encode()
