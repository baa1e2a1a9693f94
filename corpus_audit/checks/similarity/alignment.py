"""Runs of texts that have slipped off their groups, and of references that have slipped against their texts."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.checks.similarity import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import similarity_index
from corpus_audit.engine.specs import SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal
from corpus_audit.store.results import Figure
from corpus_audit.tasks.slipped_answers import slipped_answers

_APPLIES = has_roles("group", "dialect") | has_roles("reference") | has_roles("chosen")
_USES = ("checks.similar_text", "target_label")
_HOW_FAR = """
    printf('%d row%s further %s', abs("offset"), if(abs("offset") = 1, '', 's'), if("offset" > 0, 'down', 'up'))
"""


class _Slips(NamedTuple):
    findings: str
    """SQL for the findings."""
    dialects: list[str]
    """The dialects whose renderings could be held against the others'."""


@check(
    group=GROUP,
    title="Slipped rows",
    applies=_APPLIES,
    problem="shifted off their groups or texts",
    remedy="Put each run back on its own rows, and write the text that was lost.",
    advice="For the renderings of a group, `corpus-audit fix` proposes the file.",
    uses=_USES,
)
def alignment(context: CheckContext, split: Split) -> Query:
    """No run of rows has slipped, as happens when a cell is deleted in a spreadsheet: no texts onto the ids of their
    neighbours, where a group has a rendering in each of several dialects, and no references onto their neighbours'
    texts, where the two are parallel or, as answers and summaries do, share rare words.
    """
    return query(_slips(context, split).findings)


@measure(group=GROUP, applies=_APPLIES, parent_check="alignment", costly=True, uses=_USES)
def misaligned_rows(context: CheckContext, split: Split) -> Iterator[Figure]:
    """The rows in slipped runs, in all and by dialect."""
    findings, dialects = _slips(context, split)
    by_dialect = dict(
        context.fetch(f"select dialect, count(*) from {split.view} semi join ({findings}) using (seq) group by all")
    )
    yield Figure(name="misaligned_rows", split=split.name, value=sum(by_dialect.values()))
    for dialect in dict.fromkeys([*dialects, *sorted(filter(None, by_dialect))]):
        yield Figure(name="misaligned_rows", split=split.name, slice=dialect, value=by_dialect.get(dialect, 0))


def _slips(context: CheckContext, split: Split) -> _Slips:
    """Every kind of slip, with one finding for a row. SkipError if none can be judged."""
    roles, found, reasons = context.contract.roles(), [], []
    finders = (
        ({"group", "dialect"}, _off_their_groups),
        ({"reference"}, _references_off_their_texts),
        ({"chosen"}, _chosen_off_their_texts),
    )
    for needed, find in finders:
        try:
            if needed <= set(roles):
                found.append(find(context, split))
        except SkipError as reason:
            reasons.append(str(reason))
    if not found:
        raise SkipError(", and ".join(reasons))
    both = " union all by name ".join(
        f"(select *, {rank} as rank from ({each.findings}))" for rank, each in enumerate(found)
    )
    findings = f"select distinct on (seq) * exclude (rank) from ({both}) order by seq, rank, reason"
    return _Slips(findings, found[0].dialects)


def _off_their_groups(context: CheckContext, split: Split) -> _Slips:
    judged, shifts = similarity_index(context).shifts(split)
    doubt = "; with only two dialects, it may be the other that has moved" if len(judged) == 2 else ""
    findings = f"""
        select shift.seq, shift.place as partner, own.group_id as value, place.group_id as suggestion,
               printf('the text belongs %s, like all %d %s rows from %s %d on (offset %+d)%s', {_HOW_FAR},
                      count(*) over (partition by shift.first), shift.dialect, start.unit, start.line, "offset",
                      {literal(doubt)}) as reason
        from {shifts} shift join {split.view} own on own.seq = shift.seq
        join {split.view} start on start.seq = shift.first left join {split.view} place on place.seq = shift.place
    """
    return _Slips(findings, judged)


def _references_off_their_texts(context: CheckContext, split: Split) -> _Slips:
    from corpus_audit.tasks.languages.parallel import slipped_references

    try:
        slips = slipped_references(context, split)
    except SkipError:
        slips = slipped_answers(context, split, "reference")
    return _off_their_texts(split, slips, "reference", "reference")


def _chosen_off_their_texts(context: CheckContext, split: Split) -> _Slips:
    return _off_their_texts(split, slipped_answers(context, split, "chosen"), "chosen answer", "text")


def _off_their_texts(split: Split, slips: str, noun: str, marked_in: str) -> _Slips:
    findings = f"""
        select slip.seq, slip.place as partner, '{marked_in}' as marked_in,
               printf('the {noun} belongs %s, like all %d from %s %d on (offset %+d)', {_HOW_FAR},
                      count(*) over (partition by slip.first, column_name), start.unit, start.line, "offset") as reason
        from {slips} slip join {split.view} start on start.seq = slip.first
    """
    return _Slips(findings, [])
