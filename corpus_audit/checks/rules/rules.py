"""The user's SQL rules."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from corpus_audit.checks.rules import GROUP
from corpus_audit.checks.rules.locating import ADDED_ROW, rows_stood_for, with_row_numbers
from corpus_audit.checks.rules.unknown_columns import no_such_column
from corpus_audit.contract.check_settings import TimeLimitOptions
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.sandbox import UnknownColumnError, confine, select_into, sql_mistake, users_rows
from corpus_audit.engine.specs import CheckSpec, ContractReview, SpecFactory
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import Connection, connect, identifier


@SpecFactory
def rule_checks(contract: Contract) -> Iterator[CheckSpec]:
    for name, sql in contract.rules.items():
        yield CheckSpec(
            name=name,
            group=GROUP,
            function=partial(_run, name, sql),
            uses=(f"rules.{name}",),
            title=f"The rule {name}",
            meaning=f"The contract's rule selects no row: {' '.join(sql.split())}",
            problem="selected by the rule",
            remedy="Mend the rows.",
            advice="If they are sound, change the rule in the contract.",
            options=TimeLimitOptions,
        )


@ContractReview
def rule_issues(contract: Contract) -> Iterator[ValidationIssue]:
    for name, sql in contract.rules.items():
        if problem := sql_mistake(sql):
            yield ValidationIssue(("rules", name), problem)


def _run(name: str, sql: str, context: CheckContext, split: Split) -> Query:
    with connect(context.store.scratch) as database:
        database.execute(f"create table rows as {users_rows(split)}")
        confine(database)
        sql = with_row_numbers(database, sql)
        try:
            select_into(database, "selected", sql, f"rules.{name}", name, context.options(TimeLimitOptions).seconds)
        except UnknownColumnError as error:
            raise no_such_column(f"rules.{name}", split, [error.column]) from None
        return context.findings_from_rows(_findings(database, split))


def _findings(database: Connection, split: Split) -> pa.Table:
    """A finding for each selected row. Unless the rule selects `_row`, what it selects is shown whole."""
    selected = database.table("selected").columns
    own = [name for name in selected if name != ADDED_ROW]
    reason = "reason::varchar" if "reason" in own and "reason" not in split.record.columns else "null"
    cells = [f"coalesce({reason}, 'the rule selects it') as reason"]
    if "_row" not in own:
        fields = ", ".join(f"{identifier(name)} := {identifier(name)}" for name in own)
        cells.append(f"to_json(struct_pack({fields}))::varchar as value")
    if row := next((name for name in ("_row", ADDED_ROW) if name in selected), None):
        cells.append(f"{split.position << ROW_BITS} + try_cast({row} as bigint) as seq")
    elif {"_file", "_line"} <= set(own):
        cells.append("_file as file, 'line' as unit, try_cast(_line as bigint) as line")
    else:
        cells.append(f"{rows_stood_for(own, split.record.columns)} as stands_for")
    return database.sql(f"select {', '.join(cells)} from selected order by rowid").to_arrow_table()
