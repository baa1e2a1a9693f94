"""What may leave the owner's hands: no text of a private split or benchmark, and no personal data.

A message, a slice or a column's name may quote the data as well as a finding does. So whatever was made from private
rows is withheld, unless it is a number or is known from the other splits.
"""

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.status import CheckOutcome
from corpus_audit.report.masking import masked_fields, masked_finding
from corpus_audit.store.records import Fault
from corpus_audit.store.results import Figure, Finding
from corpus_audit.text.escaping import isolated
from corpus_audit.text.personal import masked_text

NOT_RUN = "the check could not be run; the owner of the audit has the details"
WITHHELD = "the reason may quote private data, so only the owner's report.html gives it"
_PRIVATE_PROBLEMS = {
    "unreadable": "Private data could not be read. The cause may quote it, so only the owner's report.html gives it.",
    "error": "A step that reads private data failed. The cause may quote it, so only the owner's report.html gives it.",
}
_FIXED_SLICES = {"leaked", "unleaked", "dialect_mean"}
_NAMED_AFTER_THE_DATA = ("errors.", "error_share.", "severity.")


def without_secrets(audit: Audit) -> Audit:
    """The audit with no private text and no personal data. It is still the owner's, and fit for their logs."""
    if _private_splits(audit) or any(check.reads_private for check in audit.checks):
        audit = _without_private_text(audit)
    return audit.model_copy(
        update={
            "problems": [
                masked_fields(_shared_problem(problem), "message", "for_vendor") for problem in audit.problems
            ],
            "checks": [_masked_check(check) for check in audit.checks],
            "remarks": [masked_text(remark) for remark in audit.remarks],
            "notes": [masked_text(note) for note in audit.notes],
            "columns": {masked_text(name): roles for name, roles in audit.columns.items()},
            "unaudited": [masked_fields(piece, "name", "reason") for piece in audit.unaudited],
            "figures": [masked_fields(figure, "slice") for figure in audit.figures],
            "splits": [
                split.model_copy(update={"files": [masked_fields(file, "columns") for file in split.files]})
                for split in audit.splits
            ],
            "tables": [masked_fields(table, "title", "rows") for table in audit.tables],
        }
    )


def for_others(audit: Audit) -> Audit:
    """The audit for a vendor or the public: without secrets, local paths, crash reports or the owner's notes."""
    audit, private = without_secrets(audit), _private_splits(audit)
    unreadable = {each.message: each.for_vendor or each.message for each in audit.problems if each.kind == "unreadable"}

    def shared(check: CheckOutcome) -> CheckOutcome:
        message = NOT_RUN if check.status == "error" else unreadable.get(check.message, check.message)
        return check.model_copy(update={"message": message, "advice": ""})

    owners_own = ("notes", "remarks", "absent", "files", "tables", "waivers", "unused_waivers")
    return audit.model_copy(
        update={name: [] for name in owners_own}
        | {
            "source": "",
            "models": {},
            "problems": [Fault(kind="unreadable", message=message) for message in unreadable.values()],
            "splits": [split.model_copy(update={"files": []}) for split in audit.splits],
            "checks": [shared(check) for check in audit.checks],
            "figures": [each for each in audit.figures if each.split not in private or each.system == "leakage"],
        }
    )


def in_words(finding: Finding) -> str:
    """Where a finding is and what is wrong, with no text of its partner."""
    words = finding.reason
    if finding.place:
        words = f"{isolated(finding.place)}: {words}"
    if finding.partner_place:
        words += f" ({isolated(finding.partner_place)})"
    if finding.suggestion:
        words += f"; should be {finding.suggestion}"
    return words


def _private_splits(audit: Audit) -> set[str]:
    """An audit that was stored by version 0.1 marks only the splits themselves."""
    return {*audit.private_splits, *(split.name for split in audit.splits if split.private)}


def _without_private_text(audit: Audit) -> Audit:
    private = _private_splits(audit)
    public_splits = [split for split in audit.splits if split.name not in private]
    public_columns = {column for split in public_splits for file in split.files for column in file.columns}
    columns = {name: roles for name, roles in audit.columns.items() if roles or name in public_columns}
    # The first row of a private file that has no header is taken for the names of its columns.
    splits = [split.model_copy(update={"files": []}) if split.name in private else split for split in audit.splits]
    absent = [
        each.model_copy(update={"reason": WITHHELD}) if each.split in {*private, None} else each
        for each in audit.absent
        if each.slice is None
    ]
    return audit.model_copy(
        update={
            "checks": [_without_private_findings(check, private) for check in audit.checks],
            "remarks": [],
            "columns": columns,
            "unaudited": [piece for piece in audit.unaudited if piece.kind != "column" or piece.name in columns],
            "splits": splits,
            "figures": _public_figures(audit),
            "absent": absent,
            "claims": [claim for claim in audit.claims if not claim.private_split],
            "tables": [],
        }
    )


def _public_figures(audit: Audit) -> list[Figure]:
    """The figures whose name and slice say nothing that only a private split could tell."""
    public_splits = {split.name for split in audit.splits if not split.private}
    public = [figure for figure in audit.figures if figure.split in public_splits]
    public_names = {figure.name for figure in public}
    known = {None, *_FIXED_SLICES, *(figure.slice for figure in public)}
    known |= {each.name for each in audit.splits} | {each.name for each in audit.checks}
    for figure in audit.figures:
        if figure.of == "entry":
            known.add(figure.slice)
        elif figure.of:
            known |= {figure.name, figure.system, figure.metric}
    return [
        figure
        for figure in audit.figures
        if figure.slice in known and (figure.name in public_names or not figure.name.startswith(_NAMED_AFTER_THE_DATA))
    ]


def _shared_problem(problem: Fault) -> Fault:
    return Fault(kind=problem.kind, message=_PRIVATE_PROBLEMS[problem.kind]) if problem.private else problem


def _without_private_findings(check: CheckOutcome, private: set[str]) -> CheckOutcome:
    """A check with a count has a message of fixed words. Any other message is an error's or a reason to skip."""
    message = WITHHELD if check.reads_private and check.count is None else check.message
    examples = [each for each in check.examples if not (each.private or private & {each.split, each.partner_split})]
    return check.model_copy(update={"message": message, "examples": examples})


def _masked_check(check: CheckOutcome) -> CheckOutcome:
    examples = [masked_finding(finding) for finding in check.examples]
    return check.model_copy(update={"message": masked_text(check.message), "examples": examples})
