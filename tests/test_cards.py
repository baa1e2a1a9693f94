"""Cards and saved data sets are read as the `datasets` library reads them."""

import json

import datasets
import pytest
from support.deliveries import texts

from corpus_audit.contract.locations import viewer_config
from corpus_audit.sources.card import config_files, read_card, reading_options
from corpus_audit.sources.folder import Folder


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def card(config=None, features=None):
    front = {"configs": [{"config_name": "default"} | config]}
    if features:
        front["dataset_info"] = {"features": [{"name": "text", "dtype": "string"}, features]}
    return f"---\n{json.dumps(front)}\n---\n"


def classes(*names):
    return {"class_label": {"names": dict(enumerate(names))}}


def named(dataset):
    """The rows, with names in place of class ids."""
    rows = dataset.to_list()
    for column, feature in dataset.features.items():
        if isinstance(inner := getattr(feature, "feature", feature), datasets.ClassLabel):
            for row in rows:
                names = inner.int2str(row[column])
                row[column] = json.dumps(names, separators=(",", ":")) if isinstance(names, list) else names
    return rows


@pytest.mark.parametrize(
    ("name", "content", "config", "feature"),
    [
        ("a.txt", 'text\ncold\ttea, "so"\n\nwarm bread\n', {}, None),
        ("a.csv", "cold tea,neg\nwarm bread,pos\n", {"column_names": ["text", "label"]}, None),
        ("a.csv", "text|label\nشاي, بارد|neg\n".encode("cp1256"), {"encoding": "cp1256", "sep": "|"}, None),
        ("a.json", '{"rows": [{"text": "a"}], "more": [{"text": "b"}]}', {"field": "rows"}, None),
        ("data/a.csv", texts("a"), {"data_dir": "./data", "data_files": "**/*.csv"}, None),
        ("a.jsonl", texts("a", "b", label=[1, 0]), {}, {"dtype": classes("neg", "pos")}),
        ("a.jsonl", texts("a", "b", label=["0", "1"]), {}, {"dtype": classes("-1", "0", "1")}),
        ("a.jsonl", texts("a", "b", label=[0, 1]), {}, {"dtype": classes("-1", "0", "1")}),
        ("a.parquet", texts("a", "b", label=[1, 2]), {}, {"dtype": classes("1", "2", "3")}),
        ("a.csv", texts("a", "b", label=[1, 2]), {}, {"dtype": classes("1", "2", "3")}),
        ("a.jsonl", texts("a", label=[[1, 0]]), {}, {"sequence": classes("O", "B-LOC")}),
        ("a.jsonl", texts("a", label=[[1, 0]]), {}, {"list": classes("O", "B-LOC")}),
    ],
    ids=range(12),
)
def test_a_card_gives_the_rows_that_load_dataset_gives(work, name, content, config, feature):
    front = card({"data_files": [{"split": "train", "path": name}]} | config, feature and {"name": "label"} | feature)
    folder = work.write({name: content, "README.md": front})
    declared = read_card(folder / "README.md").config(None)
    assert config_files(declared, Folder(folder).names) == {"train": [name]}
    loaded = datasets.load_dataset(str(folder), cache_dir=str(work.folder / "cache"))["train"]
    assert work.read(name, content, **reading_options(declared, name))[0] == named(loaded)


def test_malformed_split_sizes_leave_the_rest_of_a_card_in_force(work):
    front = "---\nconfigs: [{config_name: default, data_files: a.csv}]\ndataset_info: {splits: [train]}\n---\n"
    declared = read_card(work.write({"README.md": front}) / "README.md")
    assert (declared.problem, declared.config(None).patterns) == (None, {"train": ["a.csv"]})


def test_a_csv_file_whose_cells_fit_only_the_class_names_keeps_them(work):
    work.write({"README.md": card({}, {"name": "label", "dtype": classes("1", "2", "3")})})
    assert work.read("a.csv", "text,label\na,1\nb,3\n")[0] == texts("a", "b", label=["1", "3"])


def test_class_names_that_datasets_saves_in_its_files(work):
    label = datasets.ClassLabel(names=["1", "2", "3"])
    features = datasets.Features({"text": datasets.Value("string"), "label": label, "tags": datasets.List(label)})
    dataset = datasets.Dataset.from_list(texts("a", label=[1], tags=[[2, 1]]), features)
    dataset.to_parquet(work.folder / "a.parquet")
    assert work.read("a.parquet", (work.folder / "a.parquet").read_bytes())[0] == named(dataset)


@pytest.mark.parametrize(
    ("front", "problem"),
    [
        ("configs: [{data_files: a.csv}]", "config_name"),
        ("configs: [{config_name: a, encoding: klingon}]", "not a known encoding"),
        ("configs: [{config_name: default}, {config_name: b, default: true}]", "several default"),
        ("dataset_info: {features: [{name: y, dtype: {class_label: {names: {0: a, 2: b}}}}]}", "no gap"),
    ],
)
def test_a_card_that_cannot_be_followed_says_why(work, front, problem):
    assert problem in read_card(work.write({"README.md": f"---\n{front}\n---\n"}) / "README.md").problem


@pytest.mark.parametrize(
    ("page", "config"), [("/viewer/egy%20v2/train?row=3", "egy v2"), ("/viewer/", None), ("", None)]
)
def test_the_address_of_the_viewer_names_its_config(page, config):
    assert viewer_config(f"https://huggingface.co/datasets/owner/reviews{page}") == config
