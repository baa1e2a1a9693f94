"""Fit an expectation's arguments to a split: its names to the stored columns, and its values to their types."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from corpus_audit.checks.rules.unknown_columns import no_such_column
from corpus_audit.contract.schema import Expectation
from corpus_audit.engine.splits import Split
from corpus_audit.readers.batches import fold_header

if TYPE_CHECKING:
    import pandas as pd

_ONE_COLUMN = ("column", "column_A", "column_B")
_COLUMN_LISTS = ("column_list", "column_set")
_OF_THE_TABLE = re.compile(r"expect_table_|expect_column_to_exist")


def with_stored_columns(key: str, expectation: Expectation, split: Split) -> tuple[dict[str, Any], list[str]]:
    """The arguments with each column as the split spells it, and the columns whose cells the expectation judges."""
    stored = {fold_header(name): name for name in split.record.columns} | {name: name for name in split.record.columns}

    def spelt(name: object) -> object:
        return stored.get(str(name)) or stored.get(fold_header(str(name)), name)

    arguments = dict(expectation.kwargs)
    arguments |= {name: spelt(arguments[name]) for name in _ONE_COLUMN if name in arguments}
    arguments |= {name: list(map(spelt, arguments[name])) for name in _COLUMN_LISTS if arguments.get(name)}
    if _OF_THE_TABLE.match(expectation.type):
        return arguments, []
    named = [arguments[name] for name in _ONE_COLUMN if name in arguments] + arguments.get("column_list", [])
    if missing := [name for name in named if name not in split.record.columns]:
        raise no_such_column(key, split, missing)
    return arguments, list(dict.fromkeys(named))


def with_typed_values(arguments: Mapping[str, Any], frame: pd.DataFrame) -> dict[str, Any]:
    """A contract keeps a set's values as they were written, so that 007 stays 007. Each takes its column's type."""
    typed = dict(arguments)
    if arguments.get("value_set"):
        typed["value_set"] = [_as_cell_of(frame[arguments["column"]], value) for value in arguments["value_set"]]
    if arguments.get("value_pairs_set"):
        columns: Sequence[Any] = frame[arguments["column_A"]], frame[arguments["column_B"]]
        typed["value_pairs_set"] = [
            tuple(map(_as_cell_of, columns, pair, strict=True)) for pair in arguments["value_pairs_set"]
        ]
    if isinstance(arguments.get("column_index"), str):
        typed["column_index"] = int(arguments["column_index"])
    return typed


def _as_cell_of(column: pd.Series[Any], value: object) -> object:
    from pandas.api.types import infer_dtype

    kind = infer_dtype(column.cat.categories if column.dtype == "category" else column)
    if isinstance(value, str) and kind == "boolean":
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, str) and kind in ("integer", "floating", "mixed-integer-float"):
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return value
