"""What a step is handed, when it is run again, and the ids and statuses of its findings."""

import pytest
from support.deliveries import texts

from corpus_audit.demo import demo_contracts
from corpus_audit.engine import locating, shared_context
from corpus_audit.engine.inputs import declared_inputs
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.plugins import installed_checks
from corpus_audit.errors import ContractError
from corpus_audit.report.publishing import side_of

LABELLED = {"text": "text", "label": "y"}


def result_keys(work, audit):
    return {(name, split): key for name, split, key in side_of(work.store, audit.result.key).manifest.results}


def test_a_step_is_handed_only_what_it_declares(work):
    audit = work.audit({"a.csv": texts("x", y=["p"])}, "labels", columns=LABELLED, labels=["p"], rows={"a": 1})
    pin = work.store.pins.get(side_of(work.store, audit.result.key).manifest.pin)
    contract, declared_pin = declared_inputs(installed_checks()["labels"], audit.result.contract, pin)
    assert contract.labels == ["p"]
    for undeclared in (lambda: contract.rows, lambda: contract.settings("leakage"), lambda: declared_pin.snapshots):
        with pytest.raises(AttributeError, match="does not declare"):
            undeclared()


def test_only_the_steps_that_use_a_changed_key_are_run_again(work):
    files, only = {"a.csv": texts("x", "x", y=["p", "q"])}, ["labels", "unique_text"]
    before = result_keys(work, work.audit(files, only, columns=LABELLED, labels=["p"]))
    with_rule = work.audit(files, only, columns=LABELLED, labels=["p"], rules={"any": "from rows"}, notes=["new"])
    assert result_keys(work, with_rule) == before
    after = result_keys(work, work.audit(files, only, columns=LABELLED, labels=["q"]))
    assert {key for key in before if before[key] != after[key]} == {("labels", "a")}


def test_a_split_that_loses_its_own_source_is_held_against_the_batches(work):
    work.audit({"a.csv": texts("first text")}, deliveries="batches")
    files = {"a.csv": texts("first text", "second text")}
    work.write(files, "own")
    owners = work.audit(files, "redelivered", deliveries="batches", splits={"a": {"files": "a.csv", "source": "own"}})
    assert owners.found("redelivered", "line") == []
    assert work.audit(files, "redelivered", deliveries="batches").found("redelivered", "line") == [2]


def test_a_rule_that_is_off_leaves_the_figure_of_its_name(work):
    settings = {"rules": {"duplicates": "from rows"}, "checks": {"duplicates": {"severity": "off"}}}
    assert work.audit({"a.csv": texts("x", "x")}, "overlap", **settings).figure("duplicates.exact", "a") == 1


def test_an_option_is_checked_by_its_type(work):
    with pytest.raises(ContractError, match=r"checks\.leakage\.level: this should be 'exact', 'normalized' or"):
        work.audit({"a.csv": texts("x")}, checks={"leakage": {"level": "loose"}})


def test_a_findings_id_survives_reordering_and_another_file_and_changes_with_its_row(work):
    def ids(name, rows):
        settings = {"splits": {"a": name}, "columns": LABELLED | {"id": "id"}, "labels": ["p"]}
        return dict(work.audit({name: rows}, "labels", **settings).found("labels", "text", "finding"))

    first = ids("a.csv", texts("one", "two", "three", y=["bad", "p", "bad"], id="123"))
    moved = ids("b.jsonl", texts("three", "two", "one", y=["bad", "p", "bad"], id="123"))
    edited = ids("a.csv", texts("one", "two", "three", y=["worse", "p", "bad"], id="123"))
    assert first == moved
    assert (edited["one"] == first["one"], edited["three"] == first["three"]) == (False, True)


def test_a_waiver_covers_its_finding_and_no_further_copy(work):
    [known] = work.audit({"a.csv": texts("x", "x", "y")}, "unique_text").found("unique_text", "finding")
    work.write({"waivers.csv": f"finding,reason,date\n{known},a quotation,2027-01-04\nvalues-{'0' * 12},gone,\n"}, ".")
    waived = work.audit({"a.csv": texts("y", "x", "x")}, waivers="waivers.csv")
    assert (waived.status("unique_text", "a"), waived.figure("findings", "a", "unique_text")) == ("pass", 0)
    assert (waived.figure("waived", "a", "unique_text"), waived.found("unique_text", "waived")) == (1, [True])
    assert [waiver.reason for waiver in waived.result.report.unused_waivers] == ["gone"]
    third = work.audit({"a.csv": texts("x", "x", "x")}, "unique_text", waivers="waivers.csv")
    assert (third.status("unique_text", "a"), third.checks["unique_text", "a"].examples[0].line) == ("fail", 4)


