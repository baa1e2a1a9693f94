"""Find the rows behind what a rule selects, where the rule does not say which they are."""

import json
from collections.abc import Sequence
from typing import Any

import duckdb

from corpus_audit.store.database import Connection, identifier

ADDED_ROW = "_selected_row"


def with_row_numbers(database: Connection, sql: str) -> str:
    """The rule with each row's number as one more column, if it selects single rows. Else the rule as it is."""
    try:
        tree = _syntax_tree(database, sql)
        node = tree["statements"][0]["node"]
        is_distinct = any(modifier["type"] == "DISTINCT_MODIFIER" for modifier in node["modifiers"])
        if is_distinct or node["group_sets"] or node["aggregate_handling"] != "STANDARD_HANDLING":
            return sql
        added = _syntax_tree(database, f"select _row as {ADDED_ROW}")["statements"][0]["node"]
        node["select_list"] += added["select_list"]
        [(numbered,)] = database.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
        return str(numbered) if ADDED_ROW in database.sql(numbered).columns else sql
    except KeyError, duckdb.Error:  # It is a union, or no single row is in its scope.
        return sql


def rows_stood_for(selected: Sequence[str], columns: Sequence[str]) -> str:
    """SQL over `selected` for how many rows a group stands for: those with its values, or all if that is unknown."""
    shared = [identifier(name) for name in selected if name.casefold() in map(str.casefold, columns)]
    same = " and ".join(f"rows.{name} is not distinct from selected.{name}::varchar" for name in shared)
    return f"coalesce(nullif((select count(*) from rows where {same or 'true'}), 0), (select count(*) from rows))"


def _syntax_tree(database: Connection, sql: str) -> Any:
    [(tree,)] = database.execute("select json_serialize_sql(?::varchar)", [sql]).fetchall()
    return json.loads(tree)
