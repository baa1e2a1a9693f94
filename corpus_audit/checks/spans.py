"""Annotated spans against the text that they mark."""

from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import CheckGroup, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.records import Figure
from corpus_audit.tasks.ratings.error_kinds import error_kinds, errors_of, own_taxonomy
from corpus_audit.text.offsets import CAUSES
from corpus_audit.text.span_cells import spans_of


@check(
    needs="spans",
    counts="span",
    problem="with offsets that miss the text",
    remedy="Count offsets in characters, end exclusive, in the text as delivered. `corpus-audit fix` moves "
    "the spans whose right place is certain.",
)
def span_offsets(context: CheckContext, split: Split) -> Query:
    """Each span lies inside its text, and the characters between its offsets are the span's own text. A mismatch is
    given its cause, and the right offsets where they are certain.
    """
    assert context.contract.spans
    return query(
        f"""
        select seq, span_no, span_start, span_end, true_start, coalesce(span_text, unread) as value, file, line,
               true_start || ':' || true_start + length(span_text) as suggestion,
               case when unread is not null then 'the cell is not a list of spans'
                    when flaw = 'unbalanced' then 'the <v> and </v> marks are unbalanced'
                    when span_start is null then cause || ': ' || $no_start
                    when span_text is null then cause || ': the offsets lie outside the text'
                    else cause || ': ' || map($causes, $meanings)[cause] end
               || coalesce(' (offsets ' || span_start || ':' || span_end || ')' || if(sound, null, ''), '') as reason
        from {judged_spans(context, split)} where seq is not null
        """,
        causes=list(CAUSES),
        meanings=list(CAUSES.values()),
        no_start=f"the span has no whole number as its '{context.contract.spans.start}'",
    )


@check(
    needs="spans",
    when=lambda contract: contract.spans and contract.spans.taxonomy,
    condition="`spans.taxonomy`",
    sees=lambda _, pin: pin.taxonomy,
    counts="span",
    problem="with a category or severity outside the taxonomy",
    remedy="Use the taxonomy's names, or add yours to a taxonomy of your own. Until then, an error of an unknown "
    "severity weighs nothing in the scores.",
)
def span_categories(context: CheckContext, split: Split) -> Query:
    """Each span's category is in the taxonomy, at any level and in any letter case. So is its severity, if the
    split's spans have severities and the taxonomy has weights.
    """
    spans = all_spans(context, split)
    is_graded = any(error_kinds(context, spans)["grade"].to_pylist()) and bool(own_taxonomy(context).severities())
    return query(
        f"""
        select seq, span_no, span_start, span_end, file, line,
               nullif(if(known_category, severity, category), '') as value,
               if(known_category, near_severity, near_category) as suggestion,
               concat_ws('; ',
                   case when category = '' then 'the span has no category'
                        when not known_category then 'the category is not in the taxonomy' end,
                   case when known_severity or not $is_graded then null
                        when severity = '' then 'the span has no severity'
                        else 'the severity is not in the taxonomy' end
               ) as reason
        from ({errors_of(context, spans)}) where reason <> '' and flaw is distinct from 'continues'
        """,
        is_graded=is_graded,
    )


@measure(needs="spans", beside="span_offsets")
def span_counts(context: CheckContext, split: Split) -> Iterator[Figure]:
    counts = dict(
        context.fetch(
            f"select cause, sum(size)::bigint from {judged_spans(context, split)} where unread is null group by all"
        )
    )
    yield Figure(name="spans", split=split.name, value=sum(counts.values()))
    yield Figure(name="offset_mismatches", split=split.name, value=sum(counts.get(cause, 0) for cause in CAUSES))
    for cause in CAUSES:
        yield Figure(name="offset_mismatches", split=split.name, slice=cause, value=counts.get(cause, 0))


def translation_key(context: CheckContext) -> str:
    """SQL for what the rows of one translation share. Without raters, each row is a translation."""
    if not context.contract.columns.rater:
        return "seq"
    return "hash(coalesce(id_key, text), system, dialect)"


def judged_spans(context: CheckContext, split: Split) -> str:
    """A table with a row for each span that misses its text. The others are only counted, by category."""
    span = "over_text, span_start, span_end, span_text"
    return _unless_withheld(
        context,
        split,
        "judged",
        f"""
        with held as (select *, offsets_hold({span}) as sound from ({_spans(context, split)})),
        counted as (
            select category, count(*) as size, min((seq::hugeint << 32) + span_no) as first,
                   case when not sound or flaw = 'unbalanced'
                       then struct_pack(sound, unread, seq, span_no, file, line, flaw, {span}) end as miss
            from held group by all
        ),
        explained as (
            select *, case when not sound then offset_cause({span}) end as cause
            from (select category, size, first, miss.* from counted)
        )
        select * exclude (over_text), case when not sound then true_start({span}, cause) end as true_start
        from explained
        """,
    )


def all_spans(context: CheckContext, split: Split) -> str:
    """A table with a row for each span, without its text."""
    columns = "* exclude (over_text, span_text), hash(span_text, category) as content"
    return _unless_withheld(context, split, "spans", f"select {columns} from ({_spans(context, split)})")


def _spans(context: CheckContext, split: Split) -> str:
    if not (context.contract.spans and split.has("spans") and split.has("over")):
        raise SkipError("the split has no spans" if split.has("over") else "the split lacks the text of the spans")
    if shape := split.shape("over"):
        raise SkipError(f"the spans are over a {shape}, and offsets are checked only in plain text")
    context.use_spans()
    return spans_of(split.view, context.contract.spans.is_inline)


def _unless_withheld(context: CheckContext, split: Split, name: str, sql: str) -> str:
    table = context.shared(f"{name}_{split.position}", sql)
    if split.record.blind and not context.fetch(f"from {table} limit 1"):
        raise SkipError("the split is blind")
    return table


TABLE = CheckGroup(
    "spans",
    "Spans whose offsets miss their text, with the cause and the repair, or whose category is unknown.",
    (span_offsets, span_categories, span_counts),
)
