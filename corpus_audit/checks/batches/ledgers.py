"""A batch's ledger: a hash, a dialect and a place for each of its texts. It outlives the batch's rows."""

from pathlib import Path

from corpus_audit.engine.context import CheckContext, open_stored
from corpus_audit.engine.copies import text_key
from corpus_audit.store.database import literal
from corpus_audit.store.home import Store

_FILE = "texts.parquet"


def ledger(store: Store, audit: str) -> Path | None:
    """Return the ledger of an audited batch, written on first use. None if its rows were pruned before that."""
    folder = store.ledgers / f"{audit}.2"
    if not folder.exists():
        if not (manifest := store.audits.get(audit)):
            # Release 0.1 wrote these, and left out a split of which any part was the owner's.
            older = store.ledgers / audit / _FILE
            return older if older.exists() else None
        if not manifest.splits:
            return None
        with open_stored(store, manifest) as context, store.scratch.building(folder) as building:
            # The splits that it stored do not mark the owner's rows, but the pin has the delivery's files.
            delivered = f"(from rows where list_contains({_list_of(list(context.source.files))}, file))"
            context.database.execute(f"copy ({entries(context, delivered)}) to {literal(str(building / _FILE))}")
    return folder / _FILE


def entries(context: CheckContext, rows: str) -> str:
    """Return a query for the ledger entries of the delivered rows of a table."""
    # A ledger is read by later releases too, and DuckDB's own hash may change between them.
    return f"""
        select seq, left(sha256({text_key(context, "normalized")}), 32) as code, coalesce(dialect, '') as dialect, place
        from {rows} where not is_owners and not blank(text)
    """


def _list_of(names: list[str]) -> str:
    return f"[{', '.join(map(literal, names))}]::varchar[]"
