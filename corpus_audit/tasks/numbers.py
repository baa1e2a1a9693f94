"""Read a column of scores, in which a comma may be a decimal one or stand between thousands."""

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split

_GROUPED = r"\s*[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*"


def gold_score(context: CheckContext, split: Split) -> str:
    """Return SQL over the split's view for a row's score, which is null if its cell is no number."""
    if not split.has("score"):
        return "score"
    return context.memoize(f"score of {split.name}", lambda: number_of(context, "score_cell", split.view))


def number_of(context: CheckContext, cell: str, rows: str) -> str:
    """Return SQL for the number in `cell`, a column of the table `rows`."""
    if _groups_thousands(context, f"select {cell} as cell from {rows}"):
        return f"number_in(replace({cell}, ',', ''))"
    return f"number_in({cell})"


def _groups_thousands(context: CheckContext, cells: str) -> bool:
    """Return whether every comma could stand between thousands, and some cell shows that it is no decimal one."""
    if not context.fetch(f"from ({cells}) where contains(cell, ',') limit 1"):
        return False
    [(all_fit, has_other_mark, ends_in_zero, largest_plain)] = context.fetch(
        f"""
        select bool_and(regexp_full_match(cell, $grouped)) filter (has_comma),
               bool_or(regexp_matches(cell, '\\d\\.\\d|,\\d+,')),
               bool_or(ends_with(trim(cell), '0')) filter (has_comma),
               max(abs(number_in(cell))) filter (not has_comma)
        from (select cell, contains(cell, ',') as has_comma from ({cells}))
        """,
        grouped=_GROUPED,
    )
    # Whoever writes five as 5 does not write one as 1,000, and 950 is not on the scale of 1,125.
    has_plain_neighbour = largest_plain is not None and (ends_in_zero or largest_plain >= 100)
    return bool(all_fit and (has_other_mark or has_plain_neighbour))
