import pandas as pd
import pytest
from support.deliveries import Audited, texts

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
        ["values", 3, "row"],
        ["leakage", 1, "row"],
    ]


def test_a_dataset_dict_keeps_its_class_names_and_its_selection(work):
    from datasets import ClassLabel, Dataset, DatasetDict

    rows = Dataset.from_dict({"text": ["a b", "c d", "e f"], "label": [0, 1, -1]})
    rows = rows.cast_column("label", ClassLabel(names=["neg", "pos"]))
    audit = Audited(corpus_audit.audit(DatasetDict(train=rows.select([0, 1]), test=rows.select([2]))))
    assert (audit.verdict, audit.figure("label_rows", "train", "pos"), audit.status("labels", "test")) == (
        "pass",
        1,
        "skipped",
    )
    assert audit.result.findings.empty


def test_frames_under_a_contract(work):
    contract = work.contract({"train.csv": texts("a")}, columns={"text": "text", "label": "y"}, labels=["p"])
    frame = pd.DataFrame({"text": ["a", "b"], "y": ["p", "q"]})
    assert Audited(corpus_audit.audit(contract, source={"train": frame})).found("labels", "value") == ["q"]
    with pytest.raises(corpus_audit.AuditError, match="has the splits 'train'"):
        corpus_audit.audit(contract, source={"dev": frame})
