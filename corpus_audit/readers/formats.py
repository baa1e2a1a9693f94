"""Which reader takes which file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from corpus_audit.contract.parts import Format
from corpus_audit.errors import UnreadableError, listed
from corpus_audit.readers.batches import Batch, Request, fold_header, renamed
from corpus_audit.readers.columnar import read_columnar
from corpus_audit.readers.conll import read_conll
from corpus_audit.readers.conll_layout import TOKENS, conll_format
from corpus_audit.readers.delimited import read_delimited
from corpus_audit.readers.exports import flattened
from corpus_audit.readers.headers import ROWS_SEARCHED
from corpus_audit.readers.joining import joined
from corpus_audit.readers.json_document import read_json
from corpus_audit.readers.label_studio import tidied_flat_export
from corpus_audit.readers.line_files import read_line_files, read_text_file
from corpus_audit.readers.streams import chunks
from corpus_audit.readers.token_tables import merged_sentences
from corpus_audit.readers.translations import read_translations
from corpus_audit.readers.workbook import read_workbook
from corpus_audit.sources.listing import format_of, refuse_other_archives, suffix_of

DELIMITERS = {"csv": ",", "tsv": "\t"}
TEXT = "text"
_HEAD_BYTES = 1 << 16
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def declared_format(request: Request) -> Format:
    """Return the contract's format for a file, else the one that its extension stands for."""
    part = request.part
    if part.format:
        return part.format
    found = format_of(request.name)
    may_be_conll = found in (None, "tsv") and TOKENS in request.expected and not part.sentence_id
    if may_be_conll and (conll := conll_format(request)):
        return conll
    if suffix_of(request.name) == ".txt" and _is_plain_text(request):
        return "txt"
    if found:
        return found
    refuse_other_archives([request.name])
    raise UnreadableError(
        f"The name {request.name} does not tell its format. Give it the extension of its format, such as .csv.",
        advice=f"Or give `format` in the contract: {listed(get_args(Format), quote='')}.",
    )


def read_batches(requests: Sequence[Request]) -> Iterator[Batch]:
    """Return the rows of one file with the files that are joined to it, or of one set of line-aligned files."""
    for request in requests:
        with request.path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise UnreadableError(f"{request.name} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    request, part = requests[0], requests[0].part
    if part.lines:
        return read_line_files(list(part.lines), requests)
    batches = _read_file(request)
    if part.rename:
        batches = (_renamed(request, batch) for batch in batches)
    if part.sentence_id:
        batches = merged_sentences(request, batches)
    if part.join:
        batches = joined(request, batches, joined_batches(requests))
    return batches


def joined_requests(requests: Sequence[Request]) -> list[Request]:
    """Return a request for each file that is joined to the first, with the settings of the `join`."""
    join = requests[0].part.join
    if not join:
        return []
    return [replace(other, part=join.as_part(), expected=other.header_names) for other in requests[1:]]


def joined_batches(requests: Sequence[Request]) -> Iterator[tuple[Request, Batch]]:
    """Yield the batches of the files that are joined to the first, each with its file's request."""
    for other in joined_requests(requests):
        for batch in read_batches([other]):
            yield other, batch


def _read_file(request: Request) -> Iterator[Batch]:
    match kind := declared_format(request):
        case "csv" | "tsv":
            return map(tidied_flat_export, read_delimited(request, DELIMITERS[kind]))
        case "json" | "jsonl":
            integers = _integer_keys(request)
            return (replace(batch, integer_columns=integers) for batch in flattened(request, read_json(request, kind)))
        case "parquet" | "arrow":
            return read_columnar(request, kind)
        case "xlsx":
            return read_workbook(request)
        case "conll" | "conllu":
            return read_conll(request, kind)
        case "tmx" | "xliff":
            return read_translations(request, kind)
        case "txt":
            return read_text_file(request.part.header[0] if request.part.header else TEXT, request)


def _integer_keys(request: Request) -> set[str]:
    """Return the keys whose values, at the start of a JSON file, are numbers with no quotes or lists of them."""
    found = re.findall(rb'"([^"\\]{1,100})"\s*+:\s*+\[?\s*+-?\d', next(chunks(request))[:_HEAD_BYTES])
    return {key.decode(errors="replace") for key in found}


def _is_plain_text(request: Request) -> bool:
    """Return whether a .txt file is lines of text, and not a table: it has neither a header nor tabs."""
    if request.part.header or request.part.delimiter or TEXT not in request.header_names:
        return False
    head = next(chunks(request))[:_HEAD_BYTES].splitlines()
    lines = [line.decode(errors="replace") for line in head if line.strip()][:ROWS_SEARCHED]
    if sum("\t" in line for line in lines) * 2 > len(lines):
        return False
    first_cells = [cell.strip('" ') for line in lines[:4] for cell in re.split("[,;|\t]", line)]
    return not any(fold_header(cell) in request.header_names for cell in first_cells)


def _renamed(request: Request, batch: Batch) -> Batch:
    new_names = request.part.rename
    return replace(
        batch,
        cells=batch.cells.rename_columns([renamed(name, new_names) for name in batch.cells.column_names]),
        class_names={renamed(name, new_names): classes for name, classes in batch.class_names.items()},
        integer_columns=batch.integer_columns and [renamed(name, new_names) for name in batch.integer_columns],
    )
