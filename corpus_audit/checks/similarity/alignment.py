"""Runs of texts that have slipped off their groups."""

from collections.abc import Iterator

from corpus_audit.checks.similarity import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import similarity_index
from corpus_audit.engine.specs import (
    check,
    measure,
)
from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure


@check(
    group=GROUP,
    title="Slipped rows",
    applies=has_roles("group", "dialect"),
    problem="shifted off their groups",
    remedy="Put each run back on its ids, and write the text that was lost.",
    advice="`corpus-audit fix` proposes the file.",
    uses=("checks.similar_text",),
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


@measure(
    group=GROUP,
    applies=has_roles("group", "dialect"),
    parent_check="alignment",
    costly=True,
    uses=("checks.similar_text",),
)
def misaligned_rows(context: CheckContext, split: Split) -> Iterator[Figure]:
    judged, shifts = similarity_index(context).shifts(split)
    counts = dict.fromkeys(judged, 0) | dict(context.fetch(f"select dialect, count(*) from {shifts} group by all"))
    for dialect, count in {None: sum(counts.values()), **counts}.items():
        yield Figure(name="misaligned_rows", split=split.name, slice=dialect, value=count)
