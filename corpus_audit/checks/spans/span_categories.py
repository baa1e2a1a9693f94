"""Spans whose category or severity is not in the taxonomy."""

from corpus_audit.checks.spans import GROUP
from corpus_audit.engine.conditions import Condition
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.ratings.error_kinds import error_kinds, errors_of, own_taxonomy
from corpus_audit.tasks.span_tables import all_spans

_HAS_TAXONOMY = Condition("`spans.taxonomy`", lambda contract, _: contract.spans and contract.spans.taxonomy)


@check(
    group=GROUP,
    title="Unknown error categories",
    applies=_HAS_TAXONOMY,
    counts="span",
    problem="with a category or severity outside the taxonomy",
    remedy="Use the taxonomy's names. An error of an unknown severity weighs nothing in the scores.",
    advice="To allow these names, add them to a taxonomy of your own.",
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
