"""The rows that share a text or a group with another row. Most rows do not, so the checks work on few."""

from collections.abc import Iterator, Sequence
from typing import Literal

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import SCOPE_COLUMNS, Split
from corpus_audit.store.records import Figure

MAX_SLICES = 5_000


def copies(context: CheckContext, level: Literal["normalized", "folded"], hashes: str = "") -> str:
    """A table of the rows whose text may recur at this level, with fingerprints at this level and the one before.

    A cheap hash picks the rows. Two texts that share it by chance have different fingerprints, and never match.
    `hashes` is a table of seq and code, where the caller has it already.
    """
    levels = ("exact", "normalized") if level == "normalized" else ("normalized", "folded")
    hashes = hashes or context.shared(
        f"{level}_hashes", f"select seq, hash({text_key(context, level)}) as code from rows where not blank(text)"
    )
    prints = [f"fingerprint({text_key(context, name)}) as {name}" for name in levels]
    if context.contract.columns.output:
        prints += [f"fingerprint({name}(coalesce(output, ''))) as {name}_output" for name in {"normalized", level}]
    return context.shared(
        f"{level}_copies",
        f"""
        select seq, position, {", ".join([*prints, *SCOPE_COLUMNS.values()])}
        from rows
        where seq in (
            select seq from {hashes} where code in (select code from {hashes} group by all having count(*) > 1)
        )
        """,
    )


def text_key(context: CheckContext, level: str) -> str:
    """SQL for what a row's text is compared by. With several text columns, rows match only if all do."""
    cells = [f"text_{index}" for index in range(len(context.contract.columns.text))]
    keys = cells if level == "exact" else [f"{level}({cell})" for cell in cells]
    return keys[0] if len(keys) == 1 else " || ".join(f"to_json(coalesce({key}, ''))::varchar" for key in keys)


def grouped(context: CheckContext) -> str:
    """A table of the rows that have a group."""
    columns = ", ".join(SCOPE_COLUMNS.values())
    return context.shared("grouped", f"select seq, position, {columns} from rows where group_id is not null")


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


def repeat_key(context: CheckContext, level: str) -> list[str]:
    """What `unique_text` compares rows by."""
    return [
        level,
        *[f"{level}_output"] * bool(context.contract.columns.output),
        *context.scope("unique_text", "system", "rater"),
    ]


def duplicate_figure(context: CheckContext, table: str, split: Split, level: str, key: Sequence[str]) -> Figure:
    within = [SCOPE_COLUMNS[role] for role in ("system", "rater")]
    [(count,)] = context.fetch(f"select count(*) from ({repeats(table, split, [*key, *within])})")
    return Figure(name=f"duplicates.{level}", split=split.name, value=count)


def leakage_figures(context: CheckContext, split: Split, level: str, leaked: str) -> Iterator[Figure]:
    """`leaked` is a query for the dialect of each leaked row, and the positions of the splits that have it."""
    earlier = context.contract.earlier(split.name)
    counts = context.fetch(f"select dialect, positions, count(*) from ({leaked}) group by all")
    slices: dict[str | None, int] = dict.fromkeys([None, *earlier], 0)
    # A dialect may be called as a split is, and no figure is given twice.
    dialects = {name: f"dialect:{name}" if name in earlier else name for name in dialect_counts(context, split)}
    slices |= dict.fromkeys(dialects.values(), 0)
    for dialect, positions, count in counts:
        for name in [None, *(earlier[position] for position in positions)]:
            slices[name] += count
        if dialect in dialects:
            slices[dialects[dialect]] += count
    return (Figure(name=f"leakage.{level}", split=split.name, slice=name, value=n) for name, n in slices.items())


def dialect_counts(context: CheckContext, split: Split) -> dict[str, int]:
    if not split.has("dialect"):
        return {}
    table = context.shared(
        f"dialects_{split.position}",
        f"select dialect, count(*) as size from {split.view} where dialect is not null group by all",
    )
    return dict(context.fetch(f"from {table} order by size desc, dialect limit {MAX_SLICES}"))
