"""What the checks of labels and of dialect tags share: values held against the list of those allowed."""

from collections.abc import Iterable

from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure

RESPELT = "list_filter($allowed::varchar[], lambda allowed: lower(allowed) = lower(trim(value)))[1]"


WHY = "case when suggestion is null then '' else ': it differs in letter case or spaces' end"


def count_figures(name: str, split: Split, allowed: Iterable[str], counts: dict[str, int]) -> list[Figure]:
    """A figure for each value that is allowed or counted."""
    counts = dict.fromkeys(allowed, 0) | counts
    return [Figure(name=name, split=split.name, slice=value, value=count) for value, count in counts.items()]
