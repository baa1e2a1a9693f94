"""The user's SQL. It runs in a database of its own, which holds only what it may read and can reach no file."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from corpus_audit.engine.splits import Split
from corpus_audit.errors import ContractError
from corpus_audit.store.database import Connection, identifier, literal

_UNKNOWN_COLUMN = re.compile(r'(?:Referenced column|does not have a column named) "(.*?)"')


class UnknownColumnError(ContractError):
    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


def sql_mistake(sql: str) -> str | None:
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        return f"this is not valid SQL: {_first_lines(error)}"
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        return "this must be one SELECT statement, such as: select * from rows where text = ''."
    return None


def users_rows(split: Split) -> str:
    """A query for a split under the user's own column names."""
    columns = [*map(identifier, split.record.columns), f"{literal(split.name)} as _split", "_file", "_line", "_row"]
    return f"select {', '.join(columns)} from {split.stored_rows()}"


def confine(database: Connection) -> None:
    database.execute("set enable_external_access = false; set lock_configuration = true")


def select_into(database: Connection, table: str, sql: str, key: str, check: str, seconds: float) -> None:
    """`key` is the SQL's place in the contract, and `check` the check whose time limit it has."""
    try:
        with _time_limit(database, seconds):
            database.sql(sql).create(table)
    except duckdb.InterruptException:
        raise ContractError(
            f"{key}: it ran past its time limit of {seconds:g} seconds. "
            f"Simplify it, or allow more with checks: {{{check}: {{seconds: 600}}}}."
        ) from None
    except duckdb.PermissionException:
        raise ContractError(f"{key}: it can read only its tables, such as `rows`, and no file or address.") from None
    except duckdb.Error as error:
        message = f"{key}: {_first_lines(error)} Columns of `rows` are text; to use one as a number, write try_cast."
        column = _UNKNOWN_COLUMN.search(str(error))
        raise (UnknownColumnError(message, column[1]) if column else ContractError(message)) from None


@contextmanager
def _time_limit(database: Connection, seconds: float) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        # An interrupt is lost if it comes between two statements, so it is repeated.
        wait = seconds
        while not done.wait(wait):
            database.interrupt()
            wait = 0.05

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _first_lines(error: duckdb.Error) -> str:
    return " ".join(str(error).partition("\n\nLINE")[0].split())[:400].rstrip(".") + "."
