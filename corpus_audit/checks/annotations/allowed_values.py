"""What the checks of labels and of dialect tags share: values held against the list of those allowed."""

from collections.abc import Iterable

from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure

ALLOWED_SPELLING = "list_filter($allowed::varchar[], lambda allowed: lower(allowed) = lower(trim(value)))[1]"
"""SQL for the one of `$allowed` from which `value` differs only in letter case or outer spaces."""
SPELLING_HINT = "case when suggestion is null then '' else ': it differs in letter case or spaces' end"
"""SQL for what a finding's reason adds where there is such a `suggestion`."""


def count_figures(name: str, split: Split, allowed: Iterable[str], counts: dict[str, int]) -> list[Figure]:
    """Return a figure for each value that is allowed or counted."""
    counts = dict.fromkeys(allowed, 0) | counts
    return [Figure(name=name, split=split.name, slice=value, value=count) for value, count in counts.items()]
