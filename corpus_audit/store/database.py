"""DuckDB, in memory over the store's files, and the only place where names and paths are quoted for it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from corpus_audit.errors import AuditError
from corpus_audit.store.artifacts import Scratch

Connection = duckdb.DuckDBPyConnection
THREADS = min(os.process_cpu_count() or 1, 8)
_MEGABYTES_PER_THREAD = 256


@contextmanager
def connect(scratch: Scratch) -> Iterator[Connection]:
    """A database that spills to disk past its memory limit and never fetches an extension."""
    memory = os.environ.get("CORPUS_AUDIT_MEMORY") or f"{max(1024, THREADS * _MEGABYTES_PER_THREAD)}MB"
    with scratch.folder() as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": memory,
            "threads": THREADS,
            "temp_directory": str(spill),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            # It would keep a second copy of each Parquet file in memory, beside the operating system's.
            "enable_external_file_cache": False,
        }
        try:
            connection = duckdb.connect(config=config)
        except duckdb.ParserException:
            raise AuditError(f"CORPUS_AUDIT_MEMORY is '{memory}'. Write a size, such as 4GB.") from None
        with connection:
            connection.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
            yield connection


def add_function(database: Connection, name: str, function: Callable[..., Any], takes: list[str], gives: str) -> None:
    """Make a function of Arrow arrays callable from SQL. It may give nulls; it is handed them too."""
    types = [duckdb.sqltype(kind) for kind in takes]
    database.create_function(name, function, types, duckdb.sqltype(gives), type="arrow", null_handling="special")  # type: ignore[call-overload]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """Text as SQL, for views and macros, which take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def pointer_to(*fields: str) -> str:
    """The JSON pointer to a field."""
    return "".join("/" + field.replace("~", "~0").replace("/", "~1") for field in fields)


def pointer(*fields: str) -> str:
    return literal(pointer_to(*fields))


def parquet(paths: Iterable[Path]) -> str:
    """A table function over these files of the store."""
    names = ", ".join(literal(str(path)) for path in paths)
    return f"read_parquet([{names}], union_by_name = true, hive_partitioning = false)"
