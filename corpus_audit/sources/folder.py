"""A folder, or a single file, as a source."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from corpus_audit.errors import UnreadableError
from corpus_audit.sources.hashing import stamp
from corpus_audit.sources.listing import MAX_FILES, Listing, in_order, is_litter
from corpus_audit.store.home import FORMAT_FILE
from corpus_audit.store.keys import digest


class Folder(Listing):
    def __init__(self, path: Path) -> None:
        self._root = path if path.is_dir() else path.parent
        names = list(islice(_walk(path), MAX_FILES + 1)) if path.is_dir() else [path.name]
        if len(names) > MAX_FILES:
            raise UnreadableError(f"The delivery has more than {MAX_FILES:,} files. Put the data in fewer.")
        self.hidden = sorted(name for name in names if path.is_dir() and (name.endswith("/") or is_litter(name)))
        self.names = in_order(list(set(names) - set(self.hidden)))

    def fetch(self, name: str) -> Path:
        path = Path(os.path.realpath(self._root / name))
        if not path.is_relative_to(self._root):
            raise UnreadableError(f"{name} is a link that leads out of the delivery. Deliver the file itself.")
        if not path.is_file():
            raise UnreadableError(f"{name} is not an ordinary file. Deliver the file itself.")
        return path


def tree_stamp(path: Path) -> str:
    """Return a hash that changes whenever anything in a file or folder does."""
    below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names) if path.is_dir() else [path]
    return digest(sorted((ascii(file.name), stamp(file)) for file in islice(below, MAX_FILES)))


def _walk(root: Path) -> Iterator[str]:
    """Yield the name of each file, and of each folder that is not entered, with a slash at its end."""

    def refuse(error: OSError) -> None:
        folder = Path(error.filename).relative_to(root).as_posix()
        raise UnreadableError(f"The folder '{folder}' cannot be listed: {error.strerror}. Check its permissions.")

    for folder, folders, files in os.walk(root, onerror=refuse):
        # Neither a store nor a virtual environment that happens to lie in the folder is part of the delivery.
        if FORMAT_FILE in files or "pyvenv.cfg" in files:
            folders.clear()
            yield f"{Path(folder).relative_to(root).as_posix()}/"
            continue
        yield from (f"{Path(folder, name).relative_to(root).as_posix()}/" for name in folders if is_litter(name))
        folders[:] = [name for name in folders if not is_litter(name)]
        # A link to a folder is not followed. It is listed as a file, so that it does not go unmentioned.
        for file in [*files, *(name for name in folders if Path(folder, name).is_symlink())]:
            name = Path(folder, file).relative_to(root).as_posix()
            if name != name.encode(errors="replace").decode():
                raise UnreadableError(f"The file name {name!a} is not UTF-8. Rename the file.")
            yield name
