"""findings.csv, for the owner: every finding of an audit, with nothing withheld."""

from pathlib import Path

from corpus_audit.engine.stored import OpenAudit
from corpus_audit.store.database import identifier
from corpus_audit.store.spreadsheets import write_csv

FINDINGS_CSV = "findings.csv"
_COLUMNS = (
    "split", "file", "sheet", "line", "id", "reason", "value", "suggestion", "text", "span_start", "span_end",
    "partner_split", "partner_file", "partner_sheet", "partner_line", "partner_id", "partner_text",
)  # fmt: skip


def write_findings_csv(opened: OpenAudit, folder: Path) -> None:
    """Write the file into a folder. An audit with no findings gets the header alone."""
    if opened.files:
        sql = f'select check_name as "check", {", ".join(_COLUMNS)} from {opened.findings()}'
    else:
        sql = f"select {', '.join(f'null::varchar as {identifier(name)}' for name in ('check', *_COLUMNS))} limit 0"
    write_csv(opened.context.database, sql, folder / FINDINGS_CSV)
