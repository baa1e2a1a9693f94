"""How many rows each dialect of a split has. Figures are sliced by these dialects."""

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split

MAX_SLICES = 5_000


def dialect_counts(context: CheckContext, split: Split) -> dict[str, int]:
    if not split.has("dialect"):
        return {}
    table = context.shared_table(
        f"dialects_{split.position}",
        f"select dialect, count(*) as size from {split.view} where dialect is not null group by all",
    )
    return dict(context.fetch(f"from {table} order by size desc, dialect limit {MAX_SLICES}"))
