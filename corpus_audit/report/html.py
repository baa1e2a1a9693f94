"""report.html, for the owner: one file that opens offline and fetches nothing."""

import base64
import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from corpus_audit.changes.diff import Changes
from corpus_audit.contract.locations import short_name
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import counted
from corpus_audit.report import charts, wording
from corpus_audit.report.decision import decision
from corpus_audit.report.findings_file import ReportedFindings
from corpus_audit.report.headlines import headlines
from corpus_audit.report.leaderboards import leaderboards
from corpus_audit.report.page_data import page_data
from corpus_audit.report.profile import profile_of
from corpus_audit.report.ratings import AGREEMENT, ratings_views
from corpus_audit.report.topics import raters_views, review_view
from corpus_audit.tasks.ratings.error_kinds import own_taxonomy
from corpus_audit.text.escaping import direction, isolated, one_line, printable

REPORT_FILE = "report.html"
_TEMPLATES = Path(__file__).parent / "templates"
_DATA_ELEMENT = b'<script type="application/json" id="findings-data">'
_ENDS_AS_A_PLACE = re.compile(r", [a-z]+ \d+$")
_STYLES = ("base.css", "tables.css", "findings.css", "print.css")
_SCRIPTS = ("text.js", "evidence.js", "findings.js", "explorer.js", "page.js")


def report_html(audit: Audit, context: CheckContext, findings: ReportedFindings, changes: Changes | None) -> bytes:
    [(shared,)] = context.fetch(f"select count(*) from {findings.table} where not private and not waived")
    data = page_data(audit, context.contract, findings)
    page = _template().render(
        audit=audit,
        delivery=short_name(audit.source),
        date=datetime.now(UTC),
        decision=decision(audit),
        has_vendor_findings=shared > 0,
        headlines=headlines(audit),
        checks=wording.results_by_check(audit),
        new_counts=findings.new_counts(),
        data=data,
        changes=changes,
        profile=profile_of(audit, context),
        leakage=charts.leakage_matrix(audit),
        review=review_view(audit),
        max_error=context.contract.review and context.contract.review.max_error,
        raters=raters_views(audit),
        leaderboards=leaderboards(audit),
        ratings=list(ratings_views(audit, own_taxonomy(context).score)) if context.contract.spans else [],
        figures=charts.figure_table(audit),
    )
    # The findings can be tens of megabytes, so they do not pass through the template.
    return page.encode().replace(_DATA_ELEMENT, _DATA_ELEMENT + data.json)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"


def _inlined(folder: str, names: tuple[str, ...]) -> str:
    return "\n".join((_TEMPLATES / folder / name).read_text(encoding="utf-8") for name in names)


def _allowed_by_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _template() -> Template:
    """The page's template. Its policy lets the browser use the page's own script and styles, and nothing else."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    styles, script = _inlined("styles", _STYLES), _inlined("scripts", _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_allowed_by_hash(script)}; style-src {_allowed_by_hash(styles)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    environment.filters |= {"line": one_line, "printable": printable, "direction": direction, "isolated": isolated}
    environment.filters |= {"number": _number, "percent": wording.percent, "counted": counted}
    environment.tests["place"] = _ENDS_AS_A_PLACE.search
    environment.globals |= {"styles": styles, "script": script, "policy": policy}
    environment.globals |= {"wording": wording, "agreement_names": AGREEMENT}
    return environment.get_template("report.html.j2")
