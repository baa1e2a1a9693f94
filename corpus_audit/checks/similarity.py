"""Texts that differ only in spelling."""

from collections.abc import Iterator

from corpus_audit.checks.copies import copies, duplicate_figure, leakage_figures, leaks, repeat_key, repeats
from corpus_audit.checks.corpus import Corpus, Query, query
from corpus_audit.checks.kinds import Table, check, measure
from corpus_audit.checks.roles import Split
from corpus_audit.store.records import Figure


@check(
    sees_earlier=True,
    severity="warn",
    problem="with an earlier text in another spelling",
    remedy="Look at the pairs, and remove those that are one text written twice.",
)
def similar_text(corpus: Corpus, split: Split) -> Query:
    """No text repeats or leaks once case, punctuation, Arabic vowel marks and the spellings of alef, ya and ta marbuta
    are set aside. Copies that `unique_text` and `leakage` find are not counted again.
    """
    table, within = copies(corpus, "folded"), corpus.scope("leakage")
    return query(
        f"""
        with leaked as (
            select seq, partner from ({leaks(table, split, ["folded", *within])})
            anti join ({leaks(table, split, ["normalized", *within])}) using (seq)
        ),
        repeated as (
            select seq, partner from ({repeats(table, split, repeat_key(corpus, "folded"))})
            anti join ({repeats(table, split, repeat_key(corpus, "normalized"))}) using (seq)
        )
        select *, 'the text is in an earlier split, in another spelling' as reason from leaked
        union all
        select *, 'the text is in an earlier row, in another spelling' from repeated anti join leaked using (seq)
        """
    )


@measure(sees_earlier=True, beside="similar_text", costly=True)
def folded_copies(corpus: Corpus, split: Split) -> Iterator[Figure]:
    table = copies(corpus, "folded")
    yield duplicate_figure(corpus, table, split, "folded", ["folded"])
    if split.position:
        yield from leakage_figures(corpus, table, split, "folded", ["folded"])


TABLE = Table("similarity", "Texts that repeat or leak in another spelling.", (similar_text, folded_copies))
