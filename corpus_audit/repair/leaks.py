"""The rows that `leakage` and `contamination` flag, as queries for their seq, partner and reason."""

from collections.abc import Iterator
from typing import Literal

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import leak_key, leaks
from corpus_audit.engine.findings import FINDINGS_FILE
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of
from corpus_audit.errors import AuditError
from corpus_audit.store.database import parquet
from corpus_audit.store.records import Fault

LeakSide = Literal["earlier", "later"]
CONTAMINATION = "contamination"
CONTAMINATED = "it contains an item of a benchmark"


def leaked_rows(context: CheckContext, side: LeakSide) -> Iterator[str]:
    """On the later side these are the very rows that `leakage` flags. On the earlier, all that those rows repeat."""
    table, key = leak_key(context)
    if side == "later":
        for split in context.splits.values():
            yield f"select seq, partner, 'its text is in an earlier split' from ({leaks(table, split, key)})"
        return
    yield f"""
        select seq, partner, 'its text is in a later split' from (
            select seq, position, max(seq) over same as partner, max(position) over same as last
            from {table} window same as (partition by {", ".join(key)})
        ) where position < last
    """


def contaminated_rows(plan: Plan) -> Iterator[str]:
    """They are taken from the check's stored findings, so it must have run."""
    for step in steps_of(plan.contract):
        if step.spec.name != CONTAMINATION or step.is_off(plan.contract):
            continue
        outcome = plan.outcome(step)
        if outcome is None or isinstance(outcome, Fault):
            cause = outcome.message if outcome else "it has not run."
            raise AuditError(f"`{CONTAMINATION}` has no result, so the rows to drop are not known: {cause}")
        findings = plan.store.results.folder(plan.key(step)) / FINDINGS_FILE
        if findings.exists():
            yield f"select seq, null, '{CONTAMINATED}' from {parquet([findings])} where seq is not null"
