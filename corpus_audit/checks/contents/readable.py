"""Lines that could not be read."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import parquet


@check(
    group=GROUP,
    title="Unreadable lines",
    problem="could not be read",
    remedy="Mend these lines and deliver the file again.",
    counts="line",
    runs_on_empty=True,
)
def readable(context: CheckContext, split: Split) -> Query:
    """Every line of a file is a well-formed row, and the split has rows. The other rows are still audited."""
    if split.record.rejected:
        return query(f"from {parquet(split.reject_files())}")
    empty = {"file": split.record.files[0].name, "reason": "the split has no rows"}
    return context.findings_from_rows([] if split.record.rows else [empty])
