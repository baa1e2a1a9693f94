"""An audit as others may see it: no row that touches a private split, no local path, no crash report."""

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.store.records import Finding

NOT_RUN = "the check could not be run; the owner of the audit has the details"
VERDICTS = {
    "pass": "The data passes every check that was run.",
    "warn": "The data passes, with warnings that deserve a look.",
    "fail": "The data fails the audit.",
    "unreadable": "The delivery could not be read, so it was not audited in full.",
    "error": "The audit could not be finished. This says nothing about the data.",
}


def private_splits(audit: Audit) -> list[str]:
    return [split.name for split in audit.splits if split.private]


def for_others(audit: Audit) -> Audit:
    private = set(private_splits(audit))

    def shared(check: CheckOutcome) -> CheckOutcome:
        examples = [finding for finding in check.examples if not private & {finding.split, finding.partner_split}]
        message = NOT_RUN if check.status == "error" else check.message
        return check.model_copy(update={"examples": examples, "message": message})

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
