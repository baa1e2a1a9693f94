"""The user's Great Expectations expectations. The library takes seconds to import, so it waits until one is used."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from corpus_audit.checks.expectations import GROUP
from corpus_audit.checks.rules.unknown_columns import no_such_column
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract, Expectation
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import CheckSpec, ContractReview, SpecFactory
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.errors import ContractError, nearest
from corpus_audit.readers.batches import fold_header
from corpus_audit.store.database import identifier

if TYPE_CHECKING:
    pass

if TYPE_CHECKING:
    import pandas as pd

_ONE_COLUMN = ("column", "column_A", "column_B")
_OF_NUMBERS = re.compile(
    r"_(values|mean|median|stdev|sum|min|max|quantile_values)_to_be_between|creasing|z_scores|greater_than|sum_to_equal"
)
_OF_THE_TABLE = re.compile(r"expect_table_|expect_column_to_exist")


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
    from great_expectations.expectations.registry import list_registered_expectation_implementations

    known = list_registered_expectation_implementations()
    if expectation.type not in known:
        return f"unknown expectation type '{expectation.type}'. {nearest(expectation.type, known)}"
    try:
        _built(expectation.type, expectation.kwargs)
    except Exception as error:  # The library raises its own errors, pydantic's and TypeError.
        return f"its kwargs do not fit {expectation.type}: {' '.join(str(error.__cause__ or error).split())[:400]}"
    return None


def _built(kind: str, arguments: dict[str, Any]) -> Any:
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    return ExpectationConfiguration(type=kind, kwargs=arguments).to_domain_obj()


def _run(name: str, expectation: Expectation, context: CheckContext, split: Split) -> Query:
    import pandas as pd

    if mistake := expectation_mistake(expectation):
        raise ContractError(f"expectations.{name}: {mistake}")
    arguments, columns = _with_stored_columns(name, expectation, split)
    wide = not columns or "row_condition" in arguments
    cells = ", ".join(f"nullif({c}, '') as {c}" for c in map(identifier, split.record.columns if wide else columns))
    texts = (
        context.database.sql(f"select {cells} from {split.stored_rows()} order by _row").to_arrow_table().to_pandas()
    )
    frame, not_numbers = texts, pd.Index([], dtype="int64")
    bounds = [arguments.get("min_value"), arguments.get("max_value")]
    if _OF_NUMBERS.search(expectation.type) and not any(isinstance(bound, str) for bound in bounds):
        frame = texts.assign(**{column: pd.to_numeric(texts[column], errors="coerce") for column in columns})
        not_numbers = texts.index[(frame[columns].isna() & texts[columns].notna()).any(axis=1)]
    outcome = _validated(name, _built(expectation.type, arguments), frame)
    unexpected = pd.Index([] if outcome.success else outcome.result.get("unexpected_index_list") or [], dtype="int64")
    first = split.position << ROW_BITS
    findings = [
        pd.DataFrame({"seq": first + rows, "reason": reason, "value": texts[columns[0]].loc[rows].array})
        for rows, reason in ((not_numbers, "the value is not a number"), (unexpected, f"it fails {expectation.type}"))
        if len(rows)
    ]
    if not outcome.success and not len(unexpected):
        observed = str(outcome.result.get("observed_value"))[:2000]
        findings.append(pd.DataFrame({"reason": [f"the split fails {expectation.type}"], "value": [observed]}))
    tables = [pa.Table.from_pandas(part, preserve_index=False) for part in findings]
    return context.findings_from_rows(pa.concat_tables(tables, promote_options="permissive") if tables else [])


def _with_stored_columns(name: str, expectation: Expectation, split: Split) -> tuple[dict[str, Any], list[str]]:
    """The arguments with each column as the split spells it, and those columns."""
    arguments = dict(expectation.kwargs)
    if _OF_THE_TABLE.match(expectation.type):
        return arguments, []
    stored = {fold_header(column): column for column in split.record.columns} | {c: c for c in split.record.columns}
    named = [arguments[key] for key in _ONE_COLUMN if key in arguments] + list(arguments.get("column_list", []))
    found = {column: stored.get(column) or stored.get(fold_header(column), "") for column in named}
    if missing := [column for column in named if not found[column]]:
        raise no_such_column(f"expectations.{name}", split, missing)
    arguments |= {key: found[arguments[key]] for key in _ONE_COLUMN if key in arguments}
    if "column_list" in arguments:
        arguments["column_list"] = [found[column] for column in arguments["column_list"]]
    return arguments, list(dict.fromkeys(found.values()))


def _validated(name: str, expectation: Any, frame: "pd.DataFrame") -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("split").add_dataframe_asset("rows")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    # Any other result format gives only a sample of the failing rows.
    outcome = batch.validate(expectation, result_format="COMPLETE")
    # An expectation that could not run is reported, not raised, and under either of two layouts.
    reports = [outcome.exception_info, *outcome.exception_info.values()]
    for report in reports:
        if hasattr(report, "get") and report.get("raised_exception"):
            raise ContractError(f"expectations.{name}: it could not be run: {report.get('exception_message')}")
    return outcome
