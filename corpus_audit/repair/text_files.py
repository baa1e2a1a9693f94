"""Edit a text file. The editor of each format gives the ranges of bytes to replace, counted in UTF-8."""

import codecs
import mmap
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from corpus_audit.readers.batches import Numbers, Request
from corpus_audit.readers.streams import BLOCK_BYTES, BOM, blocks, chunks, lines_of, raw_chunks
from corpus_audit.repair.edits import Job
from corpus_audit.repair.splicing import Replacement

Editor = Callable[[Job, Any], Iterator[Replacement]]
"""Takes a job and the file's content, mapped into memory."""
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    BOM: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def edit_text(editor: Editor, jobs: Sequence[Job], target: Path) -> None:
    """Write one text file with the edits of its jobs. It keeps its encoding, byte-order mark and line ends."""
    request = jobs[0].request
    with request.scratch.folder() as folder, (folder / "utf8").open("w+b") as file:
        # The last line is given an end, as the readers give it one; it is not written out.
        file.writelines(chain(chunks(request), [b"\n"]))
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content, target.open("wb") as out:
            replacements = sorted({replacement for job in jobs for replacement in editor(job, content)})
            mark, encoding = mark_and_encoding(next(raw_chunks(request), b""), request.part.encoding)
            encode = _encoder(encoding)
            out.write(mark)
            position, size = 0, len(content) - 1
            for start, end, replacement in [*replacements, (size, size, b"")]:
                if start < position and replacement:
                    continue  # Two splits share this line, and one has replaced it already.
                for offset in range(position, start, BLOCK_BYTES):
                    out.write(encode(content[offset : min(offset + BLOCK_BYTES, start)]))
                out.write(encode(replacement))
                position = max(position, end)


def mark_and_encoding(head: bytes, encoding: str) -> tuple[bytes, str]:
    """The byte-order mark that a file starts with, if any, and the encoding of what follows it."""
    for mark, marked in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark) and encoding.startswith("utf"):
            return mark, marked
    return b"", encoding.removesuffix("-sig")


def line_starts(request: Request, any_end: bool = False) -> Numbers:
    """The offset of each line, and then the size. With `any_end`, a lone carriage return always ends a line too."""
    lengths: list[Any] = [[0]]
    for block in blocks(request):
        if any_end:
            lengths.append(np.fromiter(map(len, block.data.splitlines(keepends=True)), np.int64))
        else:
            lengths.append(pc.binary_length(lines_of(block.data)).to_numpy())
    starts: Numbers = np.cumsum(np.concatenate(lengths))
    return starts


def _encoder(encoding: str) -> Callable[[bytes], bytes]:
    if encoding == "utf-8":
        return bytes
    decoder = codecs.getincrementaldecoder("utf-8")()
    return lambda data: decoder.decode(data).encode(encoding)
