"""A zip or tar archive as a source."""

import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO

from corpus_audit.contract.locations import ARCHIVE_SUFFIX
from corpus_audit.errors import UnreadableError
from corpus_audit.sources.compression import compression_of, refuse_inflation, unpacked_chunks
from corpus_audit.sources.hashing import confirm_unchanged, pin_file
from corpus_audit.sources.listing import (
    MAX_FILES,
    Listing,
    hidden_among,
    in_order,
    is_litter,
    other_archive,
    refuse_other_archives,
)
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_UTF8_NAMES = 0x800
_ENCRYPTED = 0x1
_SIGNATURES = {b"Rar!": ".rar", b"7z\xbc\xaf": ".7z"}
_CHUNK_BYTES = 1 << 20


def open_archive(path: Path, store: Store) -> Listing | None:
    """Return the files in a zip or tar archive, or None if the path is not an archive."""
    if not path.is_file():
        return None
    refuse_other_archives([path.name])
    if not (suffix := ARCHIVE_SUFFIX.search(path.name)):
        return None
    return ZipArchive(path, store) if suffix[0].lower() == ".zip" else TarArchive(path, store)


def open_zip(file: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    """Return a zip that is within the limits. Python never unpacks more of a member than its entry declares."""
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise UnreadableError(f"{name} holds {len(members):,} files; the limit is {MAX_FILES:,}. Use fewer.")
    refuse_inflation(name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


class _Packed[Member](Listing):
    """An archive whose members are unpacked when first asked for, under names of the store's choosing."""

    _kind: str
    _errors: tuple[type[Exception], ...]

    def __init__(self, path: Path, store: Store) -> None:
        self._name, self._store, self._pinned = path.name, store, pin_file(path, path.name, store)
        with path.open("rb") as file:
            if real_suffix := _SIGNATURES.get(file.read(4)):
                raise other_archive(path.name, real_suffix)
        members: dict[str, Member] = {}
        try:
            for written, member in self._files(path):
                name = self._checked(written)
                if name in members:
                    raise UnreadableError(f"{self._name} holds {name} twice. Pack it again with one copy.")
                if name and not name.endswith("/"):
                    members[name] = member
        except self._errors as error:
            raise self._damaged(error) from None
        tops = {name.partition("/")[0] if "/" in name else "" for name in members if not is_litter(name)}
        self.top = f"{min(tops)}/" if len(tops) == 1 and min(tops) else ""
        self._members = {name.removeprefix(self.top): member for name, member in members.items()}
        self.names = in_order([name for name in self._members if not is_litter(name)])
        self.hidden = hidden_among(self._members)

    @abstractmethod
    def _files(self, path: Path) -> Iterable[tuple[str, Member]]:
        """Open the archive, and return each member with its name."""

    @abstractmethod
    def _content(self, name: str, member: Member) -> IO[bytes]:
        """Open one member."""

    def fetch(self, name: str) -> Path:
        target = self._store.unpacked / digest(self._pinned.sha256, name)
        if not target.exists():
            with self._store.scratch.building(target) as folder, (folder / "file").open("wb") as copy:
                try:
                    with self._content(name, self._members[name]) as content:
                        shutil.copyfileobj(content, copy, _CHUNK_BYTES)
                except self._errors as error:
                    raise self._damaged(error) from None
                finally:
                    confirm_unchanged(self._pinned, self._name)
        return target / "file"

    def _checked(self, name: str) -> str:
        if name != name.encode(errors="replace").decode():
            raise UnreadableError(f"The file name {name!a} in {self._name} is not UTF-8. Rename the file.")
        name = name.replace("\\", "/").removeprefix("./")
        if PureWindowsPath(name).anchor or ".." in name.split("/"):
            raise UnreadableError(f"{self._name} holds '{name}', a path that leads out of it. Pack it again.")
        return name

    def _link(self, name: str) -> UnreadableError:
        return UnreadableError(f"{name} in {self._name} is a link. Pack the file itself.")

    def _damaged(self, cause: object) -> UnreadableError:
        return UnreadableError(f"{self._name} is not a whole {self._kind} file ({cause}). Pack it and send it again.")


class ZipArchive(_Packed[zipfile.ZipInfo]):
    """A zip file."""

    _kind, _errors = "zip", ZIP_ERRORS

    def _files(self, path: Path) -> Iterable[tuple[str, zipfile.ZipInfo]]:
        self._zip = open_zip(path, path.name)
        for member in self._zip.infolist():
            name = member.filename
            if not member.flag_bits & _UTF8_NAMES:
                # macOS and Linux write UTF-8 names without saying so, and Python then reads them as CP437.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            yield name, member

    def _content(self, name: str, member: zipfile.ZipInfo) -> IO[bytes]:
        if stat.S_ISLNK(member.external_attr >> 16):
            raise self._link(name)
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableError(f"{self._name} has a password. Pack it again without one.")
        return self._zip.open(member)


class TarArchive(_Packed[tarfile.TarInfo]):
    """A tar file, compressed or not."""

    _kind, _errors = "tar", (tarfile.TarError,)

    def _files(self, path: Path) -> Iterable[tuple[str, tarfile.TarInfo]]:
        self._plain = self._uncompressed(path)
        with tarfile.open(self._plain, "r:", encoding="utf-8") as archive:
            members = list(islice(archive, MAX_FILES + 1))
            if len(members) > MAX_FILES:
                raise UnreadableError(f"{self._name} holds more than {MAX_FILES:,} files. Use fewer.")
            end = archive.offset
        # Python takes a header that is cut off or damaged for the end, which is really a block of zeros.
        with self._plain.open("rb") as file:
            file.seek(end)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise self._damaged("it stops before its end")
        refuse_inflation(self._name, self._pinned.size, sum(member.size for member in members))
        return [(member.name, member) for member in members if not member.isdir()]

    def _content(self, name: str, member: tarfile.TarInfo) -> IO[bytes]:
        if not member.isfile():
            raise self._link(name)
        content = tarfile.open(self._plain, "r:").extractfile(member)  # noqa: SIM115
        assert content
        return content

    def _uncompressed(self, path: Path) -> Path:
        """Return the tar file with no compression, so that one member can be read without those before it."""
        compression = compression_of(re.sub(r"(?i)\.t(gz|bz2|xz|zst)$", r".\1", self._name))
        if not compression:
            return path
        target = self._store.unpacked / digest(self._pinned.sha256)
        if not target.exists():
            with self._store.scratch.building(target) as folder, (folder / "file").open("wb") as copy:
                try:
                    copy.writelines(unpacked_chunks(path, self._name, compression, _CHUNK_BYTES))
                finally:
                    confirm_unchanged(self._pinned, self._name)
        return target / "file"
