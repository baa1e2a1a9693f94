"""Annotated spans against the text that they mark."""

from collections.abc import Iterator

from corpus_audit.checks.corpus import Corpus, Query, query
from corpus_audit.checks.kinds import SkipError, Table, check, measure
from corpus_audit.checks.roles import Split
from corpus_audit.metrics.offsets import CAUSES
from corpus_audit.metrics.span_cells import spans_of
from corpus_audit.store.records import Figure


@check(
    needs="spans",
    counts="span",
    problem="with offsets that miss the text",
    remedy="Count offsets in characters, end exclusive, in the text as delivered. `corpus-audit fix` moves "
    "the spans whose right place is certain.",
)
def span_offsets(corpus: Corpus, split: Split) -> Query:
    """Each span lies inside its text, and the characters between its offsets are the span's own text. A mismatch is
    given its cause, and the right offsets where they are certain.
    """
    assert corpus.contract.spans
    return query(
        f"""
        select seq, span_no, span_start, span_end, true_start, coalesce(span_text, unread) as value,
               true_start || ':' || true_start + length(span_text) as suggestion,
               case when unread is not null then 'the cell is not a list of spans'
                    when span_start is null then cause || ': ' || $no_start
                    when span_text is null then cause || ': the offsets lie outside the text'
                    else cause || ': ' || map($causes, $meanings)[cause] end
               || coalesce(' (offsets ' || span_start || ':' || span_end || ')', '') as reason
        from {judged_spans(corpus, split)} where not sound
        """,
        causes=list(CAUSES),
        meanings=list(CAUSES.values()),
        no_start=f"the span has no whole number as its '{corpus.contract.spans.start}'",
    )


@measure(needs="spans", beside="span_offsets")
def span_counts(corpus: Corpus, split: Split) -> Iterator[Figure]:
    counts = dict(
        corpus.fetch(f"select cause, count(*) from {judged_spans(corpus, split)} where unread is null group by all")
    )
    yield Figure(name="spans", split=split.name, value=sum(counts.values()))
    yield Figure(name="offset_mismatches", split=split.name, value=sum(counts.get(cause, 0) for cause in CAUSES))
    for cause in CAUSES:
        yield Figure(name="offset_mismatches", split=split.name, slice=cause, value=counts.get(cause, 0))


def judged_spans(corpus: Corpus, split: Split) -> str:
    """A table with a row for each span. Only those that miss keep their details."""
    if not (split.has("spans") and split.has("over")):
        raise SkipError("the split has no spans" if split.has("over") else "the split lacks the text of the spans")
    if shape := split.shape("over"):
        raise SkipError(f"the spans are over a {shape}, and offsets are checked only in plain text")
    corpus.use_spans()
    span = "over_text, span_start, span_end, span_text"
    table = corpus.shared(
        f"spans_{split.position}",
        f"""
        with held as (select *, offsets_hold({span}) as sound from ({spans_of(split.view)})),
        explained as (select *, case when not sound then offset_cause({span}) end as cause from held)
        select sound, cause, unread, seq, span_no, span_start, span_end,
               category, hash(span_text, category) as content,
               case when not sound then span_text end as span_text,
               case when not sound then true_start({span}, cause) end as true_start
        from explained
        """,
    )
    if split.record.blind and not corpus.fetch(f"from {table} limit 1"):
        raise SkipError("the split is blind")
    return table


TABLE = Table(
    "spans", "Spans whose offsets miss their text, with the cause and the repair.", (span_offsets, span_counts)
)
