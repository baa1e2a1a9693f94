"""References that were copied, and not written."""

from corpus_audit.checks.overlap import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.copies import copies
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.engine.splits import Split


@check(
    group=GROUP,
    title="Copied references",
    applies=has_roles("reference"),
    severity="warn",
    problem="with a reference that was copied",
    remedy="Have these references written anew. A system that changes nothing gets full marks on them.",
)
def copied_reference(context: CheckContext, split: Split) -> Query:
    """No reference is equal to its own text, or to another dialect's reference for that text, whitespace and Unicode
    form aside.
    """
    if split.record.blind or not split.has("reference"):
        raise SkipError("the split is blind" if split.record.blind else "the split has no references")
    references = ", ".join(f"reference_{index}" for index in range(len(context.contract.columns.reference)))
    each = f"select * from (select *, unnest([{references}]) as value from {split.view}) where not blank(value)"
    return query(
        f"""
        with unchanged as (select seq, value from ({each}) where normalized(value) = normalized(text)),
        recurring as (
            select seq, dialect, normalized, fingerprint(normalized(value)) as answer, value
            from ({each}) join (select seq, normalized from {copies(context, "normalized")}) using (seq)
            where dialect is not null
        ),
        borrowed as (
            select seq, value, min(seq) over same as partner from recurring
            window same as (partition by normalized, answer) qualify dialect <> arg_min(dialect, seq) over same
        )
        select distinct on (seq) * from (
            select seq, value, null as partner, 'the reference is its own text' as reason from unchanged
            union all
            select *, 'another dialect has the same reference for this text' from borrowed
        ) order by seq, partner nulls first, value
        """
    )
