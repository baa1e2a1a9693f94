import dagster as dg
import pytest
from support.deliveries import texts

import corpus_audit
from corpus_audit.assets.definitions import home_definitions
from corpus_audit.demo import demo_contracts
from corpus_audit.resources.instance import open_instance

FILES = {
    "train.csv": texts("a", "![x](http://127.0.0.1/x.png) | <b>"),
    "test.csv": texts("![x](http://127.0.0.1/x.png) | <b>"),
}


def materialize(work, *keys):
    job = corpus_audit.build_definitions("contract.yaml").resolve_job_def("audit_set")
    with open_instance(work.store) as instance:
        selection = [dg.AssetKey(["set", *key.split("/")]) for key in keys]
        return job.execute_in_process(instance=instance, asset_selection=selection or None, raise_on_error=False)


def test_the_shape_of_the_demo_graph(work):
    graph = corpus_audit.build_definitions(demo_contracts()[0]).resolve_asset_graph()

    def short(key):
        return "/".join(key.path[1:])

    splits = {"splits/train", "splits/dev"}
    parents = {short(node.key): set(map(short, node.parent_keys)) for node in graph.asset_nodes}
    tables = {key for key in parents if key.startswith("audit/")}
    assert {"audit/contents", "audit/overlap", "audit/spans", "audit/delivery", "audit/floors"} <= tables
    assert {key: own for key, own in parents.items() if key not in tables} == (
        {"source": set(), "report": tables} | {split: {"source"} for split in splits}
    )
    assert [table for table in tables if parents[table] - tables != splits] == []
    checks = {(short(key.asset_key), key.name) for key in graph.asset_check_keys}
    assert {("source", "stray_files"), ("source", "licence"), ("report", "verdict")} <= checks
    assert ("splits/dev", "leakage") in checks
    assert ("splits/train", "leakage") not in checks
    assert all(node.description for node in graph.asset_nodes)


def test_assets_and_checks_show_their_rows_as_text(work):
    work.contract(FILES)
    run = materialize(work)
    for event in run.get_asset_materialization_events()[1:]:
        assert {"dagster/row_count", "dagster/column_schema", "preview"} <= set(event.materialization.metadata)
    checks = {check.check_name: check for check in run.get_asset_check_evaluations()}
    assert (checks["leakage"].passed, checks["leakage"].metadata["count"].value) == (False, 1)
    assert "| ` ![x](http://127.0.0.1/x.png) ¦ <b> ` |" in checks["leakage"].metadata["first rows"].value
    assert "licence" not in checks


def test_one_asset_uses_the_last_pin_and_names_what_is_missing(work):
    work.contract(FILES)

    def failure(key):
        return materialize(work, key).get_step_failure_events()[0].step_failure_data.error.message

    assert "Materialize set/source first" in failure("splits/train")
    materialize(work, "source")
    assert "Materialize set/splits/train, set/splits/test first" in failure("audit/overlap")
    assert materialize(work, "splits/train", "splits/test").get_asset_check_evaluations() == []
    assert "set/audit/overlap" in failure("report")
    table = materialize(work, "audit/overlap").get_asset_materialization_events()[0]
    assert table.materialization.metadata["dagster/row_count"].value == 1
    assert work.store.history("set").deliveries() == []


@pytest.mark.parametrize("key", ["splits/test", "audit/overlap", "report", "the check"])
def test_no_stored_result_is_shown_as_new_after_the_source_has_changed(work, key):
    work.contract(FILES)
    materialize(work)
    work.write({"test.csv": texts("mended")})
    if key == "the check":
        check = dg.AssetSelection.checks(dg.AssetCheckKey(dg.AssetKey(["set", "splits", "test"]), "leakage"))
        own = dg.Definitions(jobs=[dg.define_asset_job("one", check)])
        job = dg.Definitions.merge(corpus_audit.build_definitions("contract.yaml"), own).resolve_job_def("one")
        run = job.execute_in_process(raise_on_error=False)
    else:
        run = materialize(work, key)
    assert "The source has changed" in run.get_step_failure_events()[0].step_failure_data.error.message
    assert (run.get_asset_materialization_events(), run.get_asset_check_evaluations()) == ([], [])


def test_a_run_shows_its_verdict_and_names(work):
    corpus_audit.audit(work.contract(FILES, name="مراجعات"))
    with open_instance(work.store) as instance:
        [run] = instance.get_runs()
    assert [run.tags[tag] for tag in ("dataset", "delivery", "verdict")] == ["مراجعات", "data", "fail"]
    assert run.is_failure
    [report] = [spec for spec in home_definitions().resolve_all_asset_specs() if spec.key.path[-1] == "report"]
    assert report.description.startswith("مراجعات: ")


def test_the_review_sheets_are_an_input_of_their_table(work):
    work.write({"reviewed.csv": "id,verdict\n"}, ".")
    definitions = corpus_audit.build_definitions(work.contract(FILES, review={"sheets": ["reviewed.csv"]}))
    sheets = dg.AssetKey(["set", "inputs", "review_sheets"])
    assert definitions.resolve_asset_graph().get(sheets).child_keys == {
        dg.AssetKey(["set", "audit", "reviewed_sample"])
    }
    shown = materialize(work, "source", "inputs/review_sheets").get_asset_materialization_events()[1].materialization
    assert "reviewed.csv" in shown.metadata["preview"].value


def test_a_broken_contract_hides_no_other_and_a_listed_one_wins(work):
    work.audit(FILES, only="readable")
    work.audit(FILES, only="readable", name="stored")
    listed = "name: set\nsource: nowhere\nsplits: {only: a.csv}\ncolumns: {text: t}\n"
    work.write(
        {"set.yaml": listed, "bad.yml": "nme: x", "delivery/planted.yaml": listed.replace("set", "planted")},
        "contracts",
    )
    definitions = home_definitions()
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    assert {key.partition("/")[0] for key in specs} == {"set", "stored", "broken_contracts"}
    assert [key for key in specs if key.startswith("set/splits")] == ["set/splits/only"]
    assert any("Did you mean 'name'" in spec.description for spec in specs.values())


@pytest.mark.filterwarnings("ignore")
def test_it_joins_another_project(work):
    @dg.asset(deps=[["set", "report"]])
    def model():
        return None

    own = dg.Definitions(assets=[model], executor=dg.multiprocess_executor)
    merged = dg.Definitions.merge(own, corpus_audit.build_definitions([work.contract(FILES)]))
    assert merged.resolve_job_def("audit_set").execute_in_process().success
    assert work.store.history("set").deliveries()[0].verdict == "fail"
