"""The user's SQL rules."""

from functools import partial

import pyarrow as pa

from corpus_audit.checks.sandbox import UnknownColumnError, confine, select_into, users_rows
from corpus_audit.checks.unknown_columns import no_such_column
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import CheckGroup, CheckSpec
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import Connection, connect


def rule_check(name: str, sql: str) -> CheckSpec:
    return CheckSpec(
        name=name,
        function=partial(_run, name, sql),
        meaning=f"The contract's rule selects no row: {' '.join(sql.split())}",
        problem="selected by the rule",
        remedy="Mend the rows, or change the rule in the contract.",
        options=("max_share", "seconds"),
    )


def _run(name: str, sql: str, context: CheckContext, split: Split) -> Query:
    with connect(context.store.scratch) as database:
        database.execute(f"create table rows as {users_rows(split)}")
        confine(database)
        try:
            select_into(database, "selected", sql, f"rules.{name}", name, context.contract.settings(name).seconds)
        except UnknownColumnError as error:
            raise no_such_column(f"rules.{name}", split, [error.column]) from None
        return context.findings_from_rows(_findings(database, split))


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


TABLE = CheckGroup(
    "rules",
    "Rows selected by the contract's SQL rules.",
    (),
    lambda contract: map(rule_check, contract.rules, contract.rules.values()),
)
