"""Run one expectation in Great Expectations. The library takes seconds to import, so it waits until one is used."""

import datetime
import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from corpus_audit.errors import ContractError

if TYPE_CHECKING:
    import pandas as pd

_CONDITION = ("row_condition", "condition_parser")


class CannotRunError(ContractError):
    """The library raised an exception for this expectation on this data."""


class Validation(NamedTuple):
    """How an expectation ended."""

    success: bool
    unexpected: Sequence[int]
    """The failing rows. An expectation of a whole column or table has none."""
    observed: object = None
    unreadable: Sequence[int] = ()
    """The rows whose text should have been a number or a date."""


def build(kind: str, arguments: Mapping[str, Any]) -> Any:
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return ExpectationConfiguration(type=kind, kwargs=dict(arguments)).to_domain_obj()


class Validator:
    """A context of the library that keeps nothing, and is given a data frame for each expectation."""

    def __init__(self) -> None:
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

        logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("split").add_dataframe_asset("rows")
        self._batches = asset.add_batch_definition_whole_dataframe("all")

    def validate(
        self, kind: str, arguments: Mapping[str, Any], frame: pd.DataFrame, columns: Sequence[str]
    ) -> Validation:
        """The library's own outcome. Where it cannot compare text with numbers or dates, the text is read as those."""
        try:
            success, result = self._run(kind, arguments, frame)
        except CannotRunError:
            bounds = [getattr(build(kind, arguments), name, None) for name in ("min_value", "max_value")]
            converted = _converted(frame, columns, like=next((bound for bound in bounds if bound is not None), 0))
            if not columns or not converted[list(columns)].notna().any(axis=None):
                raise
            return self._validate_converted(kind, arguments, frame, converted, columns)
        return Validation(success, result.get("unexpected_index_list") or [], result.get("observed_value"))

    def _validate_converted(
        self,
        kind: str,
        arguments: Mapping[str, Any],
        frame: pd.DataFrame,
        converted: pd.DataFrame,
        columns: Sequence[str],
    ) -> Validation:
        """A cell that could not be converted is unexpected too, within `row_condition`, and counts against `mostly`."""
        success, result = self._run(kind, arguments, converted)
        is_lost = (converted[list(columns)].isna() & frame[list(columns)].notna()).any(axis="columns")
        probe = {name: arguments[name] for name in _CONDITION if name in arguments}
        probe |= {"column": "_is_lost", "value_set": [False]}
        _, lost = self._run("expect_column_values_to_be_in_set", probe, converted.assign(_is_lost=is_lost))
        unexpected, unreadable = result.get("unexpected_index_list") or [], lost["unexpected_index_list"]
        if unreadable and success:
            judged = result.get("element_count", 0) - (result.get("missing_count") or 0) + len(unreadable)
            success = (judged - len(unexpected) - len(unreadable)) / judged >= arguments.get("mostly", 1)
        return Validation(success, unexpected, result.get("observed_value"), unreadable)

    def _run(self, kind: str, arguments: Mapping[str, Any], frame: pd.DataFrame) -> tuple[bool, dict[str, Any]]:
        batch = self._batches.get_batch({"dataframe": frame})
        with warnings.catch_warnings(action="ignore"):
            # Any other result format gives only a sample of the failing rows.
            outcome = batch.validate(build(kind, arguments), result_format="COMPLETE")
        # An expectation that could not run is reported, not raised, and under either of two layouts.
        for report in [outcome.exception_info, *outcome.exception_info.values()]:
            if hasattr(report, "get") and report.get("raised_exception"):
                raise CannotRunError(f"it could not be run: {report.get('exception_message')}")
        return bool(outcome.success), outcome.result


def _converted(frame: pd.DataFrame, columns: Sequence[str], like: object) -> pd.DataFrame:
    """The frame with these columns as times, dates or numbers, whichever `like` is. Any other cell is null."""
    import pandas as pd

    def converted(cells: pd.Series[Any]) -> Any:
        if not isinstance(like, datetime.date):
            return pd.to_numeric(cells, errors="coerce")
        times = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        if not isinstance(like, datetime.datetime):
            return times.dt.date
        return times if like.tzinfo else times.dt.tz_localize(None)

    return frame.assign(**{column: converted(frame[column]) for column in columns})
