"""Spans that start or end inside a word."""

from corpus_audit.checks.spans import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.span_tables import each_span

RARE_PERCENT = 5
"""Where more spans than this cut a word, that is how the data set marks clitics or a script with no spaces."""


@check(
    group=GROUP,
    title="Spans that cut a word",
    applies=has_roles("spans"),
    severity="warn",
    counts="span",
    problem="with an end inside a word",
    remedy="Move each end of these spans to the edge of its word, unless only a part of the word was meant.",
)
def span_bounds(context: CheckContext, split: Split) -> Query:
    """No span starts or ends between two letters of a word, in a split where at most one span in twenty does."""
    cutting = context.shared_table(
        f"cutting_{split.position}",
        f"""
        select count(*) as size, case when cuts then struct_pack(seq, span_no, span_start, span_end, value) end as span
        from (
            select *, cut(over_text, span_start, span_end) as value,
                   inside_word(over_text, span_start) or inside_word(over_text, span_end) as cuts
            from ({each_span(context, split)})
            where span_start < span_end and offsets_hold(over_text, span_start, span_end, span_text)
        ) group by all
        """,
    )
    [(spans, cuts)] = context.fetch(f"select coalesce(sum(size), 0), count(span) from {cutting}")
    if 100 * cuts > RARE_PERCENT * spans:
        raise SkipError(f"{cuts:,} of {spans:,} spans cut a word, so that seems to be meant")
    return query(f"select span.*, 'the span cuts a word' as reason from {cutting} where span is not null")
