"""Line-aligned text files: line n of each file is a cell of row n."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Batch, Reject, Request
from corpus_audit.readers.streams import NOT_UTF8, as_text, blocks, lines_of


def read_line_files(columns: Sequence[str], requests: Sequence[Request]) -> Iterator[Batch]:
    streams = [text_lines(request) for request in requests]
    waiting: list[pa.Array | None] = [next(stream, None) for stream in streams]
    done = 0
    while all(lines is not None for lines in waiting):
        ready = [lines for lines in waiting if lines is not None]
        count = min(map(len, ready))
        cells = pa.table([lines[:count] for lines in ready], names=list(columns))
        numbers = np.arange(done + 1, done + count + 1)
        sound, rejects = np.ones(count, bool), []
        for request, column in zip(requests, cells, strict=True):
            damaged = column.is_null().to_numpy() & sound
            rejects += [Reject(int(line), f"in {request.name} {NOT_UTF8}", "") for line in numbers[damaged]]
            sound &= ~damaged
        yield Batch(cells.filter(sound) if rejects else cells, numbers[sound], rejects)
        done += count
        waiting = [
            a[count:] if len(a) > count else next(stream, None) for a, stream in zip(ready, streams, strict=True)
        ]
    counts = [done + len(lines or ()) + sum(map(len, stream)) for lines, stream in zip(waiting, streams, strict=True)]
    if len(set(counts)) > 1:
        lengths = ", ".join(f"{request.name} has {count:,}" for request, count in zip(requests, counts, strict=True))
        raise UnreadableError(
            f"Line-aligned files must have the same number of lines: {lengths}. "
            "Look for a lost line, a line break inside a text, or empty lines at the end."
        )


def read_text_file(column: str, request: Request) -> Iterator[Batch]:
    """Yield a row for each line, but for the blank lines at the end of the file."""
    blank: list[Batch] = []
    for batch in read_line_files([column], [request]):
        end = len(batch.lines)
        while end and not batch.cells[0][end - 1].as_py().strip():
            end -= 1
        if end or batch.rejects:
            yield from blank
            yield replace(batch, cells=batch.cells[:end], lines=batch.lines[:end])
            blank = []
        blank.append(Batch(batch.cells[end:], batch.lines[end:]))


def text_lines(request: Request) -> Iterator[pa.Array]:
    """Yield the lines without their ends; null for one that is not UTF-8."""
    for block in blocks(request):
        lines = lines_of(block.data.replace(b"\r\n", b"\n") if b"\r" in block.data else block.data)
        yield as_text(pc.binary_slice(lines, 0, -1), block.damaged)
