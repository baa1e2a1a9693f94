"""Blank and missing values."""

from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.checks.contents import GROUP
from corpus_audit.checks.contents.invisible import is_invisible
from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.contract.sections import Names
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal
from corpus_audit.tasks.cast_votes import CAST_VOTES
from corpus_audit.tasks.numbers import gold_score

_ANSWER_ROLES = {*GOLD_ROLES, "rejected"}


class _Fault(NamedTuple):
    """SQL that is true of a faulty row, and SQL for the reason."""

    test: str
    reason: str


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
    """No id, text or gold answer (the first reference, the label, the score, or the votes where there is no other) is
    blank, no mapped column is missing, and each cell has its column's shape. A blind split may withhold its answers,
    but no column by which leaks are sought. A class id of -1 only warns, unless no row of the split has another.
    """
    faults = [*_blank_cells(context, split), *_missing_columns(context, split), *_malformed_cells(context, split)]
    reasons = ", ".join(f"case when {test} then {reason} end" for test, reason in faults)
    has_labels = not split.record.has_unlabelled or context.fetch(f"from {split.view} where not unlabelled limit 1")
    return query(
        f"""
        select seq, nullif(concat_ws('; ', {reasons}), '') as blanks,
               blanks is null and $has_labels as warn_only,
               coalesce(blanks, 'the class id is -1, which stands for no label') as reason
        from {split.view}
        where {" or ".join(f"({test})" for test, _ in faults)} or (unlabelled and not blind)
        """,
        has_labels=bool(has_labels),
    )


def _blank_cells(context: CheckContext, split: Split) -> Iterator[_Fault]:
    """Yield a fault for each column that every row must fill, and for a row that has no votes at all."""
    for column, test in _blank_tests(context, split):
        is_blank = literal(f"'{column}' is blank")
        yield _Fault(test, f"if({split.lacks(column)}, {_no_such_column(column)}, {is_blank})")
    roles, optional = context.contract.roles(), context.options(ValuesOptions).optional
    if _ANSWER_ROLES & roles.keys() == {"votes"} and split.has("votes") and not set(roles["votes"]) & set(optional):
        yield _Fault(f"not blind and len({CAST_VOTES}) = 0", "'the row has no votes'")


def _blank_tests(context: CheckContext, split: Split) -> list[tuple[str, str]]:
    """Return each column that must be filled, with SQL that is true of a row in which it is not."""
    roles, optional = context.contract.roles(), context.options(ValuesOptions).optional
    no_text = " and ".join(f"is_blank_{index}" for index in range(len(roles["text"])))
    tests = [(column, f"id_{index} is null") for index, column in enumerate(roles.get("id", []))]
    for index, column in enumerate(roles["text"]):
        tests.append((column, no_text if column in optional else f"is_blank_{index}"))
    answers = {
        "reference": is_invisible("reference"),
        "label": f"{is_invisible('label')} and not unlabelled",
        "score": "blank(score_cell)",
    }
    if split.has_label_lists:
        answers["label"] = f"({answers['label']} or len(list_filter(labels, lambda one: {is_invisible('one')})) > 0)"
    for role, test in answers.items():
        for column in roles.get(role, [])[:1]:
            if column not in optional:
                tests.append((column, f"not blind and {test}"))
    return tests


def _missing_columns(context: CheckContext, split: Split) -> Iterator[_Fault]:
    """Yield a fault for each column that may be blank, but that a file must have."""
    roles, compared = context.contract.roles(), _leakage_columns(context)
    owed = {name for columns in roles.values() for name in columns} | compared
    owed -= {column for column, _ in _blank_tests(context, split)}
    # `dialect_tags` says so if the dialect is missing, and only the first reference is owed.
    owed -= {*roles.get("dialect", []), *roles.get("reference", [])}
    for column in sorted(owed):
        test = split.lacks(column) if column in compared else f"not blind and {split.lacks(column)}"
        yield _Fault(test, _no_such_column(column))


def _leakage_columns(context: CheckContext) -> set[str]:
    """Return the columns, other than texts and answers, by which leaks are sought. A file without one hides them."""
    roles = context.contract.roles()
    names = [name for check in ("leakage", "group_leakage") for name in context.contract.settings(check).per]
    columns = {column for name in names for column in roles.get(name, [name])}
    answers = {column for role in _ANSWER_ROLES for column in roles.get(role, [])}
    return (columns | set(roles.get("choices", []))) - answers


def _malformed_cells(context: CheckContext, split: Split) -> Iterator[_Fault]:
    yield _Fault("misfit is not null", "'the cell of ' || misfit || ' is not a list, as the rest of its column is'")
    no_number = f"not blind and not blank(score_cell) and {gold_score(context, split)} is null"
    yield _Fault(no_number, "'the score is not a number'")


def _no_such_column(column: str) -> str:
    return literal(f"the file has no column '{column}'")
