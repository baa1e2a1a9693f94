"""Files that are compressed one by one: gzip, bzip2, xz and Zstandard."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Literal, cast

from corpus_audit.errors import UnreadableError

MAX_UNPACKED_BYTES = 50 * 10**9
MAX_INFLATION = 200
INFLATION_CHECKED_FROM = 10**9
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}


def compression_of(name: str) -> str | None:
    """Return the compression that a file's extension names."""
    return _COMPRESSIONS.get(PurePosixPath(name.lower()).suffix)


def without_compression(name: str) -> str:
    """Return the name that a file has once it is unpacked."""
    return name.rpartition(".")[0] if compression_of(name) else name


@contextmanager
def open_compressed(path: Path, compression: str | None, mode: Literal["rb", "wb"] = "rb") -> Iterator[IO[bytes]]:
    """Open a file so that it is unpacked as it is read, or packed as it is written."""
    with path.open(mode) as raw:
        match compression:
            case "gzip":
                file = cast(IO[bytes], gzip.GzipFile("", mode, compresslevel=4, fileobj=raw, mtime=0))
            case "bzip2":
                file = bz2.BZ2File(raw, mode)
            case "xz":
                file = lzma.LZMAFile(raw, mode)  # noqa: SIM115
            case "zstd":
                file = cast(IO[bytes], zstd.ZstdFile(raw, mode))
            case _:
                file = raw
        with file:
            yield file


def unpacked_chunks(path: Path, name: str, compression: str | None, size: int) -> Iterator[bytes]:
    """Yield a file's content in pieces of `size` bytes, unpacked within the limits."""
    packed, unpacked = path.stat().st_size, 0
    try:
        with open_compressed(path, compression) as file:
            while chunk := file.read(size):
                unpacked += len(chunk)
                if compression:
                    refuse_inflation(name, packed, unpacked)
                yield chunk
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise UnreadableError(f"{name} is not a whole {compression} file ({error}). Pack it again.") from None


def refuse_inflation(name: str, packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES or unpacked > max(INFLATION_CHECKED_FROM, packed * MAX_INFLATION):
        raise UnreadableError(
            f"{name} unpacks to {unpacked / 1e9:,.1f} GB or more. The limit is {MAX_UNPACKED_BYTES / 1e9:g} GB, "
            f"and past {INFLATION_CHECKED_FROM / 1e9:g} GB, {MAX_INFLATION} times the packed size. "
            "Deliver the files unpacked, or in smaller parts."
        )
