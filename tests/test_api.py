import pandas as pd
import pytest
from support.deliveries import texts

import corpus_audit


def test_data_frames(work):
    train = pd.DataFrame({"text": ["one two", 1984, None], "label": ["x", "y", "x"]}, index=[7, 7, 9])
    result = corpus_audit.audit({"train": train, "held out": pd.DataFrame({"text": ["1984"], "label": ["y"]})})
    assert result.verdict == "fail"
    assert result.checks.query("status == 'fail'")[["name", "split", "count"]].to_numpy().tolist() == [
        ["values", "train", 1],
        ["leakage", "held out", 1],
    ]
    assert result.figures.query("name == 'rows'")["value"].tolist() == [3, 1]
    assert result.findings[["check", "line", "unit"]].to_numpy().tolist() == [
        ["values", 9, "index"],
        ["leakage", 0, "index"],
    ]


def test_a_dataset_dict_keeps_its_class_names_and_its_selection(work):
    from datasets import ClassLabel, Dataset, DatasetDict

    rows = Dataset.from_dict({"text": ["a b", "c d", "e f"], "label": [0, 1, -1]})
    rows = rows.cast_column("label", ClassLabel(names=["neg", "pos"]))
    audit = work.audit_target(DatasetDict(train=rows.select([0, 1]), test=rows.select([2])))
    assert (audit.verdict, audit.figure("label_rows", "train", "pos"), audit.status("labels", "test")) == (
        "pass",
        1,
        "skipped",
    )
    assert audit.result.findings.empty


def test_frames_under_a_contract(work):
    contract = work.contract({"train.csv": texts("a")}, columns={"text": "text", "label": "y"}, labels=["p"])
    frame = pd.DataFrame({"text": ["a", "b"], "y": ["p", "q"]})
    assert work.audit_target(contract, "labels", source={"train": frame}).found("labels", "value") == ["q"]
    with pytest.raises(corpus_audit.AuditError, match="has the splits 'train'"):
        corpus_audit.audit(contract, source={"dev": frame})


def test_a_contract_in_a_dict_for_frames(work):
    frames = {"train": pd.DataFrame({"words": ["a b", "a b"]}, index=[10, 0])}
    result = work.audit_target({"name": "set", "columns": {"text": "words"}}, "unique_text", source=frames).result
    assert result.findings[["line", "partner_line"]].values.tolist() == [[0, 10]]


def test_bad_data_with_no_contract_is_a_verdict(work):
    result = corpus_audit.audit(work.write({"train.csv": b"text\n\xe3\xd1\xcd\xc8\xc7\n"}))
    assert (result.verdict, "not UTF-8" in result.problems[0]) == ("unreadable", True)


def test_a_reused_folder_keeps_no_changes_of_another_audit(work):
    work.write({"changes.json": "{}", "findings-leakage.csv": "old", "findings-reviewed.csv": "mine"}, "out")
    work.audit({"a.csv": [{"text": "x"}]}, "values").result.save("out")
    assert not (work.folder / "out" / "changes.json").exists()
    assert [path.name for path in (work.folder / "out").glob("findings-*")] == ["findings-reviewed.csv"]
