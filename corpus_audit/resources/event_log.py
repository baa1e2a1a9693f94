"""Dagster's SQLite event log, on one engine."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import sqlalchemy

from corpus_audit.resources.dagster_internals import ConsolidatedSqliteEventLogStorage
from corpus_audit.store.home import default_home


class EventLog(ConsolidatedSqliteEventLogStorage):
    """The base class makes an engine for every statement, and so compiles each anew and checkpoints after each.
    That was most of the time of a small audit.
    """

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> Self:
        return cls(str(default_home() / "dagster" / "events"), inst_data)

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        url = sqlalchemy.URL.create("sqlite", database=self.get_db_path())  # type: ignore[no-untyped-call]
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
        super().dispose()  # type: ignore[no-untyped-call]
