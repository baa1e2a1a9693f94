"""Dagster's SQLite storages of events and runs, each on one engine. Every store's dagster.yaml names this module.

Dagster's own classes make an engine for every statement, and so compile each anew and checkpoint after each.
That was most of the time of a small audit.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import sqlalchemy

from corpus_audit.resources.dagster_internals import ConsolidatedSqliteEventLogStorage, SqliteRunStorage
from corpus_audit.store.home import default_home


class _OneEngine:
    """Keeps the connections to a SQLite file open. The file's place follows from the store, so it takes no settings."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    def database_path(self) -> Path:
        raise NotImplementedError

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        url = sqlalchemy.URL.create("sqlite", database=str(self.database_path()))
        engine = sqlalchemy.create_engine(url, connect_args={"timeout": 60}, max_overflow=-1)
        # With a write-ahead log this survives a crash of the process. A power cut may lose the last events.
        sqlalchemy.event.listen(engine, "connect", lambda sqlite, _: sqlite.execute("pragma synchronous = normal"))
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()
        super().dispose()  # type: ignore[misc]


class EventLog(_OneEngine, ConsolidatedSqliteEventLogStorage):
    """The events of all runs."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> Self:
        return cls(str(default_home() / "dagster" / "events"), inst_data)

    def database_path(self) -> Path:
        return Path(self.get_db_path())  # type: ignore[no-untyped-call]

    def has_table(self, table_name: str) -> bool:
        return sqlalchemy.inspect(self._engine).has_table(table_name)


class RunLog(_OneEngine, SqliteRunStorage):
    """The runs and their tags."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls.from_local(str(default_home() / "dagster" / "history"), inst_data)

    def database_path(self) -> Path:
        return Path(str(sqlalchemy.make_url(self._conn_string).database))

    connect = _OneEngine._connect
