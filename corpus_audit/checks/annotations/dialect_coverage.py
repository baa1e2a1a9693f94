"""Dialects that have fewer rows than are owed."""

from collections import Counter

from corpus_audit.checks.annotations import GROUP
from corpus_audit.engine.conditions import has_roles
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.dialect_counts import dialect_counts
from corpus_audit.engine.specs import SkipError, check


@check(
    group=GROUP,
    title="Rows owed in each dialect",
    scope="all",
    applies=has_roles("dialect"),
    uses=("dialects",),
    counts="dialect",
    problem="with too few rows, or none in the first split",
    remedy="Deliver the rows that are owed. Say in the data set's card which dialects are held out.",
)
def dialect_coverage(context: CheckContext) -> Query:
    """Each dialect has the rows that `dialects` says are owed, over all that was delivered. A dialect that is in a
    later split but not in the first only warns.
    """
    counts = {name: dialect_counts(context, split) for name, split in context.splits.items()}
    delivered = "select dialect, count(*) from rows where not is_owners and list_contains($owed::varchar[], dialect)"
    total = Counter(dict(context.fetch(f"{delivered} group by all", owed=list(context.contract.dialects))))
    if not any(counts.values()) and not any(context.contract.dialects.values()):
        raise SkipError("no row has a dialect tag")
    findings: list[dict[str, object]] = [
        {"value": dialect, "private": False, "reason": f"the dialect has {total[dialect]:,} of the {owed:,} rows owed"}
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
