"""Which findings are new, mended or still open. A finding is the same one for as long as it has the same id."""

from collections import Counter, defaultdict
from pathlib import Path

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.stored import OpenAudit
from corpus_audit.store.database import Connection, literal
from corpus_audit.store.records import Record


class FindingChanges(Record):
    check: str
    new: int = 0
    mended: int = 0
    open: int = 0
    waived: int = 0
    unchecked: int = 0
    """Earlier findings of a check that was not run this time. They are not known to be mended."""


def export_findings(opened: OpenAudit, path: Path) -> None:
    opened.context.database.execute(f"copy {opened.finding_ids()} to {literal(str(path))} (format parquet)")


def finding_changes(database: Connection, new: Audit) -> list[FindingChanges]:
    """The counts for each check, from the views `old_findings` and `new_findings`."""
    counts = database.execute(
        """
        select coalesce(n.check_name, o.check_name), coalesce(n.split, o.split),
               case when n.finding is null then 'mended' when n.waived then 'waived'
                    when o.finding is null then 'new' else 'open' end,
               count(*)
        from old_findings o full join new_findings n on o.finding = n.finding
        group by all order by all
        """
    ).fetchall()
    ran = {(check.name, check.split) for check in new.checks if check.count is not None}
    splits = {split.name for split in new.splits}
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for check, split, state, count in counts:
        was_checked = (check, split) in ran or (check, None) in ran
        is_split_gone = split is not None and split not in splits
        totals[check]["unchecked" if state == "mended" and not (was_checked or is_split_gone) else state] += count
    return [FindingChanges(check=check, **total) for check, total in totals.items()]
