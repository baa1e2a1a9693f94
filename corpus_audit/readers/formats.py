"""Which reader takes which file."""

from collections.abc import Iterator, Sequence

from corpus_audit.contract.parts import Format
from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Batch, Request
from corpus_audit.readers.columnar import read_columnar
from corpus_audit.readers.delimited import read_delimited
from corpus_audit.readers.exports import flattened
from corpus_audit.readers.json_document import read_json
from corpus_audit.readers.line_files import read_line_files
from corpus_audit.readers.workbook import read_workbook
from corpus_audit.sources.listing import format_of

DELIMITERS = {"csv": ",", "tsv": "\t"}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def declared_format(request: Request) -> Format:
    if found := request.part.format or format_of(request.name):
        return found
    raise UnreadableError(
        f"The name {request.name} does not tell its format. Give `format` in the contract: "
        "csv, tsv, jsonl, json, parquet, arrow or xlsx. For plain lines of text, use `lines`."
    )


def read_batches(requests: Sequence[Request]) -> Iterator[Batch]:
    """The rows of one file, or of one set of line-aligned files."""
    for request in requests:
        with request.path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise UnreadableError(f"{request.name} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    request = requests[0]
    if request.part.lines:
        return read_line_files(list(request.part.lines), requests)
    match kind := declared_format(request):
        case "csv" | "tsv":
            return read_delimited(request, DELIMITERS[kind])
        case "json" | "jsonl":
            return flattened(request, read_json(request, kind))
        case "parquet" | "arrow":
            return read_columnar(request, kind)
        case "xlsx":
            return read_workbook(request)
