"""Edit files with a row on each line, and CoNLL files, which have a row in each block of lines."""

import re
from collections.abc import Iterator
from typing import Any

from corpus_audit.readers.conll_layout import DOCUMENT_START
from corpus_audit.repair.edits import NO_SPAN_EDITS, Job
from corpus_audit.repair.masks import Masks
from corpus_audit.repair.splicing import Replacement
from corpus_audit.repair.text_files import line_starts

_OF_THE_DOCUMENT = re.compile(r"#\s*(newdoc|newpar|global\.)")


def edit_lines(job: Job, content: Any) -> Iterator[Replacement]:
    starts = line_starts(job.request).tolist()
    for edit in job.edits:
        start, end = starts[edit.line - 1], starts[edit.line]
        if edit.drop:
            yield start, end, b""
        elif edit.anchors:
            edit.refuse(NO_SPAN_EDITS)
        elif edit.masks:
            line = content[start:end].rstrip(b"\r\n")
            yield start, start + len(line), edit.masks.in_cell(line.decode()).encode()


def edit_conll(job: Job, content: Any) -> Iterator[Replacement]:
    """A dropped sentence takes its comments and the empty line after it. Those that open a document stay."""
    starts = line_starts(job.request).tolist()
    for edit in job.edits:
        lines, empty_line = [], None
        for index in range(edit.line - 1, len(starts) - 1):
            line = content[starts[index] : starts[index + 1]].rstrip(b"\r\n").decode(errors="replace")
            if not line.strip(" \t"):
                empty_line = index
            if empty_line is not None or line.startswith(DOCUMENT_START):
                break
            lines.append(line)
        if edit.drop:
            gone = [index for index, line in enumerate(lines, edit.line - 1) if not _OF_THE_DOCUMENT.match(line)]
            yield from ((starts[index], starts[index + 1], b"") for index in [*gone, empty_line] if index is not None)
        elif edit.anchors:
            edit.refuse(NO_SPAN_EDITS)
        elif edit.masks:
            masked = _masked_sentence(lines, edit.masks, job.request.part.delimiter)
            for index, (old, new) in enumerate(zip(lines, masked, strict=True), edit.line - 1):
                yield starts[index], starts[index] + len(old.encode()), new.encode()


def _masked_sentence(lines: list[str], masks: Masks, delimiter: str | None) -> list[str]:
    """Each column is masked as a run of tokens, and then each line as a whole, for the comments."""
    usual_delimiter = "\t" if any("\t" in line for line in lines) else " +"
    between = re.escape(delimiter) if delimiter else usual_delimiter
    rows = [re.split(f"({between})", line) for line in lines]
    # The line of a range, such as 3-4 in CoNLL-U, would interrupt the run.
    tokens = [row for row in rows if not re.match(r"# |\d+-\d+\t", "".join(row))]
    for column in range(0, max(map(len, tokens), default=0), 2):
        filled = [row for row in tokens if column < len(row)]
        for row, token in zip(filled, masks.in_tokens([row[column] for row in filled]), strict=True):
            row[column] = token
    return [masks.in_text("".join(row)) for row in rows]
