"""What the checks of near copies, paraphrases and contained texts share."""

from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import input_key, repeat_key
from corpus_audit.engine.copy_figures import leakage_figures
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


def leak_scope(context: CheckContext) -> list[str]:
    """Return the columns, other than the text, in which two rows must agree for one to have leaked."""
    return [*input_key(context, "folded")[1:], *context.compared_within("leakage")]


def repeat_scope(context: CheckContext) -> list[str]:
    """Return the columns, other than the text, in which two rows must agree for one to be a repeat."""
    return repeat_key(context, "folded")[1:]


def leaked_pair_figures(context: CheckContext, split: Split, level: str, pairs: str) -> Iterator[Figure]:
    """Yield the leakage figures of a table of each leaked row's `seq` and the `position` of its partner's split."""
    leaked = f"""
        select dialect, list_sort(list(distinct pair.position)) as positions
        from {pairs} pair join {split.view} using (seq) group by seq, dialect
    """
    yield from leakage_figures(context, split, level, leaked)
