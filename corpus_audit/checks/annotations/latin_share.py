"""How many texts have Latin letters, by dialect."""

from collections.abc import Iterator

from corpus_audit.checks.annotations import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.specs import measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure
from corpus_audit.text.text_keys import SPACE

_LATIN_WORD = r"[^\P{Latin}\PL]{3}"
_URL_OR_HANDLE = rf"(?i:https?://|www\.)[^{SPACE}]+|@[\pL\pN_]+"


@measure(group=GROUP, applies=has_roles("dialect"))
def latin_share(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the percent of references, or else texts, with three Latin letters in a row outside URLs and handles."""
    cell = "reference" if split.has("reference") else "text"
    counts = context.fetch(
        f"""
        select dialect, count(*), count(*) filter (
            case when regexp_matches({cell}, $word)
                 then regexp_matches(regexp_replace({cell}, $skipped, ' ', 'g'), $word) end
        )
        from {split.view} where not blank({cell}) group by all
        """,
        word=_LATIN_WORD,
        skipped=_URL_OR_HANDLE,
    )
    filled = {dialect: rows for dialect, rows, _ in counts}
    latin = {dialect: rows for dialect, _, rows in counts}
    if filled:
        yield Figure(name="latin_share", split=split.name, value=100 * sum(latin.values()) / sum(filled.values()))
    for dialect in dialect_counts(context, split):
        if dialect in filled:
            share = 100 * latin[dialect] / filled[dialect]
            yield Figure(name="latin_share", split=split.name, slice=dialect, value=share)
