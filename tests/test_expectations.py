"""Expectations against Great Expectations itself, which reads the same file."""

import datetime
import logging

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.deliveries import texts

ROWS = [
    {
        "id": n,
        "text": ["room", "قهوة", "NA", "lift and stairs"][n % 4],
        "code": f"00{n % 3}",
        "score": None if n == 7 else n / 2,
        "twice": 2 * n if n != 4 else 4,
        "day": f"2024-01-{n + 1:02}",
        "sure": n % 5 > 0,
        "meta": '{"a": 1}' if n else "{}",
    }
    for n in range(12)
]
PARTITION = {"values": ["room", "قهوة", "lift and stairs"], "weights": [0.8, 0.1, 0.1]}
CASES = [
    ("column_distinct_values_to_be_in_set", {"column": "code", "value_set": [0, 1, 2]}),
    ("column_distinct_values_to_contain_set", {"column": "id", "value_set": [1, 11]}),
    ("column_distinct_values_to_equal_set", {"column": "sure", "value_set": [True, False]}),
    ("column_kl_divergence_to_be_less_than", {"column": "text", "partition_object": PARTITION, "threshold": 0.1}),
    ("column_max_to_be_between", {"column": "id", "min_value": 10, "max_value": 11}),
    ("column_mean_to_be_between", {"column": "score", "max_value": 2}),
    ("column_median_to_be_between", {"column": "id", "min_value": 5, "max_value": 6}),
    ("column_min_to_be_between", {"column": "score", "min_value": 0, "strict_min": True}),
    ("column_most_common_value_to_be_in_set", {"column": "twice", "value_set": [4]}),
    ("column_pair_values_a_to_be_greater_than_b", {"column_A": "twice", "column_B": "id"}),
    ("column_pair_values_to_be_equal", {"column_A": "id", "column_B": "code"}),
    ("column_pair_values_to_be_in_set", {"column_A": "code", "column_B": "sure", "value_pairs_set": [[1, True]]}),
    ("column_proportion_of_non_null_values_to_be_between", {"column": "text", "min_value": 0.7, "max_value": 0.8}),
    ("column_proportion_of_unique_values_to_be_between", {"column": "day", "min_value": 0.9}),
    (
        "column_quantile_values_to_be_between",
        {"column": "id", "quantile_ranges": {"quantiles": [0.5], "value_ranges": [[5, 6]]}},
    ),
    ("column_stdev_to_be_between", {"column": "id", "max_value": 3}),
    ("column_sum_to_be_between", {"column": "id", "min_value": 66, "max_value": 66}),
    ("column_to_exist", {"column": "code", "column_index": 2}),
    ("column_to_exist", {"column": "absent"}),
    ("column_unique_value_count_to_be_between", {"column": "text", "max_value": 3}),
    ("column_value_lengths_to_be_between", {"column": "text", "min_value": 3, "max_value": 4}),
    ("column_value_lengths_to_equal", {"column": "day", "value": 10}),
    ("column_value_z_scores_to_be_less_than", {"column": "twice", "threshold": 1.2, "double_sided": True}),
    ("column_values_to_be_between", {"column": "score", "max_value": 4}),
    ("column_values_to_be_between", {"column": "score", "max_value": 4, "mostly": 0.7}),
    ("column_values_to_be_dateutil_parseable", {"column": "day"}),
    ("column_values_to_be_decreasing", {"column": "twice"}),
    ("column_values_to_be_in_set", {"column": "score", "value_set": [0, 0.5, 1]}),
    (
        "column_values_to_be_in_set",
        {"column": "text", "value_set": ["x"], "row_condition": "id == 5", "condition_parser": "pandas"},
    ),
    (
        "column_values_to_be_null",
        {"column": "score", "row_condition": 'col("id") > 6', "condition_parser": "great_expectations"},
    ),
    ("column_values_to_be_in_type_list", {"column": "score", "type_list": ["float64"]}),
    ("column_values_to_be_increasing", {"column": "day", "strictly": True}),
    ("column_values_to_be_json_parseable", {"column": "day"}),
    ("column_values_to_be_of_type", {"column": "id", "type_": "int64"}),
    ("column_values_to_be_unique", {"column": "twice", "severity": "warning"}),
    ("column_values_to_match_json_schema", {"column": "meta", "json_schema": {"required": ["a"]}}),
    ("column_values_to_match_regex", {"column": "text", "regex": "^[a-z]+$"}),
    ("column_values_to_match_regex_list", {"column": "text", "regex_list": ["^r", "s$"]}),
    ("column_values_to_match_strftime_format", {"column": "day", "strftime_format": "%Y-%m-%d"}),
    ("column_values_to_not_be_in_set", {"column": "id", "value_set": [3]}),
    ("column_values_to_not_be_null", {"column": "text"}),
    ("column_values_to_not_match_regex", {"column": "text", "regex": " "}),
    ("column_values_to_not_match_regex_list", {"column": "day", "regex_list": ["2$", "3$"]}),
    ("compound_columns_to_be_unique", {"column_list": ["code", "sure"]}),
    ("multicolumn_sum_to_equal", {"column_list": ["id", "twice"], "sum_total": 9}),
    ("select_column_values_to_be_unique_within_record", {"column_list": ["id", "twice"]}),
    ("table_column_count_to_be_between", {"max_value": 7}),
    ("table_column_count_to_equal", {"value": 8}),
    ("table_columns_to_match_ordered_list", {"column_list": list(ROWS[0])}),
    ("table_columns_to_match_set", {"column_set": ["id", "text"], "exact_match": False}),
    ("table_row_count_to_be_between", {"min_value": 13}),
    ("table_row_count_to_equal", {"value": 12}),
]