def test_waivers_inside_the_delivery_are_not_obeyed(work):
    audit = work.audit({"a.csv": texts("x", "x")}, "unique_text", waivers="data/waivers.csv")
    assert (audit.verdict, "inside the delivery" in audit.result.problems[0]) == ("error", True)


@pytest.mark.parametrize(
    ("damaged", "settings", "status"),
    [
        (4, {}, "warn"),
        (5, {}, "fail"),
        (5, {"fail_share": 25}, "warn"),
        (20, {"severity": "warn"}, "warn"),
        (1, {"severity": "fail"}, "fail"),
        (5, {"max_share": 30}, "warn"),
    ],
)
def test_a_warning_fails_past_its_share(work, damaged, settings, status):
    rows = texts(*(f"text {n} \ufffd" if n < damaged else f"text {n}" for n in range(20)))
    audit = work.audit({"a.csv": rows}, "text_hygiene", checks={"text_hygiene": settings})
    assert audit.status("text_hygiene", "a") == status


def test_a_broken_rule_leaves_the_datas_own_verdict(work):
    audit = work.audit({"a.csv": texts("x", "x")}, "unique_text,odd", rules={"odd": "select missing from rows"})
    assert (audit.verdict, audit.result.report.data_verdict) == ("error", "fail")


def test_a_waiver_for_a_small_shortfall_does_not_cover_a_larger_one(work):
    audits = [work.audit({"a.csv": texts(*rows)}, "size", rows={"a": 4}) for rows in ("abc", "a")]
    assert audits[0].found("size", "finding") != audits[1].found("size", "finding")


def test_sums_that_differ_in_a_sign_are_no_leak(work):
    files = {"a.csv": texts("What is 5 - 3?", "x = -1"), "b.csv": texts("What is 5 * 3?", "x = 1", "what is 5-3")}
    assert work.audit(files, "leakage").found("leakage", "text") == ["what is 5-3"]


def test_findings_that_are_placed_a_few_at_a_time_are_the_same(work, monkeypatch):
    files = {"a.csv": texts(*"xxxyy", " "), "b.csv": texts(*"yzz")}
    audit = work.audit(files, "values,unique_text,leakage")
    whole = audit.result.findings
    monkeypatch.setattr(locating, "FINDINGS_AT_ONCE", 2)
    assert len(whole) == 6
    assert work.audit(files, "values,unique_text,leakage").result.findings.equals(whole)
    assert [example.finding for check in audit.checks.values() for example in check.examples] == list(whole["finding"])


@pytest.mark.parametrize("per", ["label", "aspect"])
def test_a_scope_that_a_split_leaves_empty_hides_no_leak(work, per):
    files = {
        "a.csv": texts("x", "y", y=["p", "p"], aspect=["food", "food"]),
        "b.csv": texts("x", "y", y=["p", "n"], aspect=["food", "room"]),
        "c.csv": texts("z", "y", y=["", ""], aspect=["", " "]),
    }
    audit = work.audit(files, "leakage", columns=LABELLED, checks={"leakage": {"per": [per]}})
    assert audit.found("leakage", "split", "text") == [("b", "x"), ("c", "y")]


def test_an_empty_split_is_said_to_have_no_rows(work):
    outcome = work.audit({"a.csv": "text\n"}, "readable").checks["readable", "a"]
    assert (outcome.status, outcome.message) == ("fail", "the split has no rows")


def test_a_mistake_in_the_contract_costs_the_later_steps_nothing(work, monkeypatch):
    opened, open_context = [], Plan.context
    monkeypatch.setattr(Plan, "context", lambda plan: opened.append(plan) or open_context(plan))
    settings = {"columns": {"text": "text", "id": "id"}, "checks": {"unique_ids": {"per": ["absent"]}}}
    audit = work.audit({"a.csv": texts("same", "same", id="12")}, "unique_ids,unique_text", **settings)
    assert (audit.status("unique_ids", "a"), audit.status("unique_text", "a")) == ("error", "fail")
    assert len(opened) == 1


@pytest.mark.system
@pytest.mark.parametrize("contract", demo_contracts(), ids=lambda path: path.stem)
def test_tables_give_the_same_with_a_shared_context_as_with_their_own(work, monkeypatch, contract):
    shared = work.audit_target(contract).result
    findings = shared.findings
    monkeypatch.setattr(shared_context, "MOST_SHARED_BYTES", 0)
    monkeypatch.setenv("CORPUS_AUDIT_HOME", str(work.folder / "another store"))
    alone = work.audit_target(contract).result
    assert (shared.verdict, shared.report) == ("fail", alone.report)
    assert findings.equals(alone.findings)
