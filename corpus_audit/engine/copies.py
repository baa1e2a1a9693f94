"""The rows that share a text or a group with another row. Most rows do not, so the checks work on few."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from corpus_audit.contract.check_settings import Options, PerOptions
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split

if TYPE_CHECKING:
    from corpus_audit.engine.similarity_index import SimilarityIndex

EXACT_KEYS = {"exact": ["normalized", "exact"], "normalized": ["normalized"]}
"""The columns of `copies` by which texts are the same at the levels that need no folding."""
# Folding drops these signs as punctuation, but 5 - 3 is not 5 * 3, and x = -1 is not x = 1.
_SIGNS = r"hash(regexp_extract_all(text, '[\d()=]\s*([-*/])\s*[-(]?\d', 1)) as signs"


class LeakageOptions(PerOptions):
    level: Literal["exact", "normalized", "folded"] = "folded"
    """How alike two texts must be to count as the same."""


class SimilarityOptions(Options):
    threshold: Annotated[float, Field(ge=0.5, le=1)] = 0.8
    """The least Jaccard similarity of two near copies."""


def copies(context: CheckContext, level: Literal["normalized", "folded"]) -> str:
    """A table of the rows whose text may recur at this level, with fingerprints at this level and the one before.

    The stored hash picks the rows. Two different texts that share it have different fingerprints, and never match.
    """
    if context.has_table(f"{level}_copies"):
        return f"{level}_copies"
    if level == "folded":
        context.use_folding()
    levels = ("exact", "normalized") if level == "normalized" else ("normalized", "folded")
    recurring = recurring_hashes(context, "recurring_texts", "select text_hash from rows")
    prints = [f"fingerprint({text_key(context, name)}) as {name}" for name in levels]
    others = [column for name in dict.fromkeys(["normalized", level]) for column in _other_keys(context, name)]
    prints += [f"fingerprint({key_expression(context, column)}) as {column}" for column in others]
    if level == "folded":
        prints.append(_SIGNS)
    if context.contract.columns.choices:
        prints.append("hash(list_transform(choices, lambda choice: normalized(choice))) as choice_order")
    return context.shared_table(
        f"{level}_copies",
        f"""
        select seq, position, {", ".join([*prints, *_scope_columns(context)])},
               hash(list_filter(turns, lambda turn: lower(turn.speaker) in ('system', 'developer'))) as system_prompt
        from (from rows semi join {recurring} on code = text_hash offset 0) where not blank(text)
        """,
    )


def recurring_hashes(context: CheckContext, name: str, hashes: str) -> str:
    """A table, with this name, of each `code` that a query for hashes gives more than once.

    Sorting them takes a fraction of the time and memory that grouping them does.
    """
    if not context.has_table(name):
        [codes] = context.database.execute(hashes).fetchnumpy().values()
        ordered = np.asarray(codes)
        ordered.sort()
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        context.database.register("repeated_codes", pa.table({"code": repeated}))
    return context.shared_table(name, "select distinct code from repeated_codes")


def similarity_index(context: CheckContext) -> SimilarityIndex:
    """The index of near copies. A step that asks for it lists `checks.similar_text` in its `uses`."""
    from corpus_audit.engine.similarity_index import SimilarityIndex

    return context.memoize("similarity index", lambda: SimilarityIndex(context))


def key_expression(context: CheckContext, column: str) -> str:
    """SQL over `rows` for a column that rows are compared by, such as `folded_output` or `dialect`."""
    level, _, role = column.partition("_")
    if level not in ("normalized", "folded"):
        return column
    if role == "choices":
        # Only the normalized level tells 1.5 from 1,5 and -1 from 1, as the choices of a question need.
        return "to_json(list_sort(list_transform(list_distinct(choices), lambda choice: normalized(choice))))::varchar"
    return f"{level}(coalesce({role}, ''))"


def input_key(context: CheckContext, level: str) -> list[str]:
    """The columns of `copies` that make up a row's whole input: its text, choices, and chosen and rejected answers."""
    return [level, *(column for column in _other_keys(context, level) if not column.endswith("_output"))]


def repeat_key(context: CheckContext, level: str) -> list[str]:
    """The columns of `copies` by which a row repeats another: for `unique_text`, or when folded for `similar_text`.

    Benchmarks repeat a question with its choices in another order on purpose, so that is only a near copy. So is
    a conversation that has the same questions under another system prompt.
    """
    key = [level, *_other_keys(context, level), *context.compared_within("unique_text", "system", "rater")]
    if level == "normalized" and context.contract.columns.choices:
        key.append("choice_order")
    if level == "normalized":
        key.append("system_prompt")
    return key


def leak_key(context: CheckContext) -> tuple[str, list[str]]:
    """The table and the columns that `leakage` compares rows by."""
    level = context.options(LeakageOptions, "leakage").level
    if level == "folded":
        return copies(context, level), [*input_key(context, level), "signs", *context.compared_within("leakage")]
    key = [*EXACT_KEYS[level], *input_key(context, "normalized")[1:], *context.compared_within("leakage")]
    return copies(context, "normalized"), key


def without_empty_scopes(context: CheckContext, split: Split, check: str, key: Sequence[str]) -> list[str]:
    """A key without the columns of a check's `per` that a split leaves empty. They would hide all its leaks."""
    scopes = context.compared_within(check)
    empty = [
        name for name in scopes if not context.fetch(f"from {split.view} where nullif({name}, '') is not null limit 1")
    ]
    return [column for column in key if column not in empty]


def _other_keys(context: CheckContext, level: str) -> list[str]:
    roles = context.contract.roles()
    return [f"{level}_{role}" for role in ("output", "choices", "chosen", "rejected") if role in roles]


def _scope_columns(context: CheckContext) -> list[str]:
    return next(iter(context.splits.values())).scope_columns()


def text_key(context: CheckContext, level: str) -> str:
    """SQL for what a row's text is compared by. With several text columns, rows match only if all do."""
    cells = [f"text_{index}" for index in range(len(context.contract.columns.text))]
    keys = cells if level == "exact" else [f"{level}({cell})" for cell in cells]
    return keys[0] if len(keys) == 1 else " || ".join(f"to_json(coalesce({key}, ''))::varchar" for key in keys)


def grouped(context: CheckContext) -> str:
    """A table of the rows that have a group."""
    columns = ", ".join(_scope_columns(context))
    return context.shared_table("grouped", f"select seq, position, {columns} from rows where group_id is not null")


def repeats(table: str, split: Split, key: Sequence[str]) -> str:
    """A query for the rows whose key an earlier row of the split has, each with the first such row."""
    return f"""
        select * from (
            select seq, min(seq) over (partition by {", ".join(key)}) as partner
            from {table} where position = {split.position}
        ) where seq > partner
    """


def leaks(table: str, split: Split, key: Sequence[str]) -> str:
    """A query for the rows whose key is in an earlier split, each with the first such row and all such splits."""
    same = " and ".join(f"own.{column} is not distinct from earlier.{column}" for column in key)
    return f"""
        select own.seq, own.dialect, earlier.partner, earlier.positions
        from {table} own
        join (
            select {", ".join(key)}, min(seq) as partner, list(distinct position) as positions
            from {table} where position < {split.position} group by all
        ) earlier on {same}
        where own.position = {split.position}
    """
