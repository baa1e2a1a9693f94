"""The cells by which two rows are compared, and those in which an edited row differs."""

from collections.abc import Iterable

from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.readers.batches import fold_header
from corpus_audit.store.database import Connection, identifier, literal


def other_cells_hash(split: Split) -> str:
    """SQL over `stored` for a hash of all but the id, text and label. Column order and empty cells do not count."""
    cells = [
        f"if(stored.{identifier(name)} <> '', hash({literal(fold_header(name))} || stored.{identifier(name)}), 0)"
        for name in _compared_columns(split, without=("id", "text", "label"))
    ]
    return f"list_sum([{', '.join(['0::ubigint', *cells])}])"


def add_edited_cells(database: Connection, old: Iterable[Split], new: Iterable[Split]) -> None:
    """From the table `changes`, make `edited_cells`: each edited row's columns that differ, and the first's values."""
    database.execute(
        f"""
        create table edited_cells as
        with edited as (select old, new from changes where change = 'edited'),
        o as (select new, cells.* from edited join ({_cells(old, "old")}) cells on seq = old),
        n as ({_cells(new, "new")}),
        differing as (
            select coalesce(n.seq, o.new) as new, coalesce(n.name, o.name) as name, o.cell as old_cell, n.cell new_cell,
                   coalesce(n.column_no, o.column_no) as column_no
            from o full join n on o.new = n.seq and o.folded = n.folded
            where coalesce(o.cell, '') <> coalesce(n.cell, '')
        )
        select new, list(name order by column_no, name) as columns,
               first(old_cell order by column_no, name) as old_value,
               first(new_cell order by column_no, name) as new_value
        from differing group by new
        """
    )


def _cells(splits: Iterable[Split], side: str) -> str:
    """A query with a row for each cell of one side's edited rows."""
    selects = ["select 0::bigint as seq, 0 as column_no, '' as name, '' as folded, '' as cell where false"]
    for split in splits:
        seq = f"{split.position << ROW_BITS} + _row"
        cells = ", ".join(
            f"{{no: {number}, name: {literal(name)}, folded: {literal(fold_header(name))}, cell: {identifier(name)}}}"
            for number, name in enumerate(_compared_columns(split, without=("id", "label")))
        )
        if cells:
            rows = f"{split.stored_rows()} where {seq} in (select {side} from edited)"
            selects.append(f"select seq, each.* from (select {seq} as seq, unnest([{cells}]) as each from {rows})")
    return " union all ".join(selects)


def _compared_columns(split: Split, without: tuple[str, ...]) -> list[str]:
    """The stored columns, but those that have only these roles or that tell the splits apart."""
    contract, roles = split.contract, split.contract.roles()
    names = {name for role in without for name in roles.get(role, [])}
    names |= {name for part in contract.splits[split.name] for name in part.where}
    kept = {name for role in ("text", "reference") if role not in without for name in roles.get(role, [])}
    skipped = {split.record.stored_as.get(name) for name in names - kept}
    return [name for name in split.record.columns if name not in skipped]
