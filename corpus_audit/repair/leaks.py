"""The rows that `fix --drop-leaked` drops, as queries for their seq, partner and reason."""

from collections.abc import Iterator
from typing import Literal

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import LeakageOptions, leak_key, leaks
from corpus_audit.engine.finding_columns import FINDINGS_FILE
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.registry import steps_of
from corpus_audit.errors import AuditError
from corpus_audit.store.database import parquet
from corpus_audit.store.records import Fault

LeakSide = Literal["earlier", "later"]
CONTAMINATION = "contamination"
CONTAMINATED = "it contains an item of a benchmark"


def leaked_rows(context: CheckContext, side: LeakSide) -> Iterator[str]:
    """Yield queries for the rows that `leakage` flags or, on the earlier side, for all that those rows repeat."""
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


def contained_rows(context: CheckContext, side: LeakSide) -> Iterator[str]:
    """Yield queries for the rows whose text is inside a text of an earlier split, or for the rows that contain them.

    Equal texts are left to `leakage`, which may tell them apart by their choices. A contract that asks for a stricter
    level than folded has no contained rows.
    """
    from corpus_audit.engine.contained import contained_pairs_beyond_templates

    if context.options(LeakageOptions, "leakage").level != "folded":
        return
    columns = "later.seq, earlier.seq, 'its text is inside a text of an earlier split'"
    if side == "earlier":
        columns = "earlier.seq, later.seq, 'it contains a text of a later split'"
    tests = ["later.text_hash <> earlier.text_hash"]
    tests += [f"later.{column} is not distinct from earlier.{column}" for column in context.compared_within("leakage")]
    for split in context.splits.values():
        if split.position and split.record.rows:
            yield f"""
                select {columns} from {contained_pairs_beyond_templates(context, split)} pair
                join {split.view} later on later.seq = pair.seq join rows earlier on earlier.seq = pair.partner
                where {" and ".join(tests)}
            """


def contaminated_rows(plan: Plan) -> Iterator[str]:
    """Yield queries for the rows among the stored findings of `contamination`, which must have run."""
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
