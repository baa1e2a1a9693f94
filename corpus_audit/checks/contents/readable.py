"""Lines that could not be read."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import parquet

_NO_ROWS = "the split has no rows"


@check(
    group=GROUP,
    title="Unreadable lines",
    problem="could not be read",
    remedy="Deliver the file again, with a well-formed row on each line.",
    counts="line",
    runs_on_empty=True,
)
def readable(context: CheckContext, split: Split) -> Query:
    """Every line of a file is a well-formed row, and the split has rows. The other rows are still audited."""
    if split.record.rejected:
        return query(f"from {parquet(split.reject_files())}")
    if split.record.rows:
        return context.findings_from_rows([])
    empty = context.findings_from_rows([{"file": split.record.files[0].name, "reason": _NO_ROWS}])
    return empty._replace(decided=("fail", _NO_ROWS))
