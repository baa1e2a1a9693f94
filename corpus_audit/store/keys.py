"""Keys made of everything that an answer depends on, so that a stale one cannot be found."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

_LIBRARIES = (
    "duckdb",
    "pyarrow",
    "python-calamine",
    "great-expectations",
    "datasets",
    "pandas",
    "numpy",
    "scikit-learn",
)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(to_jsonable_python(parts)).encode()).hexdigest()[:32]


@cache
def code_digest() -> str:
    """A hash of the product's code, and of the versions of the libraries that compute its answers."""
    package = Path(__file__).parent.parent
    files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".j2", ".css", ".yaml"))
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in files], list(map(version, _LIBRARIES)))
