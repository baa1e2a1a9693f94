"""summary.md, for a pull request or a data set card, and JUnit XML, for CI."""

from collections import Counter
from xml.etree import ElementTree

from corpus_audit.engine.audit import Audit
from corpus_audit.report.headlines import headlines
from corpus_audit.report.sharing import VERDICTS, for_others, in_words, private_splits
from corpus_audit.text.escaping import markdown, markdown_table, one_line

_MAX_ROWS = 100


def summary_markdown(audit: Audit) -> str:
    audit = for_others(audit)
    figures = {(figure.name, figure.split): figure.value for figure in audit.figures if figure.slice is None}
    counts = Counter(check.status for check in audit.checks)
    parts = [
        f"## Audit of {markdown(audit.dataset)}: {audit.verdict}\n",
        f"{VERDICTS[audit.verdict]}{' Only some checks were run.' * audit.partial} "
        f"Checks: {', '.join(f'{count} {status}' for status, count in counts.most_common())}."
        + (f" Revision `{audit.revision[:12]}`.\n" if audit.revision else "\n"),
        *(f"> {markdown(problem.message, 2000)}\n" for problem in audit.problems),
    ]
    if audit.splits:
        rows = [
            [f"{split.name}{' (blind)' * split.blind}{' (private)' * split.private}", f"{split.rows:,}"]
            + [figures.get((f"{name}.normalized", split.name)) for name in ("duplicates", "leakage")]
            for split in audit.splits[:_MAX_ROWS]
        ]
        parts.append(markdown_table(["Split", "Rows", "Repeated texts", "Texts in an earlier split"], rows))
    parts += [f"{sentence}\n" for sentence in headlines(audit, markdown).values()]
    flagged = [check for checks in audit.flagged().values() for check in checks]
    flagged += [check for check in audit.checks if check.status == "error"]
    if flagged:
        rows = [
            [
                check.status,
                check.name,
                check.split or "all",
                check.message,
                check.examples[0].place if check.examples else "",
            ]
            for check in flagged[:_MAX_ROWS]
        ]
        parts.append(markdown_table(["Status", "Check", "Split", "Result", "First at"], rows))
    if len(flagged) > _MAX_ROWS:
        parts.append(f"And {len(flagged) - _MAX_ROWS:,} more, in findings.xlsx.\n")
    if skipped := dict.fromkeys(check.name for check in audit.checks if check.status == "skipped"):
        parts.append(f"Skipped, on one split or more: {', '.join(map(markdown, skipped))}.\n")
    if private_splits(audit):
        parts.append("Findings that touch a private split are only counted.\n")
    return "\n".join(parts)


def junit_xml(audit: Audit) -> bytes:
    """A warning is a test that passes with output, since it does not fail the audit either."""
    audit = for_others(audit)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=one_line(audit.dataset))
    for check in audit.checks:
        group = one_line(f"{audit.dataset}.{check.split or 'all'}")
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=one_line(check.name))
        message = one_line(check.message, 2000)
        lines = [message, *(one_line(in_words(finding), 600) for finding in check.examples)]
        if check.status == "warn":
            ElementTree.SubElement(case, "system-out").text = "warning: " + "\n".join(lines)
        elif check.status != "pass":
            outcome = ElementTree.SubElement(case, {"fail": "failure"}.get(check.status, check.status), message=message)
            outcome.text = "\n".join([*lines, check.remedy]) if check.count else None
    if audit.verdict in ("unreadable", "error"):
        case = ElementTree.SubElement(suite, "testcase", classname=one_line(audit.dataset), name="audit")
        ElementTree.SubElement(case, "error", message=VERDICTS[audit.verdict])
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for element in (root, suite):
        element.attrib |= {name: str(len(suite.findall(path))) for name, path in totals.items()}
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return written
