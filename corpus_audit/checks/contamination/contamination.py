"""Rows that contain an item of a benchmark."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from corpus_audit.checks.contamination import GROUP
from corpus_audit.engine.conditions import has_key
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure

if TYPE_CHECKING:
    from corpus_audit.engine.benchmark_search import Contamination


@check(
    group=GROUP,
    title="Benchmark items in the data",
    applies=has_key("benchmarks"),
    uses=("benchmarks",),
    problem="with an item of a benchmark",
    remedy="Remove these rows. A model that is trained on them scores on the benchmark from memory.",
    advice="`corpus-audit fix --drop-leaked` writes a copy without them.",
)
def contamination(context: CheckContext, split: Split) -> Query:
    """No row, taken with its answers, choices and turns, has 70% of the word 8-grams of an item of `benchmarks`, once
    case, punctuation and Arabic spelling variants are set aside. An item of under 8 words must equal a cell.
    """
    return context.findings_from_rows(_searched(context, split).findings)


@measure(group=GROUP, applies=has_key("benchmarks"), uses=("benchmarks",), parent_check="contamination", costly=True)
def contaminated_items(context: CheckContext, split: Split) -> Iterator[Figure]:
    for benchmark, count in _searched(context, split).items.items():
        yield Figure(name="contamination.items", split=split.name, slice=benchmark, value=count)


def _searched(context: CheckContext, split: Split) -> Contamination:
    from corpus_audit.engine.benchmark_search import search_split

    return context.memoize(f"contamination {split.name}", lambda: search_split(context, split))
