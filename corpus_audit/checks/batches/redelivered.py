"""Rows that an earlier batch has already delivered."""

from corpus_audit.checks.batches import GROUP
from corpus_audit.checks.batches.ledgers import entries, ledger
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import parquet

_IN_BATCHES = Condition("`deliveries: batches`", lambda contract, _: contract.deliveries == "batches")


@check(
    group=GROUP,
    title="Rows delivered before",
    applies=_IN_BATCHES,
    uses=("deliveries",),
    problem="with a text that an earlier accepted batch held",
    remedy="Replace these rows with new ones. They were delivered before, whatever their ids.",
    advice="If the earlier batch should not count, overrule it with `corpus-audit reject`.",
)
def redelivered(context: CheckContext, split: Split) -> Query:
    """No text was in an earlier accepted batch, in the same dialect, whitespace and Unicode form aside. A text
    with no dialect tag counts for every dialect.
    """
    if all(file.is_owners for file in split.record.files):
        raise SkipError("the split is the owner's, and no part of a batch")
    ledgers = {path: batch for batch in context.pin.batches if (path := ledger(context.store, batch.audit))}
    if not ledgers:
        return context.findings_from_rows([])
    return query(
        f"""
        select own.seq, 'an earlier accepted batch held the text' as reason,
               arg_min($names[file_index::bigint + 1] || ': ' || earlier.place, (file_index, file_row_number)) as value
        from ({entries(context, split.view)}) own
        join {parquet(ledgers)} earlier on own.code = earlier.code
        where own.dialect = earlier.dialect or own.dialect = '' or earlier.dialect = ''
        group by own.seq
        """,
        names=[batch.name for batch in ledgers.values()],
    )
