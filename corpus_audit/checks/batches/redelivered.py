"""Rows that an earlier batch has already delivered."""

from pathlib import Path

from corpus_audit.checks.batches import GROUP
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query, open_stored, query
from corpus_audit.engine.copies import text_key
from corpus_audit.engine.specs import (
    SkipError,
    check,
)
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.home import Store
from corpus_audit.store.records import AcceptedBatch

_IN_BATCHES = Condition("`deliveries: batches`", lambda contract, _: contract.deliveries == "batches")


@check(
    group=GROUP,
    title="Rows delivered before",
    applies=_IN_BATCHES,
    uses=("deliveries",),
    problem="with a text that an earlier accepted batch held",
    remedy="Replace these rows with new ones. They were delivered before, whatever their ids.",
)
def redelivered(context: CheckContext, split: Split) -> Query:
    """No text was in an earlier accepted batch, in the same dialect, whitespace and Unicode form aside."""
    if context.contract.is_owners(split.name):
        raise SkipError("the split is the owner's, and no part of a batch")
    ledgers = {path: batch for batch in context.pin.batches if (path := ledger(context.store, batch))}
    if not ledgers:
        return context.findings_from_rows([])
    return query(
        f"""
        select own.seq, 'an earlier accepted batch held the text' as reason,
               arg_min($names[file_index::bigint + 1] || ': ' || earlier.place, (file_index, file_row_number)) as value
        from ({_entries(context, split)}) own
        join {parquet(ledgers)} earlier on own.code = earlier.code and own.dialect = earlier.dialect
        group by own.seq
        """,
        names=[batch.name for batch in ledgers.values()],
    )


def ledger(store: Store, batch: AcceptedBatch) -> Path | None:
    """A hash and a place for each text of a batch. It outlives the batch's rows. None if those were pruned first."""
    folder = store.ledgers / batch.audit
    if not folder.exists():
        if not (manifest := store.audits.get(batch.audit)):
            return None
        with open_stored(store, manifest) as context, store.scratch.building(folder) as building:
            delivered = [s for s in context.splits.values() if not manifest.contract.is_owners(s.name)]
            entries = [f"({_entries(context, split)})" for split in delivered]
            rows = " union all ".join(entries) or "select '' as code, '' as dialect, '' as place limit 0"
            context.database.execute(f"copy ({rows}) to {literal(str(building / 'texts.parquet'))}")
    return folder / "texts.parquet"


def _entries(context: CheckContext, split: Split) -> str:
    # A ledger is read by later releases too, and DuckDB's own hash may change between them.
    return f"""
        select seq, left(sha256({text_key(context, "normalized")}), 32) as code, coalesce(dialect, '') as dialect,
               file || coalesce(', sheet ' || sheet, '') || ', ' || unit || ' ' || line as place
        from {split.view} where not blank(text)
    """
