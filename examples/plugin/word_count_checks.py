"""A check in a package of its own. Once the package is installed, every audit runs it."""

from corpus_audit.contract.check_settings import Options
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import CheckGroup, check
from corpus_audit.engine.splits import Split

GROUP = CheckGroup("lengths", "Texts that are too short.")


class ShortTextOptions(Options):
    words: int = 2
    """The fewest words that a text may have."""


@check(
    group=GROUP,
    title="Short texts",
    severity="warn",
    problem="with too few words",
    remedy="Replace them with whole sentences.",
    options=ShortTextOptions,
)
def short_text(context: CheckContext, split: Split) -> Query:
    """Each text has two words or more, or as many as `words` says."""
    return query(
        f"select seq, 'the text is too short' as reason from {split.view} where word_count(text) < $words",
        words=context.options(ShortTextOptions).words,
    )
