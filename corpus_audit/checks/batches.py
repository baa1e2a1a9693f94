"""Rows that an earlier batch has already delivered."""

from pathlib import Path

from corpus_audit.checks.copies import text_key
from corpus_audit.checks.corpus import Corpus, Query, open_stored, query
from corpus_audit.checks.kinds import SkipError, Table, check
from corpus_audit.checks.roles import Split
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.home import Store
from corpus_audit.store.records import Batch


@check(
    when=lambda contract: contract.deliveries == "batches",
    condition="`deliveries: batches`",
    sees=lambda _, pin: pin.batches,
    problem="with a text that an earlier accepted batch held",
    remedy="Replace these rows with new ones. They were delivered before, whatever their ids.",
)
def redelivered(corpus: Corpus, split: Split) -> Query:
    """No text was in an earlier accepted batch, in the same dialect, whitespace and Unicode form aside."""
    if corpus.contract.is_owners(split.name):
        raise SkipError("the split is the owner's, and no part of a batch")
    ledgers = {path: batch for batch in corpus.pin.batches if (path := ledger(corpus.store, batch))}
    if not ledgers:
        return corpus.given([])
    return query(
        f"""
        select own.seq, 'an earlier accepted batch held the text' as reason,
               arg_min($names[file_index::bigint + 1] || ': ' || earlier.place, (file_index, file_row_number)) as value
        from ({_entries(corpus, split)}) own
        join {parquet(ledgers)} earlier on own.code = earlier.code and own.dialect = earlier.dialect
        group by own.seq
        """,
        names=[batch.name for batch in ledgers.values()],
    )


def ledger(store: Store, batch: Batch) -> Path | None:
    """A hash and a place for each text of a batch. It outlives the batch's rows. None if those were pruned first."""
    folder = store.ledgers / batch.audit
    if not folder.exists():
        if not (manifest := store.audits.get(batch.audit)):
            return None
        with open_stored(store, manifest) as corpus, store.scratch.building(folder) as building:
            delivered = [s for s in corpus.splits.values() if not manifest.contract.is_owners(s.name)]
            entries = [f"({_entries(corpus, split)})" for split in delivered]
            rows = " union all ".join(entries) or "select '' as code, '' as dialect, '' as place limit 0"
            corpus.database.execute(f"copy ({rows}) to {literal(str(building / 'texts.parquet'))}")
    return folder / "texts.parquet"


def _entries(corpus: Corpus, split: Split) -> str:
    # A ledger is read by later releases too, and DuckDB's own hash may change between them.
    return f"""
        select seq, left(sha256({text_key(corpus, "normalized")}), 32) as code, coalesce(dialect, '') as dialect,
               file || coalesce(', sheet ' || sheet, '') || ', ' || unit || ' ' || line as place
        from {split.view} where not blank(text)
    """


TABLE = Table("batches", "Rows that an earlier accepted batch already held.", (redelivered,))
