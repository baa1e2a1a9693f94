"""Texts that leak inside a longer text of an earlier split."""

from collections.abc import Iterator

from corpus_audit.checks.similarity import GROUP
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copy_figures import leakage_figures
from corpus_audit.engine.specs import measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@measure(group=GROUP, scope="later")
def contained_texts(context: CheckContext, split: Split) -> Iterator[Figure]:
    from corpus_audit.engine.contained import contained_pairs

    leaked = f"""
        select dialect, list_sort(list(distinct pair.position)) as positions
        from {contained_pairs(context, split)} pair join {split.view} using (seq) group by seq, dialect
    """
    yield from leakage_figures(context, split, "contained", leaked)
