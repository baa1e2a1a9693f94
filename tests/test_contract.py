import json

import jsonschema
import pytest

from corpus_audit.contract.loading import load_contract
from corpus_audit.contract.locations import absolute
from corpus_audit.contract.names import legal_names
from corpus_audit.engine.validation import review
from corpus_audit.errors import ContractError

BASE = "name: n\nsource: data\nsplits: {train: a.csv}\ncolumns: {text: t, label: y}\n"


def load(work, text):
    return load_contract(work.write({"c.yaml": text}, ".") / "c.yaml", review)


def test_values_stay_as_typed(work):
    contract = load(work, BASE + "labels: [yes, no, 007, 1.10, null, 2024-1-5, True]\nspans:\n")
    assert contract.labels == ["yes", "no", "007", "1.10", "null", "2024-1-5", "True"]
    assert contract.source == str(work.folder / "data")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "lables: [a]", r"line 5: lables: unknown key 'lables'. Did you mean 'labels'\?"),
        (BASE.replace("a.csv", "{files: a.csv, shet: x}"), r"line 3: splits.train.shet: .*'sheet'"),
        (BASE.replace("a.csv", "{sheet: x}"), "either 'files' or 'lines'"),
        (BASE.replace("a.csv", "{files: a.csv, encoding: arabian}"), "not a known encoding"),
        (BASE.replace("text: t, ", ""), "columns.text: this key is needed"),
        (BASE.replace("a.csv", "*.csv"), "line 3: not valid YAML.*Quote"),
        (BASE + "name: m", "'name' on line 5 is given twice"),
        (BASE + "dialects: [EG]", "columns.dialect"),
        (BASE + "checks: {leakge: {severity: warn}}", r"Did you mean 'leakage'\?"),
        (BASE + "checks:\n  leakage:\n    max_share: 120", "line 7: checks.leakage.max_share"),
        (BASE + "checks: {labels: {per: [label]}}", "labels does not take this"),
        (BASE + "notes: &a [*a]", "refers to itself"),
        ("", "must hold the keys"),
    ],
)
def test_a_mistake_names_its_place_and_remedy(work, text, message):
    with pytest.raises(ContractError, match=message):
        load(work, text)


def test_legal_names_are_distinct():
    names = legal_names(["a-b", "c-d", "c_d", "تدريب", "اختبار", "class", "../x"])
    assert (names["a-b"], names["c_d"]) == ("a_b", "c_d")
    assert len(set(names.values())) == 7
    assert all(name.isascii() and name.replace("_", "").isalnum() for name in names.values())


def test_hub_addresses(work):
    assert absolute("https://huggingface.co/datasets/o/n/tree/v1", work.folder) == "hf://datasets/o/n@v1"
    assert absolute("https://huggingface.co/datasets/o/n?row=3", work.folder) == "hf://datasets/o/n"
    assert absolute("hf://datasets/o/n@refs/pr/1", work.folder) == "hf://datasets/o/n@refs/pr/1"
    with pytest.raises(ContractError, match="not that of a Hugging Face data set"):
        absolute("https://huggingface.co/o/a-model", work.folder)


def test_the_json_schema_takes_the_short_forms_and_refuses_a_typo(work):
    validator = jsonschema.Draft202012Validator(json.loads(work.run("schema").stdout))
    splits = {"a": "a.csv", "b": ["b.csv", {"files": ["c.csv"], "where": {"n": 1}}], "c": {"files": "d", "blind": True}}
    contract = {
        "name": "n",
        "source": ".",
        "splits": splits,
        "columns": {"text": "t"},
        "labels": [0, 1],
        "dialects": ["a"],
    }
    assert not list(validator.iter_errors(contract))
    assert not validator.is_valid(contract | {"colums": {}})
