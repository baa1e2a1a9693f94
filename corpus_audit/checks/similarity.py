"""What exact matching cannot find: texts that differ a little, and texts that have slipped off their groups."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import duplicate_figure, leakage_figures, leaks, repeat_key, repeats
from corpus_audit.engine.specs import CheckGroup, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure

if TYPE_CHECKING:
    from corpus_audit.engine.similarity_index import SimilarityIndex


def similarity_index(context: CheckContext) -> "SimilarityIndex":
    from corpus_audit.engine.similarity_index import SimilarityIndex

    return context.memoize("likeness", lambda: SimilarityIndex(context))


@check(
    sees_earlier=True,
    severity="warn",
    problem="with nearly the text of an earlier row",
    remedy="Look at the pairs, and remove those that are one text written twice.",
    options=("max_share", "threshold"),
)
def similar_text(context: CheckContext, split: Split) -> Query:
    """No text repeats or leaks in another spelling, or with a few characters changed: once case, punctuation and
    Arabic spelling variants are set aside, no two share 80% (or `threshold`) of their character 5-grams. Copies that
    `unique_text` and `leakage` find are not counted again.
    """
    likeness, within = similarity_index(context), context.scope("leakage")
    scope = repeat_key(context, "folded")[1:]
    return query(
        f"""
        with leaked as (
            select distinct on (seq) seq, partner, similarity, 'split' as place from {likeness.near(within)}
            anti join ({leaks(likeness.copies, split, ["normalized", *within])}) using (seq)
            where position = $position and partner_position < position order by seq, similarity desc, partner
        ),
        repeated as (
            select seq, partner, similarity, 'row' from {likeness.near(scope)}
            anti join ({repeats(likeness.copies, split, repeat_key(context, "normalized"))}) using (seq)
            where position = $position and partner_position = position
        )
        select seq, partner, printf('nearly the same text is in an earlier %s (similarity %.2f)',
                                    place, floor(100 * similarity + 1e-9) / 100) as reason
        from (from leaked union all from repeated anti join leaked using (seq))
        """,
        position=split.position,
    )


@check(
    needs="group dialect",
    problem="shifted off their groups",
    remedy="Put each run back on its ids, and write the text that was lost. `corpus-audit fix` proposes the file.",
)
def alignment(context: CheckContext, split: Split) -> Query:
    """Where a group has a rendering in each of several dialects, no run of texts has slipped onto the ids of its
    neighbours, as happens when a cell is deleted in a spreadsheet.
    """
    judged, shifts = similarity_index(context).shifts(split)
    return query(
        f"""
        select shift.seq, shift.place as partner, own.group_id as value, place.group_id as suggestion,
               printf('the text belongs %d row%s further %s, like all %d %s rows from %s %d on (offset %+d)%s',
                      abs("offset"), if(abs("offset") = 1, '', 's'), if("offset" > 0, 'down', 'up'),
                      count(*) over (partition by shift.first), shift.dialect, start.unit, start.line, "offset",
                      $doubt) as reason
        from {shifts} shift join {split.view} own on own.seq = shift.seq
        join {split.view} start on start.seq = shift.first left join {split.view} place on place.seq = shift.place
        """,
        doubt="; with only two dialects, it may be the other that has moved" * (len(judged) == 2),
    )


@measure(sees_earlier=True, beside="similar_text", costly=True)
def similar_copies(context: CheckContext, split: Split) -> Iterator[Figure]:
    likeness = similarity_index(context)
    yield duplicate_figure(context, likeness.copies, split, "folded", ["folded"])
    near = likeness.near(context.scope("", "system", "rater"))
    [(count,)] = context.fetch(
        f"select count(*) from {near} where position = $n and partner_position = $n", n=split.position
    )
    yield Figure(name="duplicates.near", split=split.name, value=count)
    if split.position:
        yield from leakage_figures(context, split, "folded", leaks(likeness.copies, split, ["folded"]))
        leaked = f"""
            select dialect, list_sort(list(partner_position)) as positions
            from {likeness.near([])} near join {split.view} using (seq) where partner_position < near.position
            group by seq, dialect
        """
        yield from leakage_figures(context, split, "near", leaked)


@measure(needs="group dialect", beside="alignment", costly=True)
def misaligned_rows(context: CheckContext, split: Split) -> Iterator[Figure]:
    judged, shifts = similarity_index(context).shifts(split)
    counts = dict.fromkeys(judged, 0) | dict(context.fetch(f"select dialect, count(*) from {shifts} group by all"))
    for dialect, count in {None: sum(counts.values()), **counts}.items():
        yield Figure(name="misaligned_rows", split=split.name, slice=dialect, value=count)


TABLE = CheckGroup(
    "similarity",
    "Texts that nearly repeat or leak, and runs of rows that are shifted against their groups.",
    (similar_text, alignment, similar_copies, misaligned_rows),
)
