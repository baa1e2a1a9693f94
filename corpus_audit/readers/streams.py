"""A file's bytes as UTF-8, in pieces of bounded size."""

import codecs
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Numbers, Request
from corpus_audit.sources.compression import compression_of, unpacked_chunks

BLOCK_BYTES = 8 << 20
LONGEST_LINE = 64 << 20
NOT_UTF8 = "it holds bytes that are not UTF-8"
BOM = "\ufeff".encode()


class Block(NamedTuple):
    """Whole lines."""

    data: bytes
    damaged: bool
    """Some line in it is not UTF-8."""


def raw_chunks(request: Request) -> Iterator[bytes]:
    """Return the content, unpacked."""
    return unpacked_chunks(request.path, request.name, compression_of(request.name), BLOCK_BYTES)


@contextmanager
def unpacked(request: Request) -> Iterator[Path]:
    """Yield a path to the content, for formats that are not read from start to end."""
    if not compression_of(request.name):
        yield request.path
        return
    with request.scratch.folder() as folder:
        with (folder / "file").open("wb") as file:
            file.writelines(raw_chunks(request))
        yield folder / "file"


def chunks(request: Request) -> Iterator[bytes]:
    """Yield the content as UTF-8, with no byte-order mark."""
    pieces = raw_chunks(request) if request.part.encoding == "utf-8" else _recoded(request)
    first = next(pieces, b"")
    if first.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in first[:2]:
        raise wrong_encoding(request, 1)
    yield first.removeprefix(BOM)
    yield from pieces


def blocks(request: Request) -> Iterator[Block]:
    rest, offset = b"", 0
    for piece, following in pairwise(chain(chunks(request), [None])):
        assert piece is not None
        # A carriage return at the very end may be half of a CRLF.
        end = len(piece) if following is None else piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if not end and following is not None:
            rest += piece
            if len(rest) > LONGEST_LINE:
                raise too_long(request, _line_at(request, offset))
        elif data := b"".join([rest, memoryview(piece)[:end]]):
            damaged = not is_utf8(data)
            if damaged:
                _refuse_other_encoding(request, data, offset)
            yield Block(data if data.endswith((b"\n", b"\r")) else data + b"\n", damaged)
            rest, offset = piece[end:], offset + len(data)


def read_ahead[T](items: Iterator[T]) -> Iterator[T]:
    """Yield the items, each made on another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def is_utf8(data: bytes) -> bool:
    try:
        pieces_of(data, np.array([0, len(data)])).view(pa.string()).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def as_text(pieces: pa.Array, damaged: bool) -> pa.Array:
    """Return pieces of a block as text, with null for each that is not UTF-8."""
    if damaged:
        pieces = pa.array([piece if is_utf8(piece) else None for piece in pieces.to_pylist()], pa.binary())
    return pieces.view(pa.string())


def pieces_of(data: bytes | memoryview, offsets: Numbers) -> pa.Array:
    """Return the bytes between each offset and the next, not copied."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def lines_of(data: bytes) -> pa.Array:
    """Return each line with its end. Only a line feed ends a line, unless there is none."""
    end = ord("\n" if b"\n" in data[:-1] or b"\r" not in data[:-2] else "\r")
    after_ends = np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == end) + 1
    if end == ord("\r") and data.endswith(b"\r\n"):
        after_ends = after_ends[:-1]
    return pieces_of(data, np.concatenate([[0], after_ends, [len(data)]]))


def _refuse_other_encoding(request: Request, data: bytes, offset: int) -> None:
    """Raise an error if most lines beyond ASCII are not UTF-8. A few damaged ones are only findings."""
    beyond_ascii = [(number, line) for number, line in enumerate(data.splitlines()) if not line.isascii()]
    damaged = [number for number, line in beyond_ascii if not is_utf8(line)]
    if len(damaged) * 2 > len(beyond_ascii):
        raise wrong_encoding(request, _line_at(request, offset) + damaged[0])


def _line_at(request: Request, offset: int) -> int:
    line = 1
    for piece in chunks(request):
        line += piece.count(b"\n", 0, offset)
        if (offset := offset - len(piece)) <= 0:
            break
    return line


def wrong_encoding(request: Request, line: int | None) -> UnreadableError:
    place = f"{request.name}, line {line}" if line else request.name
    return UnreadableError(
        f"{place}: this is not {request.part.encoding.upper()} text. Save the file as UTF-8.",
        advice=f"Or name its `encoding` in the contract, as in {{files: {request.name}, encoding: cp1256}}. "
        "Arabic Windows writes cp1256, and Excel's 'Unicode text' is utf-16.",
    )


def too_long(request: Request, line: int) -> UnreadableError:
    return UnreadableError(
        f"{request.name}, line {line}: a row is longer than the limit of {LONGEST_LINE >> 20} MB. "
        "Check the file's format and its line ends."
    )


def _recoded(request: Request) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(raw_chunks(request), request.part.encoding))
    except UnicodeError:
        raise wrong_encoding(request, None) from None
