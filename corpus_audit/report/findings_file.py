"""The table of an audit's findings that every report reads, and findings.csv, the owner's whole copy of it."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from corpus_audit.engine.stored import OpenAudit
from corpus_audit.report.private_findings import mark_private_findings
from corpus_audit.store.database import Connection
from corpus_audit.store.spreadsheets import write_csv

FINDINGS_CSV = "findings.csv"
_CSV_COLUMNS = """
    finding, check_name as "check", state, split, file, sheet, line, id, dialect, label, reason, value, suggestion,
    text, nullif(input, text) as input, reference, marked_in, span_start, span_end, partner_split, partner_file,
    partner_sheet, partner_line, partner_id, partner_label, partner_text, private
"""


@dataclass(frozen=True)
class ReportedFindings:
    """Every finding, with a `state` of `new`, `open` or `waived`."""

    database: Connection
    table: str
    has_earlier: bool
    """Whether there was a delivery to compare with. Without one every finding is new, and none is marked as such."""

    def new_counts(self) -> dict[str, int]:
        """How many findings of each check the earlier delivery did not have."""
        if not self.has_earlier:
            return {}
        sql = f"select check_name, count(*) from {self.table} where state = 'new' group by all order by all"
        return dict(self.database.execute(sql).fetchall())


def reported_findings(opened: OpenAudit, earlier_ids: pa.Table | None) -> ReportedFindings:
    """The findings of an audit, each new unless its id is in the `finding` column of `earlier_ids`."""
    database, table = opened.context.database, opened.findings()
    database.execute(f"alter table {table} add column state varchar default 'new'")
    if earlier_ids is not None:
        database.register("earlier_ids", earlier_ids)
        database.execute(f"update {table} set state = 'open' where finding in (select finding from earlier_ids)")
    database.execute(f"update {table} set state = 'waived' where waived")
    mark_private_findings(opened.context, table)
    return ReportedFindings(database, table, earlier_ids is not None)


def share_of_each(sizes: list[int], total: int) -> int:
    """The most findings that one of these lists may keep, so that all together stay within the total."""
    room = total
    for index, size in enumerate(sorted(sizes)):
        equal_share = room // (len(sizes) - index)
        if size > equal_share:
            return equal_share
        room -= size
    return total


def write_findings_csv(findings: ReportedFindings, folder: Path) -> None:
    write_csv(findings.database, f"select {_CSV_COLUMNS} from {findings.table}", folder / FINDINGS_CSV)
