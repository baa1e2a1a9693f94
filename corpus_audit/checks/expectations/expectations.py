"""The contract's Great Expectations expectations. Each ends as it does in the library on the same file."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.expectations import GROUP
from corpus_audit.checks.expectations.arguments import with_stored_columns, with_typed_values
from corpus_audit.checks.expectations.frames import columns_of_the_files, typed_frame
from corpus_audit.checks.expectations.validating import CannotRunError, Validation, Validator, build
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract, Expectation
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import CheckSpec, ContractReview, SkipError, SpecFactory
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.errors import ContractError, nearest
from corpus_audit.store.database import identifier


@SpecFactory
def expectation_checks(contract: Contract) -> Iterator[CheckSpec]:
    for name, expectation in contract.expectations.items():
        arguments = ", ".join(f"{key}={value!r}" for key, value in expectation.kwargs.items())
        yield CheckSpec(
            name=name,
            group=GROUP,
            function=partial(_run, name, expectation),
            uses=(f"expectations.{name}",),
            title=f"The expectation {name}",
            meaning=f"The contract's expectation holds: {expectation.type}({arguments})",
            problem="against the expectation",
            remedy="Mend the rows.",
            advice="If they are sound, change the expectation in the contract.",
        )


@partial(ContractReview, is_slow=True)
def expectation_issues(contract: Contract) -> Iterator[ValidationIssue]:
    for name, expectation in contract.expectations.items():
        if problem := expectation_mistake(expectation):
            yield ValidationIssue(("expectations", name), problem)


def expectation_mistake(expectation: Expectation) -> str | None:
    """Why the library does not accept an expectation, if it does not."""
    from great_expectations.expectations.registry import list_registered_expectation_implementations

    known = list_registered_expectation_implementations()
    if expectation.type not in known:
        return f"unknown expectation type '{expectation.type}'. {nearest(expectation.type, known)}"
    try:
        build(expectation.type, expectation.kwargs)
    except Exception as error:  # The library raises its own errors, pydantic's and TypeError.
        return f"its kwargs do not fit {expectation.type}: {' '.join(str(error.__cause__ or error).split())[:400]}"
    return None


def _run(name: str, expectation: Expectation, context: CheckContext, split: Split) -> Query:
    key = f"expectations.{name}"
    if mistake := expectation_mistake(expectation):
        raise ContractError(f"{key}: {mistake}")
    if not split.record.rows and "row_count" not in expectation.type:
        raise SkipError("the split has no rows")
    arguments, judged = with_stored_columns(key, expectation, split)
    needed = split.record.columns if arguments.get("row_condition") else judged or columns_of_the_files(split)
    frame = typed_frame(context, split, needed)
    validator = context.memoize("Great Expectations", Validator)
    try:
        validation = validator.validate(expectation.type, with_typed_values(arguments, frame), frame, judged)
    except CannotRunError as error:
        raise ContractError(f"{key}: {error}") from None
    if validation.success:
        return context.findings_from_rows([])
    warn_only = build(expectation.type, arguments).severity.value != "critical"
    if not (validation.unexpected or validation.unreadable):
        observed = str(validation.observed)[:2000]
        finding = {"reason": f"the split fails {expectation.type}", "value": observed, "warn_only": warn_only}
        return context.findings_from_rows([finding])
    return _failing_rows(validation, split, judged[0], f"it fails {expectation.type}", warn_only)


def _failing_rows(validation: Validation, split: Split, column: str, reason: str, warn_only: bool) -> Query:
    """Each finding shows the cell as the file has it."""
    return query(
        f"""
        select {split.position << ROW_BITS} + _row as seq, nullif(stored.{identifier(column)}, '') as value,
               failing.reason, $warn_only as warn_only
        from {split.stored_rows()} stored join (
            select unnest($unexpected::bigint[]) as _row, $reason as reason
            union all
            select unnest($unreadable::bigint[]), 'the value is not a number or date that can be compared'
        ) failing using (_row)
        """,
        unexpected=list(validation.unexpected),
        unreadable=list(validation.unreadable),
        reason=reason,
        warn_only=warn_only,
    )
