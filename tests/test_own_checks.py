import pytest
from support.deliveries import texts

from corpus_audit.errors import ContractError

ROWS = {"a.csv": texts(*(f"t{n}" for n in range(60)), Score=["5"] * 30 + ["10"] * 28 + ["", "high"])}


def expect(kind, **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs}


def test_expectations_keep_all_their_rows(work):
    expectations = {
        "in set": expect("column_values_to_be_in_set", column="score", value_set=[5]),
        "range": expect("column_values_to_be_between", column="Score", min_value=1, max_value=9),
        "filled": expect("column_values_to_not_be_null", column="Score"),
        "mostly": expect("column_values_to_not_be_null", column="Score", mostly=0.9),
        "enough": expect("table_row_count_to_be_between", min_value=100),
    }
    audit = work.audit(ROWS, only=["expectations"], expectations=expectations)
    assert audit.found("in set", "line") == audit.found("range", "line") == [*range(32, 60), 61]
    assert audit.found("filled", "line") == [60]
    assert (audit.status("mostly", "a"), audit.found("enough", "value")) == ("pass", ["60"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"expectations": {"e": expect("column_values_to_be_in_sett", column="text")}}, "Did you mean '.*in_set'"),
        ({"expectations": {"e": expect("column_values_to_be_unique", colum="text")}}, "kwargs do not fit"),
        ({"rules": {"r": "delete from rows"}}, "one SELECT"),
        ({"rules": {"r": "select 1; copy rows to 'out.csv'"}}, "one SELECT"),
        ({"rules": {"r": "selct 1"}}, "not valid SQL"),
        ({"rules": {"leakage": "select 1"}}, "taken by another check"),
    ],
)
def test_a_mistake_is_refused_before_the_audit(work, settings, message):
    with pytest.raises(ContractError, match=message):
        work.audit(ROWS, **settings)


def test_rules(work):
    rules = {
        "ten": "select * from rows where score = '10';",
        "none": "from rows where _split <> 'a'",
        "common": "select Score, count(*) as n from rows group by all having n > 29",
        "why": "select _row, 'too high' as reason from rows where Score = 'high'",
    }
    audit = work.audit(ROWS, only=["rules"], rules=rules, checks={"ten": {"max_share": 50}})
    assert (audit.found("ten", "line"), audit.status("ten", "a")) == (list(range(32, 60)), "warn")
    assert (audit.status("none", "a"), audit.found("common", "value")) == ("pass", ['{"Score":"5","n":30}'])
    assert audit.found("why", "line", "reason") == [(61, "too high")]


def test_a_rule_reads_only_its_rows_and_stops_in_time(work):
    rules = {
        "file": f"from read_csv('{work.folder / 'data/a.csv'}')",
        "slow": "select sum(hash(n)) from range(1000000000000) t(n)",
        "typo": "from rows where scor = '5'",
    }
    expectations = {"gone": expect("column_values_to_be_unique", column="scor")}
    audit = work.audit(
        ROWS, only=["rules", "expectations"], rules=rules, expectations=expectations, checks={"slow": {"seconds": 0.3}}
    )
    assert audit.flagged() == {(name, "a"): "error" for name in [*rules, "gone"]}
    messages = {
        "file": "no file or address",
        "slow": "time limit",
        "typo": "no column 'scor'",
        "gone": "'text', 'Score'",
    }
    assert all(message in audit.checks[name, "a"].message for name, message in messages.items())


def test_a_blind_split_may_lack_the_column(work):
    splits = {"a": "a.csv", "b": {"files": "b.csv", "blind": True}}
    audit = work.audit(
        ROWS | {"b.csv": texts("x")}, only=["rules"], splits=splits, rules={"r": "from rows where Score = ''"}
    )
    assert [audit.status("r", split) for split in "ab"] == ["fail", "skipped"]


@pytest.mark.parametrize(
    ("sql", "status", "lines"),
    [
        ("select Score from rows where text = 't3'", "warn", [5]),
        ("with long as (from rows where length(Score) > 2) select upper(text) from long", "warn", [61]),
        ("select Score from rows group by Score having count(*) = 1", "warn", [None, None]),
        ("select distinct Score from rows where Score = '5'", "fail", [None]),
        ("select count(*) from rows having count(*) > 1", "fail", [None]),
        ("select text from rows where text = 't1' union select text from rows where text = 't2'", "warn", [None, None]),
    ],
)
def test_max_share_goes_by_the_rows_behind_what_a_rule_selects(work, sql, status, lines):
    audit = work.audit(ROWS, only=["rules"], rules={"r": sql}, checks={"r": {"max_share": 5}})
    assert (audit.status("r", "a"), audit.found("r", "line")) == (status, lines)
