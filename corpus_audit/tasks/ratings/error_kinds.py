"""Each category and severity that a split's spans use, as the taxonomy knows it."""

from functools import cache, partial

import pyarrow as pa

from corpus_audit.contract.taxonomy import NO_ERRORS, Taxonomy, load_taxonomy, plain_name
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import AuditError, close_match

MAX_KINDS = 100_000
UNKNOWN = "unknown"
_SCHEMA = pa.schema(
    {
        "kind": "int64",
        **dict.fromkeys(("category", "severity", "path", "top", "grade", "near_category", "near_severity"), "string"),
        **dict.fromkeys(("known_category", "known_severity"), "bool"),
        **dict.fromkeys(("weight", "lqm_weight", "mqm_weight"), "float64"),
    }
)


def own_taxonomy(context: CheckContext) -> Taxonomy:
    """Return the contract's taxonomy with its weights. The default is WMT's for inline ratings, and else LQM's."""
    spans = context.contract.spans
    assert spans
    taxonomy = context.pin.taxonomy or load_taxonomy(spans.taxonomy or ("mqm" if spans.is_inline else "lqm"))
    return taxonomy.with_weights(spans.weights)


def error_kinds(context: CheckContext, table: str) -> pa.Table:
    """Return a row for each pair of category and severity that is an error. A missing one is ''."""
    return context.memoize(f"kinds {table}", partial(_kinds, context, table))


def errors_of(context: CheckContext, table: str) -> str:
    """Return a query for the spans that are errors, each with what `error_kinds` says of it."""
    context.database.register(f"{table}_kinds", error_kinds(context, table))
    return f"""
        select spans.* exclude (category, severity), kinds.* from {table} spans join {table}_kinds kinds
            on coalesce(spans.category, '') = kinds.category and coalesce(spans.severity, '') = kinds.severity
        where unread is null
    """


def _kinds(context: CheckContext, table: str) -> pa.Table:
    spans, own = context.contract.spans, own_taxonomy(context)
    assert spans
    # The user's own taxonomy weighs both scores. Else each has its published weights.
    lqm, mqm = (own if context.pin.taxonomy else load_taxonomy(n).with_weights(spans.weights) for n in ("lqm", "mqm"))
    near_category, rows = cache(lambda name: close_match(name, own.names())), list[dict[str, object]]()
    used = f"select distinct coalesce(category, ''), coalesce(severity, '') from {table} where unread is null"
    pairs = context.fetch(f"{used} order by all limit {MAX_KINDS + 1}")
    if len(pairs) > MAX_KINDS:
        raise AuditError(
            f"The spans have over {MAX_KINDS:,} categories. Check `category` and `severity` under `spans`."
        )
    for category, severity in pairs:
        if plain_name(category) in NO_ERRORS or plain_name(severity) in NO_ERRORS:
            continue
        known, grade = own.branch(category), plain_name(severity)
        branch = (
            (known or (UNKNOWN,))
            if spans.taxonomy
            else tuple(p.strip() or UNKNOWN for p in category.lower().split("/"))
        )
        rows.append(
            {
                "kind": len(rows),
                "category": category,
                "severity": severity,
                "path": "/".join(branch),
                "top": branch[0],
                "grade": grade,
                "near_category": None if known or len(rows) > 1000 else near_category(category),
                "near_severity": close_match(severity, own.severities()),
                "known_category": bool(known),
                "known_severity": grade in own.severities() or (not grade and own.weight(category, "") is not None),
                "weight": own.weight(category, severity),
                "lqm_weight": lqm.weight(category, severity),
                "mqm_weight": mqm.weight(category, severity),
            }
        )
    return pa.Table.from_pylist(rows, _SCHEMA)
