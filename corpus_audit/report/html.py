"""report.html, for the owner: one file with no script and nothing to fetch."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from corpus_audit.changes.diff import Changes
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.stored import OpenAudit
from corpus_audit.report import charts, marking
from corpus_audit.report.headlines import headlines
from corpus_audit.report.ratings import AGREEMENT, ratings_views
from corpus_audit.report.scoreboards import scoreboards
from corpus_audit.report.sharing import VERDICTS
from corpus_audit.store.records import Finding
from corpus_audit.tasks.ratings.error_kinds import own_taxonomy
from corpus_audit.text.escaping import one_line

REPORT_FILE = "report.html"
MAX_BYTES = 4_500_000
_ROWS = 50
_MAX_ROWS_IN_ALL = 3_000
_MAX_RESULTS = 1_000
_LONGEST_FETCHED = 200_000


def report_html(audit: Audit, opened: OpenAudit, changes: Changes | None) -> bytes:
    limit = max(1, min(_ROWS, _MAX_ROWS_IN_ALL // max(len(opened.files), 1)))
    findings = _first_findings(opened, limit)
    results, boards = _MAX_RESULTS, scoreboards(audit)
    ratings = list(ratings_views(audit, own_taxonomy(opened.context).score)) if opened.context.contract.spans else []
    while True:
        page = _template().render(
            audit=audit,
            verdicts=VERDICTS,
            statuses=Counter(check.status for check in audit.checks),
            findings=findings,
            limit=limit,
            most_results=results,
            changes=changes,
            labels=charts.shares(audit, "label_rows"),
            dialects=charts.shares(audit, "dialect_rows"),
            leakage=charts.leakage_matrix(audit),
            boards=boards if limit else [],
            ratings=ratings if limit else [],
            agreement_names=AGREEMENT,
            headlines=headlines(audit),
            figures=charts.figure_table(audit),
        )
        if len(encoded := page.encode()) <= MAX_BYTES or not results:
            return encoded
        limit, results = (limit // 2, results) if limit else (0, results // 2)


def _first_findings(opened: OpenAudit, limit: int) -> dict[tuple[str, str | None], list[Finding]]:
    findings: dict[int, list[Finding]] = defaultdict(list)
    if opened.files:
        cut = ", ".join(f"left({name}, {_LONGEST_FETCHED}) as {name}" for name in ("text", "value", "partner_text"))
        sql = f"select * replace ({cut}) from {opened.findings(limit)} where finding_no < {limit}"
        for row in opened.context.database.sql(sql).to_arrow_table().to_pylist():
            findings[row["result_no"]].append(Finding(**row))
    return {opened.results[number]: rows for number, rows in findings.items()}


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"


def _percent(share: float | None) -> str:
    return "" if share is None else "<0.1%" if 0 < share < 0.05 else f"{share:.1f}%"


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"line": one_line, "number": _number, "percent": _percent}
    environment.globals["marking"] = marking
    return environment.get_template("report.html.j2")
