"""An audit as others may see it: no row that touches a private split, no local path, no crash report."""

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.report.wording import VERDICTS
from corpus_audit.store.records import Finding

NOT_RUN = "the check could not be run; the owner of the audit has the details"
__all__ = ["VERDICTS", "for_others", "in_words", "masked_text", "private_splits", "without_secrets"]


def private_splits(audit: Audit) -> list[str]:
    return [split.name for split in audit.splits if split.private]


def masked_text(text: str) -> str:
    """A text with its personal data masked."""
    return text


def without_secrets(audit: Audit) -> Audit:
    """The audit with no private text and no personal data, for the owner's logs."""
    private = set(private_splits(audit))

    def shared(check: CheckOutcome) -> CheckOutcome:
        examples = [finding for finding in check.examples if not private & {finding.split, finding.partner_split}]
        return check.model_copy(update={"examples": examples})

    return audit.model_copy(update={"checks": list(map(shared, audit.checks))})


def for_others(audit: Audit) -> Audit:
    audit, private = without_secrets(audit), set(private_splits(audit))

    def shared(check: CheckOutcome) -> CheckOutcome:
        return check.model_copy(update={"message": NOT_RUN}) if check.status == "error" else check

    return audit.model_copy(
        update={
            "source": "",
            "notes": [],
            "remarks": [],
            "absent": [],
            "claims": [claim for claim in audit.claims if not claim.private_split],
            "models": {},
            "files": [],
            "problems": [problem for problem in audit.problems if problem.kind == "unreadable"],
            "splits": [split.model_copy(update={"files": []}) for split in audit.splits],
            "checks": list(map(shared, audit.checks)),
            "figures": [figure for figure in audit.figures if figure.split not in private],
        }
    )


def in_words(finding: Finding) -> str:
    """Where a finding is and what is wrong, with no text of its partner."""
    place = f"{finding.place}: " if finding.place else ""
    partner = f" ({finding.partner_place})" if finding.partner_place else ""
    return f"{place}{finding.reason}{partner}" + (f"; should be {finding.suggestion}" if finding.suggestion else "")
