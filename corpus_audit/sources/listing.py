"""The files of a source, by name, whatever holds them."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from fsspec.utils import glob_translate

from corpus_audit.contract.parts import Format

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
}
_OTHER_DATA = {".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst", ".conll", ".conllu", ".xml", ".tmx"}
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation|changelog|requirements)([-_. ].*)?\.txt"
    r"|(dataset_infos?|dataset_dict|dataset-metadata|state|config|croissant)\.json"
    r"|audit\.json|junit\.xml|findings\.xlsx|findings-.*\.csv|corpus-audit-(changes|realigned-.*)\.csv",
    re.IGNORECASE,
)


class Listing(ABC):
    """An opened source. Names are relative and use forward slashes."""

    names: list[str]
    top: str = ""
    commit: str | None = None

    @abstractmethod
    def fetch(self, name: str) -> Path:
        """A local file with the content of this one."""


def is_litter(name: str) -> bool:
    """Hidden files, and what macOS, Windows and Office leave behind."""
    parts = name.split("/")
    return parts[-1] in ("Thumbs.db", "desktop.ini") or any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "__pycache__") for part in parts
    )


def suffix_of(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def format_of(name: str) -> Format | None:
    return _FORMATS.get(suffix_of(name))


def is_data(name: str) -> bool:
    """Whether a file looks like data, and not like the paperwork beside it."""
    has_data_suffix = suffix_of(name) in _FORMATS or suffix_of(name) in _OTHER_DATA
    return has_data_suffix and not _PAPERWORK.fullmatch(name.rpartition("/")[2])


def matching(pattern: str, names: Sequence[str], top: str = "") -> list[str]:
    """The file of that very name, else those that the glob matches, else the same in another letter case.

    A pattern may start with the zip's top folder. macOS writes names decomposed, so they are compared in NFC.
    """
    pattern = pattern.removeprefix("./")
    if pattern in names:
        return [pattern]
    pattern = unicodedata.normalize("NFC", pattern)
    expressions = [re.escape(pattern) + r"\Z", glob_translate(re.sub(r"\*\*(?=[^/])", "**/*", pattern))]
    for flags in (re.NOFLAG, re.IGNORECASE):
        for prefix in dict.fromkeys(("", top)):
            for expression in expressions:
                matches = re.compile(expression, flags).match
                if found := [name for name in names if matches(unicodedata.normalize("NFC", prefix + name))]:
                    return found
    return []


def in_order(names: Sequence[str]) -> list[str]:
    """Sorted as a file manager does, with part-2 before part-10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))
