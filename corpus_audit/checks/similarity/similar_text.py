"""Texts that differ only a little from an earlier one."""

from collections.abc import Iterator

from corpus_audit.checks.similarity import GROUP
from corpus_audit.checks.similarity.comparing import leak_scope, leaked_pair_figures, repeat_scope
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import (
    SimilarityOptions,
    leak_key,
    leaks,
    repeat_key,
    repeats,
    similarity_index,
)
from corpus_audit.engine.copy_figures import duplicate_figure, leakage_figures
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Near copies",
    scope="with_earlier",
    severity="warn",
    problem="with nearly the text of an earlier row",
    remedy="Look at the pairs, and remove those that are one text written twice.",
    options=SimilarityOptions,
    uses=("checks.unique_text", "checks.leakage"),
)
def similar_text(context: CheckContext, split: Split) -> Query:
    """No text repeats or leaks in another spelling, or with a few characters changed: once case, punctuation and
    Arabic spelling variants are set aside, no two share 80% (or `threshold`) of their character 5-grams. Copies that
    `unique_text` and `leakage` find are not counted again.
    """
    index = similarity_index(context)
    table, key = leak_key(context)
    return query(
        f"""
        with leaked as (
            select distinct on (seq) seq, partner, similarity, 'split' as place from {index.near(leak_scope(context))}
            anti join ({leaks(table, split, key)}) using (seq)
            where position = $position and partner_position < position order by seq, similarity desc, partner
        ),
        repeated as (
            select seq, partner, similarity, 'row' from {index.near(repeat_scope(context))}
            anti join ({repeats(index.copies, split, repeat_key(context, "normalized"))}) using (seq)
            where position = $position and partner_position = position
        )
        select seq, partner, printf('nearly the same text is in an earlier %s (similarity %.2f)',
                                    place, floor(100 * similarity + 1e-9) / 100) as reason
        from (from leaked union all from repeated anti join leaked using (seq))
        """,
        position=split.position,
    )


@measure(group=GROUP, scope="with_earlier", parent_check="similar_text", costly=True, uses=("checks.leakage",))
def similar_copies(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the figures of the rows that repeat, and that leak, once folded and as near copies."""
    index = similarity_index(context)
    yield duplicate_figure(context, index.copies, split, "folded", ["folded"])
    near = index.near(context.compared_within(None, "system", "rater"))
    [(count,)] = context.fetch(
        f"select count(*) from {near} where position = $n and partner_position = $n", n=split.position
    )
    yield Figure(name="duplicates.near", split=split.name, value=count)
    if split.position:
        yield from leakage_figures(context, split, "folded", leaks(index.copies, split, ["folded"]))
        yield from leaked_pair_figures(context, split, "near", _across_splits(index.near([])))
        if scope := leak_scope(context):
            yield from leaked_pair_figures(context, split, "near_input", _across_splits(index.near(scope)))


def _across_splits(near: str) -> str:
    """Return a table of the near pairs whose partner is in an earlier split, with that split's position."""
    return f"(select seq, partner_position as position from {near} near where partner_position < near.position)"
