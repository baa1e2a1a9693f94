"""Texts that leak inside a longer text of an earlier split."""

from collections.abc import Iterator

from corpus_audit.checks.similarity import GROUP
from corpus_audit.checks.similarity.comparing import leaked_pair_figures
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@measure(group=GROUP, scope="later")
def contained_texts(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Return the figures of the rows whose text is inside a text of an earlier split."""
    from corpus_audit.engine.contained import contained_pairs

    return leaked_pair_figures(context, split, "contained", contained_pairs(context, split))
