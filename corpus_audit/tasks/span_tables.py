"""A split's spans as tables, with a row for each span."""

from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.errors import ContractError, listed
from corpus_audit.readers.naming import TYPED
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.store.database import identifier

_SAMPLED_CELLS = 200


def translation_key(context: CheckContext) -> str:
    """SQL for what the rows of one translation share. Without raters, each row is a translation."""
    if not context.contract.columns.rater:
        return "seq"
    return "hash(coalesce(id_key, text), system, dialect)"


def missed_spans(context: CheckContext, split: Split) -> str:
    """A table with a row for each span that misses its text, with the cause, and for each cell that holds no spans."""
    span, number = "over_text, span_start, span_end, span_text", split.position
    # A table for each stage: in one query, DuckDB would work out a cause again for each use of it.
    doubtful = _table(
        context,
        split,
        "doubtful",
        f"""
        select *, offsets_hold({span}) as sound from (
            select * replace (coalesce(span_text, utf16_piece(over_text, span_start, span_end)) as span_text)
            from ({each_span(context, split, split.doubtful_rows())})
        )
        """,
    )
    explained = context.shared_table(
        f"explained_{number}",
        f"""
        select *, case when not sound then offset_cause({span}) end as cause
        from {doubtful} where not sound or flaw = 'unbalanced'
        """,
    )
    return context.shared_table(
        f"missed_{number}",
        f"""
        select * exclude (over_text), case when not sound then true_start({span}, cause) end as true_start
        from {explained}
        """,
    )


def span_count(context: CheckContext, split: Split) -> int:
    """How many spans the split has."""
    [(count,)] = context.fetch(f"select coalesce(sum(span_count), 0) from {split.view}")
    return int(count)


def judged_spans(context: CheckContext, split: Split) -> str:
    """The table of `missed_spans`, with a further row for each category: its `size`, and where it is `first` used."""
    return _table(
        context,
        split,
        "judged",
        f"""
        select *, 0 as size from {missed_spans(context, split)}
        union all by name
        select category, count(*) as size, min((seq::hugeint << 32) + span_no) as first
        from ({each_span(context, split)}) where unread is null group by all
        """,
    )


def all_spans(context: CheckContext, split: Split) -> str:
    """A table with a row for each span, without its text."""
    columns = "* exclude (over_text, span_text), hash(span_text, category) as content"
    return _table(context, split, "spans", f"select {columns} from ({each_span(context, split)})")


def each_span(context: CheckContext, split: Split, rows: str | None = None) -> str:
    """A query with a row for each span of the split, or of these of its rows.

    A cell that cannot be read gives one row, with `unread` set.
    """
    if not (context.contract.spans and split.has("spans") and split.has("over")):
        raise SkipError("the split has no spans" if split.has("over") else "the split lacks the text of the spans")
    if shape := split.shape("over"):
        raise SkipError(f"the spans are over a {shape}, and offsets are checked only in plain text")
    context.use_spans()
    context.memoize(f"span fields {split.name}", lambda: _refuse_other_fields(context, split))
    prefix = "span.{0}" if context.contract.spans.is_inline else "null::varchar"
    origin = ", ".join(f"{prefix.format(name)} as {name}" for name in ("file", "line", "flaw"))
    return f"""
        with padded as (
            select seq, over_text, case when spans is null then spans_cell end as unread,
                   coalesce(spans, [null]) as list
            from {rows or split.view}
        ),
        each_span as (
            select * exclude (list), unnest(range(len(list))) as span_no, unnest(list) as span from padded
        )
        select seq, coalesce(over_text, '') as over_text, unread, span_no,
               span.text as span_text, span.category, span.severity,
               span.first as span_start, span.last as span_end, {origin}
        from each_span
    """


def _refuse_other_fields(context: CheckContext, split: Split) -> None:
    """Raise if no span has a field that the contract counts on. That is the contract's mistake, not the data's."""
    spans = context.contract.spans
    assert spans
    if spans.layout != "list":
        return
    column = identifier(split.record.stored_as[str(spans.column)])
    filled = f"select {column} from {split.stored_rows()} where {TYPED}span_count > 0"
    cells = context.fetch(f"{filled} limit {_SAMPLED_CELLS}")
    found = list(dict.fromkeys(key for (cell,) in cells for key in _keys_in(parse_cell(cell))))
    needed = {"start", *({"end", "text"} & spans.model_fields_set)}
    if spans.text not in found:
        needed.add("end")
    names = {field: getattr(spans, field) for field in ("start", "end", "text") if field in needed}
    missing = [field for field, name in names.items() if name not in found and name.split(".")[0] not in found]
    has_offsets = f"from (select unnest(spans) as span from {split.view}) where span.first < span.last limit 1"
    if found and missing and (missing[0] in spans.model_fields_set or not context.fetch(has_offsets)):
        raise ContractError(
            f"spans.{missing[0]}: no span in '{split.name}' has the field '{names[missing[0]]}'. "
            f"Their fields are: {listed(found)}. Name the right one."
        )


def _keys_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _keys_in(item)


def _table(context: CheckContext, split: Split, name: str, sql: str) -> str:
    if split.record.blind and not context.fetch(f"from {split.view} where coalesce(span_count, 1) > 0 limit 1"):
        raise SkipError("the split is blind")
    return context.shared_table(f"{name}_{split.position}", sql)
