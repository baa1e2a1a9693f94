"""summary.md, for a pull request or a data set card."""

from collections.abc import Mapping

from corpus_audit.engine.audit import Audit
from corpus_audit.errors import counted
from corpus_audit.report.headlines import headlines
from corpus_audit.report.sharing import for_others
from corpus_audit.report.wording import percent, scope_lines, status_counts, verdict_sentence, worst_first
from corpus_audit.text.escaping import isolated, markdown, markdown_table

_MAX_ROWS = 100


def summary_markdown(audit: Audit, new_counts: Mapping[str, int]) -> str:
    """`new_counts` has the findings of each check that the last delivery did not have."""
    audit = for_others(audit)
    opening = f"{verdict_sentence(audit)} Checks: {status_counts(audit)}."
    if audit.revision:
        opening += f" Revision `{audit.revision[:12]}`."
    paragraphs = [
        f"## Audit of {markdown(audit.dataset)}: {audit.verdict}",
        opening,
        *(f"> {markdown(problem.message, 2000)}" for problem in audit.problems),
        *scope_lines(audit, markdown),
        *headlines(audit, markdown).values(),
        *_results(audit),
    ]
    if new := [f"{markdown(check)} {count:,}" for check, count in new_counts.items()]:
        paragraphs.append(f"**New** since the last delivery: {', '.join(new[:_MAX_ROWS])}.")
    if audit.private_splits:
        paragraphs.append("Findings that touch a private split are only counted.")
    return "\n\n".join(paragraphs) + "\n"


def _results(audit: Audit) -> list[str]:
    """A table of the results that need attention, and a line on those that it has no room for."""
    notable = [check for check in worst_first(audit.checks) if check.status not in ("pass", "skipped")]
    if not notable:
        return []
    rows = [
        [
            check.status,
            check.name,
            check.split or "all",
            check.message,
            percent(check.share) if check.share else "",
            isolated(check.examples[0].place) if check.examples else "",
        ]
        for check in notable[:_MAX_ROWS]
    ]
    table = markdown_table(["Status", "Check", "Split", "Result", "Share of rows", "First at"], rows).rstrip()
    if len(notable) > _MAX_ROWS:
        return [table, f"And {counted(len(notable) - _MAX_ROWS, 'more result')}, in findings.xlsx."]
    return [table]
