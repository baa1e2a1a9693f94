"""Labels, dialect tags, and the answers that a blind split should not have."""

from collections import Counter
from collections.abc import Iterable, Iterator

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import MAX_SLICES, dialect_counts
from corpus_audit.engine.specs import CheckGroup, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.readers.shaping import NO_CLASS
from corpus_audit.store.records import Figure
from corpus_audit.text.text_keys import SPACE

_LATIN_WORD = r"[^\P{Latin}\PL]{3}"
_URL_OR_HANDLE = rf"(?i:https?://|www\.)[^{SPACE}]+|@[\pL\pN_]+"
_RESPELT = "list_filter($allowed::varchar[], lambda allowed: lower(allowed) = lower(trim(value)))[1]"
_WHY = "case when suggestion is null then '' else ': it differs in letter case or spaces' end"


@check(
    needs="label",
    problem="with a label that is not allowed",
    remedy="Correct the labels, or add them to `labels` in the contract.",
)
def labels(context: CheckContext, split: Split) -> Query:
    """Every label is one of the contract's `labels`, letter for letter. In a list of labels, each one is."""
    allowed = context.contract.labels
    if split.record.blind:
        raise SkipError("the split is blind")
    if not allowed:
        raise SkipError("the contract lists no `labels`")
    if not split.has("label"):
        raise SkipError("the split has no label column")
    unknown = "list_filter(labels, lambda one: not list_contains($allowed, one))[1]"
    if not split.shape("label"):
        unknown = "case when not list_contains($allowed, label) then label end"
    return query(
        f"""
        select seq, value, {_RESPELT} as suggestion,
               'the label is not in `labels`' || {_WHY} as reason
        from (select seq, {unknown} as value from {split.view} where not blind) where value is not null
        """,
        allowed=allowed,
    )


@check(
    only_blind=True,
    severity="warn",
    problem="of a blind split with an answer left in, or an input left out",
    remedy="Remove the answers before the split is released, or drop `blind` from the contract.",
)
def blind_gold(context: CheckContext, split: Split) -> Query:
    """A blind split holds no label, reference or spans. With `target_label` the label is an input, so it must be
    there.
    """
    context.use_spans()
    references = range(len(context.contract.columns.reference))
    left_in = {
        "a reference is left in": " or ".join(f"not blank(reference_{index})" for index in references) or "false",
        "spans are left in": "coalesce(len(span_list(spans)), 1) > 0" if context.contract.spans else "false",
    }
    if context.contract.target_label:
        left_in["the label is missing, and a system needs it to know which way to rewrite"] = "label is null"
    else:
        # The Hub withholds labels as -1, but among other labels it is one too.
        others = f"exists (from {split.view} where blind and label <> '{NO_CLASS}')"
        left_in["the label is left in"] = f"len(labels) > 0 and {others}"
    reasons = ", ".join(f"case when {test} then '{reason}' end" for reason, test in left_in.items())
    return query(f"select seq, concat_ws('; ', {reasons}) as reason from {split.view} where blind and reason <> ''")


@check(
    needs="dialect",
    problem="with a missing or unknown dialect tag",
    remedy="Tag every row. Where a whole file is one dialect, give the tag with `set` in the contract.",
)
def dialect_tags(context: CheckContext, split: Split) -> Query:
    """Every row has a dialect tag, in a blind split too, and it is one of `dialects` where the contract lists them."""
    column = context.contract.roles()["dialect"][0]
    return query(
        f"""
        select seq, value, {_RESPELT} as suggestion,
               case when lacking then $no_column when value is null then 'the dialect tag is blank'
                    else 'the tag is not in `dialects`' || {_WHY} end as reason
        from (select seq, dialect as value, {split.lacks(column)} as lacking from {split.view})
        where value is null or (len($allowed::varchar[]) > 0 and not list_contains($allowed::varchar[], value))
        """,
        allowed=list(context.contract.dialects),
        no_column=f"the file has no column '{column}'",
    )


@check(
    reach="all",
    needs="dialect",
    counts="dialect",
    problem="with too few rows, or none in the first split",
    remedy="Deliver the rows that are owed. Say in the data set's card which dialects are held out.",
    options=(),
)
def dialect_coverage(context: CheckContext) -> Query:
    """Each dialect has the rows that `dialects` says are owed, over all splits. A dialect that is in a later split but
    not in the first only warns.
    """
    counts = {name: dialect_counts(context, split) for name, split in context.splits.items()}
    total = sum(map(Counter, counts.values()), Counter[str]())
    if not total and not any(context.contract.dialects.values()):
        raise SkipError("no row has a dialect tag")
    findings: list[dict[str, object]] = [
        {"value": dialect, "reason": f"the dialect has {total[dialect]:,} of the {owed:,} rows owed"}
        for dialect, owed in context.contract.dialects.items()
        if total[dialect] < owed
    ]
    first, *later = counts
    unseen = {dialect: name for name in reversed(later) for dialect in counts[name] if dialect not in counts[first]}
    findings += [
        {
            "split": name,
            "value": dialect,
            "warn_only": True,
            "reason": f"the dialect is in '{name}' but not in '{first}'",
        }
        for dialect, name in sorted(unseen.items())
    ]
    return context.findings_from_rows(findings)


@measure(needs="label", beside="labels")
def label_rows(context: CheckContext, split: Split) -> Iterable[Figure]:
    if not split.has("label"):
        return []
    counts = context.fetch(
        f"""
        select value, count(*) as size
        from (select {"unnest(labels)" if split.shape("label") else "label"} as value from {split.view})
        where value is not null group by all order by size desc, value limit {MAX_SLICES}
        """
    )
    return _counts("label_rows", split, [] if split.record.blind else context.contract.labels, dict(counts))


@measure(needs="dialect", beside="dialect_tags")
def dialect_rows(context: CheckContext, split: Split) -> Iterable[Figure]:
    return _counts("dialect_rows", split, context.contract.dialects, dialect_counts(context, split))


@measure(needs="dialect")
def latin_share(context: CheckContext, split: Split) -> Iterator[Figure]:
    cell = "reference" if split.has("reference") else "text"
    latin = dict(
        context.fetch(
            f"""
            select dialect, count(*) from {split.view}
            where case when regexp_matches({cell}, $word)
                       then regexp_matches(regexp_replace({cell}, $aside, ' ', 'g'), $word) end
            group by all
            """,
            word=_LATIN_WORD,
            aside=_URL_OR_HANDLE,
        )
    )
    yield Figure(name="latin_share", split=split.name, value=100 * sum(latin.values()) / split.record.rows)
    for dialect, rows in dialect_counts(context, split).items():
        yield Figure(name="latin_share", split=split.name, slice=dialect, value=100 * latin.get(dialect, 0) / rows)


def _counts(name: str, split: Split, allowed: Iterable[str], counts: dict[str, int]) -> list[Figure]:
    counts = dict.fromkeys(allowed, 0) | counts
    return [Figure(name=name, split=split.name, slice=value, value=count) for value, count in counts.items()]


TABLE = CheckGroup(
    "annotations",
    "Labels and dialect tags, their counts, and answers left in a blind split.",
    (labels, blind_gold, dialect_tags, dialect_coverage, label_rows, dialect_rows, latin_share),
)
