"""The user's SQL rules. Each runs in a database of its own that holds one split and can reach no file."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import duckdb
import pyarrow as pa

from corpus_audit.checks.corpus import Corpus, Query
from corpus_audit.checks.kinds import Check, Table
from corpus_audit.checks.roles import ROW_BITS, Split
from corpus_audit.checks.unknown_columns import no_such_column
from corpus_audit.errors import ContractError
from corpus_audit.store.database import Connection, connect, identifier, literal

_UNKNOWN_COLUMN = re.compile(r'(?:Referenced column|does not have a column named) "(.*?)"')


def rule_check(name: str, sql: str) -> Check:
    return Check(
        name=name,
        function=partial(_run, name, sql),
        meaning=f"The contract's rule selects no row: {' '.join(sql.split())}",
        problem="selected by the rule",
        remedy="Mend the rows, or change the rule in the contract.",
        options=("max_share", "seconds"),
    )


def rule_mistake(sql: str) -> str | None:
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        return f"this is not valid SQL: {_first_lines(error)}"
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        return "a rule is one SELECT statement, such as: select * from rows where text = ''."
    return None


def _run(name: str, sql: str, corpus: Corpus, split: Split) -> Query:
    seconds = corpus.contract.settings(name).seconds
    with connect(corpus.store.scratch) as database:
        database.execute(
            f"""
            create table rows as
            select {", ".join(map(identifier, split.record.columns))},
                   {literal(split.name)} as _split, _file, _line, _row
            from {split.stored_rows()};
            set enable_external_access = false;
            set lock_configuration = true;
            """
        )
        try:
            with _time_limit(database, seconds):
                database.sql(sql).create("selected")
        except duckdb.InterruptException:
            raise ContractError(
                f"rules.{name}: it ran past its time limit of {seconds:g} seconds on '{split.name}'. "
                f"Simplify it, or allow more with checks: {{{name}: {{seconds: 600}}}}."
            ) from None
        except duckdb.PermissionException:
            raise ContractError(f"rules.{name}: a rule can read only `rows`, and no file or address.") from None
        except duckdb.Error as error:
            if column := _UNKNOWN_COLUMN.search(str(error)):
                raise no_such_column(f"rules.{name}", split, [column[1]]) from None
            raise ContractError(
                f"rules.{name}: {_first_lines(error)} Every column is text; to compare numbers, use try_cast."
            ) from None
        return corpus.given(_findings(database, split))


def _findings(database: Connection, split: Split) -> pa.Table:
    """A selected row keeps its place if the rule kept `_row`, or `_file` and `_line`; else it is shown whole."""
    columns = database.table("selected").columns
    reason = "reason::varchar" if "reason" in columns and "reason" not in split.record.columns else "null"
    if "_row" in columns:
        place = f"{split.position << ROW_BITS} + try_cast(_row as bigint) as seq"
    else:
        place = "to_json(selected)::varchar as value"
        if {"_file", "_line"} <= set(columns):
            place += ", _file as file, 'line' as unit, try_cast(_line as bigint) as line"
    return database.sql(
        f"select {place}, coalesce({reason}, 'the rule selects it') as reason from selected"
    ).to_arrow_table()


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


TABLE = Table(
    "rules",
    "Rows selected by the contract's SQL rules.",
    (),
    lambda contract: map(rule_check, contract.rules, contract.rules.values()),
)
