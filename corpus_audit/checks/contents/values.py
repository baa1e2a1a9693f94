"""Blank and missing values."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.sections import Names
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal

_NO_NUMBER = "(not blind and not blank(score_cell) and score is null)"


class ValuesOptions(Options):
    optional: Names = ["input"]
    """Text columns that may be blank where another is filled, and a label column whose blank cell is an answer."""


@check(
    group=GROUP,
    title="Blank values",
    problem="with a blank or missing value",
    remedy="Fill in the values, or remove the rows.",
    advice="Mark a split `blind` if its answers are withheld.",
    options=ValuesOptions,
    uses=("checks.leakage", "checks.group_leakage"),
)
def values(context: CheckContext, split: Split) -> Query:
    """No id, text or gold answer (the first reference, the label, the score) is blank, no mapped column is missing,
    and each cell has its column's shape. A blind split may withhold its answers. A class id of -1 only warns, unless
    no row of the split has another.
    """
    tests = _blank_tests(context, split)
    reasons = [
        f"""case when {test} then case when {split.lacks(column)} then {literal(f"the file has no column '{column}'")}
                                       else {literal(f"'{column}' is blank")} end end"""
        for column, test in tests
    ]
    reasons.append("'the cell of ' || misfit || ' is not a list, as the rest of its column is'")
    reasons.append(f"case when {_NO_NUMBER} then 'the score is not a number' end")
    has_labels = not split.record.has_unlabelled or context.fetch(f"from {split.view} where not unlabelled limit 1")
    return query(
        f"""
        select seq, nullif(concat_ws('; ', {", ".join(reasons)}), '') as blanks,
               blanks is null and $has_labels as warn_only,
               coalesce(blanks, 'the class id is -1, which stands for no label') as reason
        from {split.view}
        where {" or ".join(f"({test})" for _, test in tests)}
            or misfit is not null or {_NO_NUMBER} or (unlabelled and not blind)
        """,
        has_labels=bool(has_labels),
    )


def _blank_tests(context: CheckContext, split: Split) -> list[tuple[str, str]]:
    """Return each mapped column, with SQL that is true of a row in which it is blank but should not be."""
    roles, optional = context.contract.roles(), context.options(ValuesOptions).optional
    no_text = " and ".join(f"is_blank_{index}" for index in range(len(roles["text"])))
    tests = [(column, f"id_{index} is null") for index, column in enumerate(roles.get("id", []))]
    for index, column in enumerate(roles["text"]):
        tests.append((column, no_text if column in optional else f"is_blank_{index}"))
    answers = {
        "reference": "blank(reference)",
        "label": "label is null and not unlabelled",
        "score": "blank(score_cell)",
    }
    if split.has_label_lists:
        answers["label"] = f"({answers['label']} or len(list_filter(labels, lambda one: blank(one))) > 0)"
    for role, test in answers.items():
        for column in roles.get(role, [])[:1]:
            if column not in optional:
                tests.append((column, f"not blind and {test}"))
    mapped = {name for columns in roles.values() for name in columns}
    others = mapped - {name for name, _ in tests}
    others -= {*roles.get("dialect", []), *roles.get("reference", [])}
    others |= _leakage_columns(context) - mapped
    return tests + [(column, f"not blind and {split.lacks(column)}") for column in sorted(others)]


def _leakage_columns(context: CheckContext) -> set[str]:
    """Return the columns within which leaks are sought. A file that lacks one would hide its leaks."""
    names = {name for check in ("leakage", "group_leakage") for name in context.contract.settings(check).per}
    return names - set(context.contract.roles())
