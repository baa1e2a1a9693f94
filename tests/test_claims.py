import pytest
from support.deliveries import texts

import corpus_audit
from corpus_audit.scoring.printed import against

FILES = {"train.csv": texts("a", "b", "c", y="ppn"), "test.csv": texts("a", y="p")}


@pytest.mark.parametrize(
    ("published", "measured", "outcome"),
    [
        ("1.50", 1.4975, "holds"),
        ("1.5", 1.549, "holds"),
        ("1.50", 1.549, "differs"),
        ("1.96", 1.9688, "rounding"),
        ("1.95", 1.9688, "differs"),
        ("0.13", 0.125, "holds"),
        ("964", 965, "differs"),
        ("55%", 55.2, "holds"),
        ("31,038", 31038, "holds"),
        ("0,427", 0.4271, "holds"),
        ("٦٨٫٤", 68.38, "holds"),
        ("−0.15", -0.145, "holds"),
        ("<0.1", 0.08, "holds"),
        ("<0.1", 0.1, "differs"),
        ("≤5", 5.4, "differs"),
        ("≤92.3", 92.34, "holds"),
        ("≥5", 5, "holds"),
        ("Thakaa", "Thakaa", "holds"),
        ("true", False, "differs"),
        ("0", None, "differs"),
    ],
)
def test_a_value_keeps_its_printed_precision(published, measured, outcome):
    assert against(published, measured) == outcome


def claimed(work, *claims, **settings):
    claims = [{"says": f"claim {number}"} | claim for number, claim in enumerate(claims)]
    return work.audit(FILES, "claims", columns={"text": "text", "label": "y"}, claims=claims, **settings)


def test_figures_sql_tables_and_bounds(work):
    work.write({"t.csv": "split,n,share\ntrain,3,75.00\ntest,2,25.0\ndev,1,1\n"}, ".")
    found = claimed(
        work,
        {"figure": {"name": "majority.accuracy", "split": "train"}, "value": "0.667", "scale": 100},
        {"figure": {"name": "findings", "split": "test", "slice": "leakage"}, "at_least": 1, "at_most": 1},
        {"sql": "select sum(n) from t", "value": 6},
        {"sql": "select y as measured from rows where _split = 'test'", "value": "p"},
        {
            "sql": "select t.split as item, n as published, value as measured "
            "from t left join figures f on name = 'rows' and f.split = t.split order by _line"
        },
        {"sql": "select share as published, 75.01 as measured from t where n = 3"},
        {"sql": "select 1 as measured where false", "value": 1, "where": "Table 9"},
        {"figure": "nothing", "value": 1, "severity": "off"},
        tables={"t": "t.csv"},
    )
    assert [found.figure(f"claims.{name}") for name in ("hold", "rounding", "differ")] == [5, 1, 3]
    assert found.found("claims", "value", "reason") == [
        ("claim 4: test", "it was published as 2, and is measured as 1"),
        ("claim 4: dev", "it was published as 1, and nothing was measured"),
        ("claim 6", "it was published as 1 (Table 9), and nothing was measured"),
    ]
    assert "Table 9" in found.result.files[0].read_text().partition("Published claims")[2]


def test_a_changed_table_or_claim_is_measured_anew(work):
    statuses = []
    for cell, severity in (("1", "fail"), ("2", "fail"), ("2", "warn")):
        work.write({"t.csv": f"n\n{cell}\n"}, ".")
        claim = {"sql": "select n from t", "value": 1, "severity": severity}
        statuses.append(claimed(work, claim, tables={"t": "t.csv"}).status("claims"))
    assert statuses == ["pass", "fail", "warn"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select count(*) from read_csv('data/train.csv')", "no file or address"),
        ("select sum(range) from range(1000000000000)", "time limit of 0.2 seconds"),
        ("select 1 as a, 2 as b", "Select `measured`"),
    ],
)
def test_a_claims_sql_is_confined(work, sql, message):
    found = claimed(work, {"sql": sql, "value": 1}, checks={"claims": {"seconds": 0.2}})
    assert (found.status("claims"), message in found.result.problems[0]) == ("error", True)


def test_a_claim_on_a_broken_step_is_an_error_and_one_that_writes_is_refused(work):
    submissions = {"team": {"split": "test", "files": "missing.csv"}}
    found = claimed(work, {"figure": {"name": "team.accuracy", "split": "test"}, "value": 1}, submissions=submissions)
    assert found.status("claims") == "error"
    with pytest.raises(corpus_audit.AuditError, match=r"claims\[0\].sql: this must be one SELECT"):
        claimed(work, {"sql": "drop table rows", "value": 1})


def test_a_claim_keeps_a_private_split_from_the_vendor(work):
    splits = {"train": "train.csv", "test": {"files": "test.csv", "private": True}}
    found = claimed(work, {"sql": "select 'secret ' || max(text) from rows", "value": "x"}, splits=splits)
    shown = {file.name for file in found.result.files if b"secret" in file.read_bytes()}
    assert shown == {"report.html", "audit.json", "findings.csv"}
