"""Splits with too few rows."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split


@check(
    group=GROUP,
    title="Too few rows",
    uses=("rows", "deliveries"),
    counts="split",
    runs_on_empty=True,
    problem="with too few rows",
    remedy="Deliver all the rows. A delivery replaces the last one, so send the whole of it, not only what changed.",
    advice="If the split is meant to shrink, give its size in `rows`. If deliveries add up, set `deliveries: batches`.",
)
def size(context: CheckContext, split: Split) -> Query:
    """A split has the rows that `rows` says are owed. Without that, and where deliveries replace each other, it has at
    least half the rows that it had in the last accepted one.
    """
    owed, before = context.contract.rows.get(split.name), context.pin.last_accepted.get(split.name)
    rows = sum(file.rows for file in split.record.files if not file.is_owners)
    if all(file.is_owners for file in split.record.files):
        rows, before = split.record.rows, None
    if owed is not None:
        is_short, reason = rows < owed, f"the split has {rows:,} of the {owed:,} rows owed"
    elif before is not None:
        is_short = 2 * rows < before
        reason = f"the split has {rows:,} rows, and had {before:,} in the last accepted delivery"
    else:
        raise SkipError("no number of rows is owed, and no earlier delivery was accepted")
    return context.findings_from_rows([{"value": split.name, "reason": reason}] if is_short else [])
