"""Annotated spans against the text that they mark."""

from collections.abc import Iterator

from corpus_audit.checks.spans import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure
from corpus_audit.tasks.span_tables import missed_spans, span_count
from corpus_audit.text.offsets import CAUSES


@check(
    group=GROUP,
    title="Spans that miss their text",
    applies=has_roles("spans"),
    counts="span",
    problem="with offsets that miss the text",
    remedy="Count offsets in characters, end exclusive, in the text as delivered.",
    advice="`corpus-audit fix` moves the spans whose right place is certain.",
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
                    when span_end is null and span_text is null then cause || ': ' || $no_end
                    when span_text is null then cause || ': the offsets lie outside the text'
                    else cause || ': ' || map($causes, $meanings)[cause] end
               || coalesce(' (offsets ' || span_start || ':' || span_end || ')' || if(sound, null, ''), '') as reason
        from {missed_spans(context, split)}
        """,
        causes=list(CAUSES),
        meanings=list(CAUSES.values()),
        no_start=f"the span has no whole number as its '{context.contract.spans.start}'",
        no_end=f"the span has no whole number as its '{context.contract.spans.end}'",
    )


@measure(group=GROUP, applies=has_roles("spans"), parent_check="span_offsets")
def span_counts(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the number of spans, and of those that miss their text, by cause."""
    missed = missed_spans(context, split)
    counts = dict(context.fetch(f"select cause, count(*) from {missed} where unread is null group by all"))
    yield Figure(name="spans", split=split.name, value=span_count(context, split))
    yield Figure(name="offset_mismatches", split=split.name, value=sum(counts.get(cause, 0) for cause in CAUSES))
    for cause in CAUSES:
        yield Figure(name="offset_mismatches", split=split.name, slice=cause, value=counts.get(cause, 0))
