"""The files of a source, by name, whatever holds them."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from fsspec.utils import glob_translate

from corpus_audit.contract.parts import PLACEHOLDER, Format
from corpus_audit.errors import UnreadableError
from corpus_audit.sources.compression import compression_of, without_compression
from corpus_audit.sources.revision import PAPERWORK

MAX_FILES = 200_000
_FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".txt": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arrow": "arrow",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".conll": "conll",
    ".conll03": "conll",
    ".iob": "conll",
    ".iob2": "conll",
    ".bio": "conll",
    ".bmes": "conll",
    ".conllu": "conllu",
    ".tmx": "tmx",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".sdlxliff": "xliff",
    ".mqxliff": "xliff",
    ".mxliff": "xliff",
}
_OTHER_DATA = {".zip", ".tar", ".tgz", ".7z", ".rar", ".xml"}
_BY_PRODUCTS = re.compile(r"cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow|findings\.csv", re.IGNORECASE)
_NO_DATA = re.compile(
    r".*\.(md|rst|pdf|docx?|pptx?|odt|rtf|tex|bib|cff|html?|css|log|lock|ya?ml|toml|ini|cfg|md5|sha\d*"  # Documents
    r"|py|pyc|ipynb|sh|bat|ps1|perl|rb|js|java|jar|c|cpp|h|r|go|rs"  # Code
    r"|png|jpe?g|gif|svg|webp|ico|bmp|tiff?|wav|mp[34]|flac|ogg|opus|m4a|ttf|otf|woff2?"  # Media
    r"|safetensors|ckpt|pth|onnx|model)"  # Models
    r"|(readme|licen[cs]e|copying|notice|citation|changelog|changes|authors|contributors|makefile|dockerfile)\b.*",
    re.IGNORECASE,
)


class Listing(ABC):
    """An opened source. Names are relative and use forward slashes."""

    names: list[str]
    hidden: list[str]
    """The hidden files and the litter that `names` leaves out. A folder is named once, with a slash at its end."""
    top: str = ""
    commit: str | None = None

    @abstractmethod
    def fetch(self, name: str) -> Path:
        """Return a local file with the content of this one."""


def is_litter(name: str) -> bool:
    """Return whether a file is hidden, or is one that macOS, Windows or Office leaves behind."""
    parts = name.split("/")
    return parts[-1] in ("Thumbs.db", "desktop.ini") or any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "__pycache__") for part in parts
    )


def hidden_among(names: Iterable[str]) -> list[str]:
    """Return the litter among these names, with each hidden folder in place of its files."""
    hidden = set()
    for name in filter(is_litter, names):
        ends = [slash.end() for slash in re.finditer("/", name)]
        hidden.add(next((name[:end] for end in ends if is_litter(name[:end])), name))
    return sorted(hidden)


def refuse_other_archives(names: Iterable[str]) -> None:
    """Raise an error if one of the names is that of a kind of archive that is not read."""
    for name in names:
        if (suffix := suffix_of(name)) in (".rar", ".7z"):
            raise other_archive(name, suffix)


def other_archive(name: str, suffix: str) -> UnreadableError:
    return UnreadableError(f"{name} is a {suffix} archive, which cannot be read. Pack the files as a .zip.")


def suffix_of(name: str) -> str:
    return PurePosixPath(without_compression(name.lower())).suffix


def format_of(name: str) -> Format | None:
    return _FORMATS.get(suffix_of(name))


def is_data(name: str) -> bool:
    """Return whether a file looks like data, and not like the paperwork beside it."""
    has_data_suffix = suffix_of(name) in _FORMATS or suffix_of(name) in _OTHER_DATA or bool(compression_of(name))
    return has_data_suffix and not _is_paperwork(name)


def may_be_data(name: str) -> bool:
    """Return whether a file is data, or is of no known kind and so may be, as train.orig and test.ar are."""
    return is_data(name) or not (_is_paperwork(name) or _NO_DATA.fullmatch(name.rpartition("/")[2]))


def _is_paperwork(name: str) -> bool:
    file = name.rpartition("/")[2]
    return bool(PAPERWORK.fullmatch(file) or _BY_PRODUCTS.fullmatch(file))


def matching(pattern: str, names: Sequence[str], top: str = "") -> list[str]:
    """Return the file of that very name, else those that the glob matches, else the same in another letter case.

    A pattern may start with the zip's top folder. macOS writes names decomposed, so they are compared in NFC.
    """
    pattern = pattern.removeprefix("./")
    if pattern in names:
        return [pattern]
    pattern = unicodedata.normalize("NFC", pattern)
    expressions = [re.escape(pattern) + r"\Z", _expression(pattern)]
    for flags in (re.NOFLAG, re.IGNORECASE):
        for prefix in dict.fromkeys(("", top)):
            for expression in expressions:
                matches = re.compile(expression, flags).match
                if found := [name for name in names if matches(unicodedata.normalize("NFC", prefix + name))]:
                    return found
    return []


def placeholder_values(pattern: str, name: str) -> dict[str, str]:
    """Return the text that each {name} of a pattern stands for in a file's name; nothing if the file does not fit."""
    if not PLACEHOLDER.search(pattern) or name.endswith(pattern):
        return {}
    pattern, name = (unicodedata.normalize("NFC", text) for text in (pattern.removeprefix("./"), name))
    for flags in (re.NOFLAG, re.IGNORECASE):
        # The pattern may start with a zip's top folder, which names leave out.
        for shortened in (pattern, pattern.partition("/")[2]):
            if PLACEHOLDER.search(shortened) and (found := re.match(_expression(shortened), name, flags)):
                columns = list(dict.fromkeys(PLACEHOLDER.findall(shortened)))
                return {column: found[f"name{index}"] for index, column in enumerate(columns)}
    return {}


def _expression(pattern: str) -> str:
    """Return a glob as a regular expression, with a group for each {name}. One that comes twice has one value."""
    columns = list(dict.fromkeys(PLACEHOLDER.findall(pattern)))
    # No file name holds a NUL, so that can stand in for the placeholders while the glob is translated.
    marked = PLACEHOLDER.sub(lambda found: f"\0{columns.index(found[1])}\0", pattern)
    expression: str = glob_translate(re.sub(r"\*\*(?=[^/])", "**/*", marked))
    for index in range(len(columns)):
        expression = expression.replace(f"\0{index}\0", f"(?P<name{index}>[^/]+)", 1)
        expression = expression.replace(f"\0{index}\0", f"(?P=name{index})")
    return expression


def in_order(names: Sequence[str]) -> list[str]:
    """Return the names sorted as a file manager does, with part-2 before part-10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))
