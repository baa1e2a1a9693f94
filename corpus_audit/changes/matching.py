"""Pair each row of one delivery with the row that it became in the next, with or without ids."""

from pathlib import Path

from corpus_audit.changes.cells import other_cells_hash
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import text_key
from corpus_audit.store.database import Connection, literal

# From the surest key to the loosest. The text goes before the id, since many ids are only row numbers.
_KEYS = (
    "split, id, exact, label, rest",
    "split, exact, label, rest",
    "id, exact, label, rest",
    "exact, label, rest",
    "split, id, exact",
    "split, exact, rest",
    "split, exact",
    "exact",
)


def export_rows(context: CheckContext, path: Path) -> None:
    """Write what the rows are compared by. `rest` stands for all but the id, the label and the text.

    That takes in every turn of a conversation, whose text is only what the user says.
    """
    selects = [
        f"""
        select seq, split, place, id, label, text,
               hash(md5_number(coalesce({text_key(context, "exact")}, ''))) as exact,
               hash(other_cells, turns, tokens) as rest
        from ({split.role_query({"other_cells": other_cells_hash(split)})})
        """
        for split in context.splits.values()
    ]
    context.database.execute(
        f"copy ({' union all '.join(selects)}) to {literal(str(path))} (format parquet, compression uncompressed)"
    )


def pair_rows(database: Connection, has_ids: bool) -> None:
    """From the views `old_rows` and `new_rows`, make the table `pairs(old, new)` of their `seq`. No row is in two."""
    database.execute("create table pairs (old bigint, new bigint)")
    for side in ("old", "new"):
        database.execute(f"create table {side}_left as select seq, split, id, exact, label, rest from {side}_rows")
    for key in _KEYS:
        _pair(database, *(f"select seq, hash({key}) as code from {side}_left" for side in ("old", "new")))
    if has_ids:
        by_id = "select seq, hash(split, id) as code from {}_left where id is not null"
        _pair(database, by_id.format("old"), by_id.format("new"))
    else:
        _pair_in_place(database)


def _pair(database: Connection, old: str, new: str) -> None:
    """Pair the nth row that has a code on one side with the nth that has it on the other."""
    numbered = "select *, row_number() over (partition by code order by seq) as nth from ({})"
    sides = f"({numbered.format(old)}) o join ({numbered.format(new)}) n using (code, nth)"
    _take(database, f"select o.seq as old, n.seq as new from {sides}")


def _pair_in_place(database: Connection) -> None:
    """Pair rows that have no id if they are alike, and stand in the same gap between two paired rows."""
    sides = {
        side: f"""
            select rows.seq, rows.split, coalesce(pairs.old, -1) as gap,
                   row_number() over (partition by rows.split, gap order by rows.seq) as nth,
                   list_distinct(regexp_extract_all(lower(left(text, 1000)), '[\\pL\\pN]+')) as words
            from (from {side}_rows semi join {side}_left using (seq)) rows
            asof left join (select pairs.*, split from pairs join {side}_rows on seq = pairs.{side}) pairs
                on rows.split = pairs.split and rows.seq > pairs.{side}
        """
        for side in ("old", "new")
    }
    _take(
        database,
        f"""
        with o as materialized ({sides["old"]}), n as materialized ({sides["new"]}),
        alike as (
            select o.seq as old, n.seq as new,
                   len(list_intersect(o.words, n.words)) / greatest(len(o.words), len(n.words), 1) as share
            from o, unnest([-2, -1, 0, 1, 2]) as shifts(shift)
            join n on n.split = o.split and n.gap = o.gap and n.nth = o.nth + shift
        )
        select old, new from alike where share >= 0.5
        qualify row_number() over (partition by old order by share desc, new) = 1
            and row_number() over (partition by new order by share desc, old) = 1
        """,
    )


def _take(database: Connection, pairs: str) -> None:
    """Add these pairs, and take their rows out of those that are left to pair."""
    database.execute(
        f"""
        create or replace table found as {pairs};
        insert into pairs from found;
        create or replace table old_left as from old_left anti join found on seq = old;
        create or replace table new_left as from new_left anti join found on seq = new;
        """
    )