def expect(kind, **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs}


def library_outcomes(path, cases):
    """The status and the failing rows of each expectation; None where the library cannot run it."""
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.pandas_default
    batch = source.read_json(path, lines=True) if path.suffix == ".jsonl" else None
    batch = batch or {".csv": source.read_csv, ".parquet": source.read_parquet}[path.suffix](path)
    for kind, kwargs in cases:
        outcome = batch.validate(
            ExpectationConfiguration(**expect(kind, **kwargs)).to_domain_obj(), result_format="COMPLETE"
        )
        if "'raised_exception': True" in str(outcome.exception_info):
            yield None
        elif outcome.success:
            yield "pass", []
        else:
            yield "warn" if "severity" in kwargs else "fail", outcome.result.get("unexpected_index_list") or []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "first_line", "cases"),
    [("a.csv", 2, CASES), ("a.jsonl", 1, CASES[19:42:3]), ("a.parquet", 1, CASES[19:42:3])],
    ids=["csv", "jsonl", "parquet"],
)
def test_an_expectation_ends_as_it_does_in_the_library(work, name, first_line, cases):
    expectations = {f"e{number}": expect(kind, **kwargs) for number, (kind, kwargs) in enumerate(cases)}
    part = {"files": name, "set": {"added": "by the contract"}}
    audit = work.audit({name: ROWS}, only=["expectations"], expectations=expectations, splits={"a": part})
    ours = [
        (audit.status(key, "a"), [line - first_line for line in audit.found(key, "line") if line])
        for key in expectations
    ]
    theirs = list(library_outcomes(work.folder / "data" / name, cases))
    assert [(case, own, other) for case, own, other in zip(cases, ours, theirs, strict=True) if own != other] == []
    assert {status for status, _ in ours} == {"pass", "warn", "fail"}


def test_a_parquet_file_keeps_its_own_types(work):
    table = pa.table(
        {
            "text": ["007", "NA"],
            "small": pa.array([1, 2], pa.int8()),
            "at": [datetime.datetime(2024, 1, 1, 12), None],
            "on": [datetime.date(2024, 1, 1)] * 2,
        }
    )
    pq.write_table(table, work.write({"a.parquet": b""}) / "a.parquet")
    dtypes = pd.read_parquet(work.folder / "data/a.parquet").dtypes
    expectations = {
        name: expect("column_values_to_be_of_type", column=name, type_=kind)
        for name, kind in {"text": "str", "small": str(dtypes["small"]), "on": "date"}.items()
    }
    expectations["at"] = expect("column_max_to_be_between", column="at", min_value="2024-01-01T11:00:00")
    audit = work.audit({}, only=["expectations"], expectations=expectations, splits={"a": "a.parquet"})
    assert [audit.status(name, "a") for name in expectations] == ["pass"] * 4


def test_text_that_the_library_cannot_compare_is_read_as_numbers_or_dates(work):
    rows = texts(
        *"abcde", Score=["5", "10", "", "high", "3"], day=["2024-03-01", "2023-12-31", "soon", "", "2024-12-31"]
    )
    between = {"kind": "column_values_to_be_between", "column": "score", "min_value": 1, "max_value": 9}
    expectations = {
        "range": expect(**between),
        "half": expect(**between, mostly=0.5),
        "most": expect(**between, mostly=0.6),
        "some": expect(**between, row_condition='text == "a"', condition_parser="pandas"),
        "dates": expect("column_values_to_be_between", column="day", min_value="2024-01-01", max_value="2024-12-31"),
    }
    audit = work.audit({"a.csv": rows}, only=["expectations"], expectations=expectations)
    assert audit.found("range", "line", "value") == audit.found("most", "line", "value") == [(3, "10"), (5, "high")]
    assert (audit.status("half", "a"), audit.status("some", "a")) == ("pass", "pass")
    assert audit.found("dates", "value") == ["2023-12-31", "soon"]
