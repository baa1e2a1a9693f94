"""The figures that count repeats and leaks."""

from collections.abc import Iterator, Sequence

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import repeats
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.splits import SCOPE_COLUMNS, Split
from corpus_audit.store.results import Figure


def duplicate_figure(context: CheckContext, table: str, split: Split, level: str, key: Sequence[str]) -> Figure:
    within = [SCOPE_COLUMNS[role] for role in ("system", "rater")]
    [(count,)] = context.fetch(f"select count(*) from ({repeats(table, split, [*key, *within])})")
    return Figure(name=f"duplicates.{level}", split=split.name, value=count)


def leakage_figures(context: CheckContext, split: Split, level: str, leaked: str) -> Iterator[Figure]:
    """`leaked` is a query for the dialect of each leaked row, and the positions of the splits that have it."""
    earlier = context.contract.earlier(split.name)
    counts = context.fetch(f"select dialect, positions, count(*) from ({leaked}) group by all")
    slices: dict[str | None, int] = dict.fromkeys([None, *earlier], 0)
    # A dialect may be called as a split is, and no figure is given twice.
    dialects = {name: f"dialect:{name}" if name in earlier else name for name in dialect_counts(context, split)}
    slices |= dict.fromkeys(dialects.values(), 0)
    for dialect, positions, count in counts:
        for name in [None, *(earlier[position] for position in positions)]:
            slices[name] += count
        if dialect in dialects:
            slices[dialects[dialect]] += count
    return (Figure(name=f"leakage.{level}", split=split.name, slice=name, value=n) for name, n in slices.items())
