"""Keys made of everything that an answer depends on, so that a stale one cannot be found."""

import hashlib
import json
import unicodedata
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

READING_LAYERS = ("contract", "store", "text", "sources", "readers")
CHECKING_LAYERS = (*READING_LAYERS, "scoring", "engine", "tasks", "checks")
_LIBRARIES = (
    "duckdb",
    "pyarrow",
    "python-calamine",
    "great-expectations",
    "datasets",
    "pandas",
    "numpy",
    "scikit-learn",
    "scipy",
    "sacrebleu",
    "pycld2",
    "langcodes",
    "phonenumberslite",
    "regex",
)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(to_jsonable_python(parts)).encode()).hexdigest()[:32]


def code_digest(layers: tuple[str, ...] = ("",)) -> str:
    """A hash of these layers of the product, by default all, and of the versions of the libraries that they use."""
    package = Path(__file__).parent.parent
    return digest([folder_digest(package / layer) for layer in layers], _library_versions())


@cache
def folder_digest(folder: Path) -> str:
    """A hash of the code and data files of a package."""
    files = sorted(path for path in folder.rglob("*") if "__pycache__" not in path.parts and path.is_file())
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in files])


@cache
def _library_versions() -> list[str]:
    return [*map(version, _LIBRARIES), unicodedata.unidata_version]
