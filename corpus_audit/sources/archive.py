"""A zip as a source."""

import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from corpus_audit.errors import UnreadableError
from corpus_audit.sources.compression import refuse_inflation
from corpus_audit.sources.hashing import confirm_unchanged, pin_file
from corpus_audit.sources.listing import MAX_FILES, Listing, in_order, is_litter
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_UTF8_NAMES = 0x800
_ENCRYPTED = 0x1


def open_zip(file: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    """A zip within the limits. Python never unpacks more of a member than its entry declares."""
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise UnreadableError(f"{name} holds {len(members):,} files; the limit is {MAX_FILES:,}. Use fewer.")
    refuse_inflation(name, sum(m.compress_size for m in members), sum(m.file_size for m in members))
    return archive


class Archive(Listing):
    """Members are unpacked when first asked for, under names of the store's choosing."""

    def __init__(self, path: Path, store: Store) -> None:
        self._name, self._store, self._pinned = path.name, store, pin_file(path, path.name, store)
        try:
            self._zip = open_zip(path, path.name)
        except ZIP_ERRORS as error:
            raise self._damaged(error) from None
        members: dict[str, zipfile.ZipInfo] = {}
        for member in self._zip.infolist():
            name = self._checked_name(member)
            if name in members:
                raise UnreadableError(f"{self._name} holds {name} twice. Pack it again with one copy.")
            if not name.endswith("/") and name and not is_litter(name):
                members[name] = member
        tops = {name.partition("/")[0] if "/" in name else "" for name in members}
        self.top = f"{min(tops)}/" if len(tops) == 1 and min(tops) else ""
        self._members = {name.removeprefix(self.top): member for name, member in members.items()}
        self.names = in_order(list(self._members))

    def fetch(self, name: str) -> Path:
        member = self._members[name]
        if stat.S_ISLNK(member.external_attr >> 16):
            raise UnreadableError(f"{name} in {self._name} is a link. Pack the file itself.")
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableError(f"{self._name} has a password. Pack it again without one.")
        target = self._store.unpacked / digest(self._pinned.sha256, name)
        if not target.exists():
            with self._store.scratch.building(target) as folder, (folder / "file").open("wb") as copy:
                try:
                    with self._zip.open(member) as content:
                        shutil.copyfileobj(content, copy, 1 << 20)
                except ZIP_ERRORS as error:
                    raise self._damaged(error) from None
                finally:
                    confirm_unchanged(self._pinned, self._name)
        return target / "file"

    def _checked_name(self, member: zipfile.ZipInfo) -> str:
        name = member.filename
        if not member.flag_bits & _UTF8_NAMES:
            # macOS and Linux write UTF-8 names without saying so, and Python then reads them as CP437.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/").removeprefix("./")
        if PureWindowsPath(name).anchor or ".." in name.split("/"):
            raise UnreadableError(f"{self._name} holds '{name}', a path that leads out of it. Pack it again.")
        return name

    def _damaged(self, error: Exception) -> UnreadableError:
        return UnreadableError(f"{self._name} is not a whole zip file ({error}). Pack it and send it again.")
