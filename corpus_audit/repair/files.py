"""Write one edited file, in the format and with the compression that it has."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from corpus_audit.readers.formats import declared_format
from corpus_audit.repair.columnar import edit_columnar
from corpus_audit.repair.delimited import edit_delimited
from corpus_audit.repair.edits import CannotEditError, Job
from corpus_audit.repair.json_files import edit_json
from corpus_audit.repair.line_files import edit_conll, edit_lines
from corpus_audit.repair.text_files import edit_text
from corpus_audit.repair.workbooks import edit_workbook
from corpus_audit.repair.xml_files import edit_translations
from corpus_audit.sources.compression import compression_of, open_compressed


def write_edited(jobs: Sequence[Job], target: Path) -> None:
    """Write one file with the edits of its jobs. If it cannot be edited at all, each of them is refused."""
    request = jobs[0].request
    compression = compression_of(request.name)
    with request.scratch.folder() as scratch:
        edited = scratch / "file" if compression else target
        try:
            _edit(jobs, edited)
        except CannotEditError as reason:
            for job in jobs:
                for edit in job.edits:
                    edit.refuse(str(reason))
            return
        if compression:
            with edited.open("rb") as content, open_compressed(target, compression, "wb") as packed:
                shutil.copyfileobj(content, packed)


def _edit(jobs: Sequence[Job], target: Path) -> None:
    request = jobs[0].request
    match "txt" if request.part.lines else declared_format(request):
        case "parquet" | "arrow":
            edit_columnar(jobs, target)
        case "xlsx":
            edit_workbook(jobs, target)
        case "tmx" | "xliff":
            edit_translations(jobs, target)
        case "csv" | "tsv":
            edit_text(edit_delimited, jobs, target)
        case "json" | "jsonl":
            edit_text(edit_json, jobs, target)
        case "conll" | "conllu":
            edit_text(edit_conll, jobs, target)
        case "txt":
            edit_text(edit_lines, jobs, target)
        case other:
            raise CannotEditError(f"{other} files are not edited")
