"""junit.xml, for CI. It keeps to the elements and attributes of junit-10.xsd, the schema of Jenkins's xUnit plugin."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.report.headlines import headlines
from corpus_audit.report.sharing import for_others, in_words
from corpus_audit.report.wording import result_in_words, scope_lines, verdict_sentence
from corpus_audit.text.escaping import one_line

_ELEMENTS = {"fail": "failure", "error": "error", "skipped": "skipped"}


def junit_xml(audit: Audit) -> bytes:
    """A test for each result. The suite's own output has the verdict, and what was and was not checked."""
    audit = for_others(audit)
    root, dataset = Element("testsuites"), one_line(audit.dataset)
    suite = SubElement(root, "testsuite", name=dataset)
    for check in audit.checks:
        group = f"{dataset}.{one_line(check.split or 'all')}"
        _add_outcome(SubElement(suite, "testcase", classname=group, name=one_line(check.name)), check)
    if audit.verdict in ("unreadable", "error"):
        case = SubElement(suite, "testcase", classname=dataset, name="audit")
        SubElement(case, "error", message=verdict_sentence(audit))
    lines = [verdict_sentence(audit), *scope_lines(audit), *headlines(audit).values()]
    SubElement(suite, "system-out").text = "\n".join(lines)
    for element in (root, suite):
        for name, path in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
            element.set(name, str(len(suite.findall(path))))
    # The schema allows this count on a suite, but not on the root.
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    indent(root)
    written: bytes = tostring(root, "utf-8", xml_declaration=True)
    return written


def _add_outcome(case: Element, check: CheckOutcome) -> None:
    """A warning is a test that passes with output, since it does not fail the audit either."""
    message = one_line(result_in_words(check), 2000)
    lines = [message, *(one_line(in_words(finding), 600) for finding in check.examples)]
    if check.status == "warn":
        SubElement(case, "system-out").text = "warning: " + "\n".join(lines)
    elif check.status in _ELEMENTS:
        outcome = SubElement(case, _ELEMENTS[check.status], message=message)
        if check.count:
            outcome.text = "\n".join([*lines, one_line(check.remedy, 2000)])
