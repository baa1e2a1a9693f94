"""Which files make up a data set and its splits, with no contract."""

import json
import random

import pytest
from support.deliveries import texts, workbook
from support.inference import arabic, files_by_split, infer, labelled, lines, rows, sentences

from corpus_audit import api
from corpus_audit.errors import UnreadableError

CONLL = "Salma B-PER\nleft O\nTunis B-LOC\n\nIt O\nrained O\n\n"


def distinct(names):
    return {name: labelled(f"file {number}") for number, name in enumerate(names.split())}


def row_counts(work, folder):
    return {split.name: split.rows for split in work.audit_target(folder, "readable").result.report.splits}


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (
            "SwapTaskTest.csv SwapTaskVal.csv SwapTask_training.csv",
            {"train": ["SwapTask_training.csv"], "val": ["SwapTaskVal.csv"], "test": ["SwapTaskTest.csv"]},
        ),
        ("a_test.csv a_trial.csv", {"trial": ["a_trial.csv"], "test": ["a_test.csv"]}),
        ("readme_train.csv readme_test.csv", {"train": ["readme_train.csv"], "test": ["readme_test.csv"]}),
        ("train.csv eval.csv", {"train": ["train.csv"], "test": ["eval.csv"]}),
        ("data.csv test.csv", {"train": ["data.csv"], "test": ["test.csv"]}),
        ("train/a.csv test/not_in_train.csv", {"train": ["train/a.csv"], "test": ["test/not_in_train.csv"]}),
        ("eval/dev.csv eval/test.csv", {"dev": ["eval/dev.csv"], "test": ["eval/test.csv"]}),
        (
            "eval/quiz/dev.csv eval/quiz/test.csv eval_notes/a.csv",
            {"dev": ["eval/quiz/dev.csv"], "test": ["eval/quiz/test.csv"]},
        ),
        ("data/items.csv supplemental/crowd_validation/round.csv", {"train": ["data/items.csv"]}),
        (
            "train-taskA.csv train-taskB.csv test-taskA.csv test-taskB.csv",
            {"train": ["train-taskA.csv"], "test": ["test-taskA.csv"]},
        ),
        ("trn.csv devel.csv tst.csv", {"train": ["trn.csv"], "devel": ["devel.csv"], "test": ["tst.csv"]}),
        ("tst_train.csv tst_dev.csv", {"train": ["tst_train.csv"], "dev": ["tst_dev.csv"]}),
        ("tune.csv test.csv", {"tune": ["tune.csv"], "test": ["test.csv"]}),
        ("fine_tune.csv test.csv", {"train": ["fine_tune.csv"], "test": ["test.csv"]}),
        ("train.csv train.jsonl dev.tsv", {"train": ["train.jsonl"], "dev": ["dev.tsv"]}),
        (
            "data/train-00000-of-00001.parquet data/test_ood-00000-of-00001.parquet",
            {"train": ["data/train-*.parquet"], "test_ood": ["data/test_ood-*.parquet"]},
        ),
        ("batch1.csv batch2.csv batch3.csv", {"train": ["batch*.csv"]}),
        ("egypt.csv gulf.csv", {"train": ["{dialect}.csv"]}),
        ("fold0.json fold1.json", {"train": ["fold{fold}.json"]}),
        ("de/test.de.csv fr/test.fr.csv", {"test": ["{language}/test.{language}.csv"]}),
        ("data/de/test.csv data/fr/test.csv data/ewe/test.csv", {"test": ["data/{language}/test.csv"]}),
        ("law_test.csv statistics_test.csv", {"test": ["{subset}_test.csv"]}),
        (
            "EG/train-00000-of-00001.parquet EG/test-00000-of-00001.parquet LY/test-00000-of-00001.parquet",
            {"train": ["EG/train-*.parquet"], "test": ["{dialect}/test-*.parquet"]},
        ),
        (
            "default/train/0000.parquet default/test/0000.parquet egy/train/0000.parquet",
            {"train": ["default/train/0000.parquet"], "test": ["default/test/0000.parquet"]},
        ),
    ],
)
def test_splits_and_columns_from_names(work, names, splits):
    assert list(files_by_split(infer(work, distinct(names))).items()) == list(splits.items())


def test_splits_are_those_that_the_datasets_library_loads(work):
    import datasets

    choose = random.Random(14)
    words = {"train": ["train", "training"], "validation": ["dev", "val", "valid"], "test": ["test", "eval", "testing"]}
    layouts = ["{}.csv", "data/my_{}_{n}.csv", "{}/part{n}.csv", "{}/from_train_{n}.csv", "corpus/{}-set/{n}.csv"]
    for number, layout in enumerate(layouts):
        names = [layout.format(word, n=n) for each in words.values() for word in [choose.choice(each)] for n in (1, 2)]
        folder = work.write({name: labelled(name, 2 * choose.randint(1, 9)) for name in names}, f"repo{number}")
        loaded = datasets.load_dataset(str(folder), cache_dir=str(work.folder / "cache"))
        assert list(row_counts(work, folder).values()) == [len(loaded[split]) for split in words], layout


def test_a_folder_saved_by_the_datasets_library(work):
    import datasets

    splits = {"train": labelled("a", 6), "test": labelled("b")}
    datasets.DatasetDict({name: datasets.Dataset.from_list(each) for name, each in splits.items()}).save_to_disk(
        work.folder / "saved"
    )
    datasets.load_from_disk(work.folder / "saved").map(lambda row: row | {"more": 1})
    assert list((work.folder / "saved").glob("*/cache-*"))
    assert row_counts(work, work.folder / "saved") == {"train": 6, "test": 4}


def test_a_card_says_how_its_files_are_read(work):
    card = "---\nconfigs:\n- config_name: default\n  column_names: [text, label]\n  encoding: cp1256\n---\n"
    contract = infer(work, {"README.md": card, "train.csv": lines(f"{s},1" for s in arabic("أ")).encode("cp1256")})
    assert (contract.splits["train"][0].header, contract.splits["train"][0].encoding) == (["text", "label"], "cp1256")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test_blind.csv", texts(*sentences("b"))),
        ("test_socratic.csv", labelled("b")),
        ("test_small.csv", labelled("b", 2)),
        ("all.csv", labelled("a") + labelled("b")),
        ("test_rejects.csv", labelled("c")),
        ("predictions/test.csv", labelled("b")),
        ("classes.csv", rows(label=["pos", "neg"], number=[0, 1])),
        ("train.pl", "#!/usr/bin/perl\nprint 'some words here';\n"),
        ("eval.log", "Running the tests now\n"),
    ],
)
def test_what_is_not_the_data_is_left_out_and_named(work, name, content):
    contract = infer(work, {"train.csv": labelled("a"), "test.csv": labelled("b"), name: content})
    assert files_by_split(contract) == {"train": ["train.csv"], "test": ["test.csv"]}
    assert any(f"Left out {name}" in note for note in contract.notes)


@pytest.mark.parametrize(("other", "kept"), [("test_public", []), ("test_gold", []), ("test_2", ["test.csv"])])
def test_a_test_file_without_answers_is_left_out_only_if_the_others_name_explains_it(work, other, kept):
    files = {"train.csv": labelled("a"), "test.csv": texts(*sentences("b")), f"{other}.csv": labelled("c")}
    assert files_by_split(infer(work, files))["test"] == [*kept, f"{other}.csv"]


def test_one_language_pair_is_audited_where_each_has_its_own_fields(work):
    def pairs(tag, *codes):
        return [{"translation": {code: f"{text} in {code}" for code in codes}} for text in sentences(tag)]

    folders = {"en-ha": ("en", "ha"), "en-sw": ("en", "sw"), "fr-wo": ("fr", "wo")}
    files = {
        f"{folder}/{split}.jsonl": pairs(f"{folder} {split}", *codes)
        for folder, codes in folders.items()
        for split in ("train", "test")
    }
    contract = infer(work, files)
    assert files_by_split(contract) == {"train": ["en-ha/train.jsonl"], "test": ["en-ha/test.jsonl"]}
    assert any("'en-sw', 'fr-wo'" in note for note in contract.notes)


def test_versions_in_folders_and_an_excerpt_are_left_out(work):
    files = {
        f"{version}/{split}.csv": labelled(version + split) for version in ("v1", "v2") for split in ("dev", "test")
    }
    assert [len(names) for names in files_by_split(infer(work, files)).values()] == [1, 1]
    files = {"corpus.csv": labelled("a", 20), "test_sample.csv": labelled("a")}
    assert files_by_split(infer(work, files, "other")) == {"train": ["corpus.csv"]}


def test_subtasks_are_not_put_together(work):
    names = "SubtaskA/train.csv SubtaskA/test.csv SubtaskB/train.csv SubtaskB/test.csv"
    assert [len(files) for files in files_by_split(infer(work, distinct(names))).values()] == [1, 1]


def test_the_data_set_that_the_source_is_named_for_is_chosen(work):
    files = {"own/cedar.csv": labelled("a"), "compared/other.csv": rows(tweet=sentences("b", 20), stance="xy" * 10)}
    assert files_by_split(infer(work, files, "Cedar-Dataset")) == {"train": ["own/cedar.csv"]}


def test_one_fold_of_a_cross_validation_is_audited(work):
    one, other = labelled("a"), labelled("b")
    files = {"train_1.csv": one, "test_1.csv": other, "train_2.csv": other, "test_2.csv": one}
    assert files_by_split(infer(work, files)) == {"train": ["train_1.csv"], "test": ["test_1.csv"]}


def test_another_data_set_is_named_and_can_be_chosen(work):
    files = {f"{task}/{split}.csv": labelled(split, 8) for task in ["irony"] for split in ("train", "test")}
    files |= {f"pairs/{split}.csv": rows(s1=["a b c"], s2=["d e f"], stance=["x"]) for split in ("train", "test")}
    assert "Audited the one with irony/train.csv, and not 'pairs'" in infer(work, files).notes[0]
    assert infer(work, files, config="pairs").columns.text == ["s1", "s2"]


def test_a_file_for_each_rater(work):
    second = [row | {"label": "pos"} for row in labelled("a")]
    contract = infer(work, {"amal.jsonl": labelled("a"), "omar.jsonl": second})
    assert (files_by_split(contract), contract.columns.rater) == ({"train": ["{rater}.jsonl"]}, "rater")


def test_a_dialect_that_calls_its_reference_otherwise(work):
    files = {
        "egy_train.csv": rows(source=arabic("أ"), target=arabic("ب", 4)),
        "lev_train.csv": rows(source=arabic("ج", 2), target_verified=arabic("د", 2)),
    }
    assert [part.rename for part in infer(work, files).splits["train"]] == [{}, {"target_verified": "target"}]


def test_answers_in_a_file_of_their_own_are_joined(work):
    files = {
        "train.jsonl": texts(*sentences("a")),
        "train-labels.lst": "0\n1\n0\n1\n",
        "test.jsonl": rows(id="abcd", text=sentences("b")),
        "test_labels.csv": rows(id="dcba", label=[1, 1, 1, 0]),
    }
    files |= {"dev_data.csv": rows(id=range(4), text=sentences("c")), "dev_gold_answers.csv": "3,1\n2,0\n1,0\n0,0\n"}
    audit = work.audit_target(work.write(files), "values,labels")
    assert audit.figure("label_rows", "dev", "0") == 3
    assert (audit.figure("label_rows", "train", "1"), audit.figure("label_rows", "test", "1")) == (2, 3)


def test_splits_from_a_column_sheets_or_fields(work):
    table = [["text"], *([text] for text in sentences("a"))]
    some = labelled("a")
    deliveries = {
        "all.csv": texts(*sentences("a"), split=["Test", "training", "train", "dev"]),
        "all.xlsx": workbook({"Read me": [["Batch 3"]], "Test": table[:2], "Dev": table[:2], "Train": table[:3]}),
        "all.json": json.dumps({"test": some[:1], "dev": some[:1], "train": some[:2]}),
    }
    for name, content in deliveries.items():
        counts = row_counts(work, work.write({name: content}) / name)
        assert list(counts.items()) == [("train", 2), ("dev", 1), ("test", 1)]


@pytest.mark.parametrize(
    "columns",
    [
        {"text": "train.en", "reference": "train.ar"},
        {"text": "train.fr", "reference": "train.wol"},
        {"text": "train.ar-en.ar", "reference": "train.ar-en.en"},
        {"text": "newstest2019-src.eng.txt", "reference": "newstest2019-ref.arb.txt"},
        {"text": "dev.src", "reference": "dev.ref0", "reference_2": "dev.ref1"},
        {"text": "train_text.txt", "label": "train_labels.txt"},
        {"text": "train/seq.in", "reference": "train/seq.out", "label": "train/label"},
    ],
)
def test_line_files_that_are_sides_of_one_text(work, columns):
    contract = infer(work, {name: lines(sentences(name)) for name in columns.values()} | {"README.txt": "notes"})
    assert [part.lines for part in contract.parts()] == [columns]


def test_sides_of_unequal_length_are_not_audited_apart(work):
    folder = work.write({"train.en": lines(sentences("a")), "train.ar": lines(arabic("أ", 3))})
    assert work.audit_target(folder, "readable").verdict == "unreadable"


@pytest.mark.parametrize(
    ("name", "content", "count", "roles"),
    [
        ("a.tsv", lines(f"pos\t{text}" for text in sentences("a")), 4, {"text": ["column_2"]}),
        ("corpus", "Tweet\tClass\n" + lines(f"{text}\tx" for text in sentences("a")), 4, {"label": ["Class"]}),
        ("a.txt", lines(f"{n % 2};{s}" for n, s in enumerate(sentences("a", 12))), 12, {"label": ["column_1"]}),
        ("a.txt", lines(f"{text}, and more" for text in sentences("a")), 4, {"text": ["text"]}),
        ("a.csv", lines(f"{s},w,x,y,B" for s in sentences("a")), 4, {"choices": ["column_2", "column_3", "column_4"]}),
        ("train.txt", CONLL, 2, {"tokens": ["tokens"], "tags": ["tags"]}),
        ("a.csv", "Sentence #,Word,Tag\n1,Salma,B-PER\n,left,O\n2,It,O\n,rained,O\n", 2, {"tags": ["Tag"]}),
    ],
)
def test_a_layout_that_the_name_does_not_tell(work, name, content, count, roles):
    assert roles.items() <= infer(work, {name: content}).roles().items()
    assert row_counts(work, work.folder / "data") == {"train": count}


def test_a_batch_that_cannot_be_read_is_not_left_out(work):
    with pytest.raises(UnreadableError, match=r"gulf\.csv.*not UTF-8"):
        infer(work, {"egypt.csv": labelled("a"), "gulf.csv": lines(["text", *arabic("أ")]).encode("cp1256")})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"test.txt": lines(f"{text}\nA. one\nB. two\n" for text in sentences("a", 8))}, "Empty lines divide test.txt"),
        ({"train.txt": lines(f"{text}####0" for text in sentences("a"))}, "fields that '####' sets off"),
        ({"keywords.txt": lines(sentences("a")), "run.py": "pass"}, "No file looks like a data set"),
        ({"notes.txt": "Some words here", "corpus.zip": bytes(500)}, "may be in corpus.zip"),
        (
            {
                "train.csv": rows(id=range(4), hate="0101"),
                "terms.csv": rows(term=["cat", "dog", "hen", "fox"], pmi_score=[0.1, 0.2, 0.3, 0.4]),
            },
            "looks like text.*'id', 'hate'",
        ),
        ({"train.txt": lines(range(20)), "test.txt": lines(range(20, 40))}, "No column looks like text"),
    ],
)
def test_a_layout_that_would_be_a_guess_is_refused(work, files, message):
    with pytest.raises(UnreadableError, match=message):
        infer(work, files)


def test_a_header_with_a_name_that_is_also_a_class(work):
    table = rows(comments=sentences("a long comment and", 20), hate=["hate", "none"] * 10)
    assert infer(work, {"train.tsv": table}).roles() == {"text": ["comments"], "label": ["hate"]}


def test_of_many_languages_the_arabic_one_is_the_reference(work):
    names = ["test-src.eng.txt", "test-ref.afr.txt", "test-ref.arb.txt", "test-ref.aze-Latn.txt"]
    contract = infer(work, {name: lines(sentences(name)) for name in names})
    assert files_by_split(contract) == {"test": ["test-src.eng.txt", "test-ref.arb.txt"]}
    assert "test-ref.afr.txt, test-ref.aze-Latn.txt" in contract.notes[0]


def test_countries_of_parallel_conversations_with_a_blind_test_split(work):
    def conversation(name, country, translated=True):
        def turns(texts):
            return [{"speaker": "AB"[n % 2], "text": text, "turn_order": n} for n, text in enumerate(texts)]

        row = {"conv_id": name, "country": country, "dialect": country, "english_conversation": turns(sentences(name))}
        return [row | {"dialectal_conversation": turns(arabic(name + country))} if translated else row]

    files = {f"{country}/train-00000-of-00001.parquet": conversation("a", country) for country in ("EG", "MA")}
    files |= {f"{country}/test-00000-of-00001.parquet": conversation("b", country, False) for country in ("EG", "LY")}
    audit = work.audit_target(work.write(files), "values,unique_text,leakage")
    assert (audit.figure("rows", "train"), audit.figure("rows", "test"), audit.flagged()) == (8, 8, {})


def test_two_folders_called_data_have_their_own_names(work):
    one, two = (api.resolve(work.write({"a.csv": labelled("a")}, f"{top}/data"), work.store) for top in "ab")
    assert one.name != two.name


def test_nothing_to_read(work):
    with pytest.raises(UnreadableError, match=r"'loader\.py'.*never run"):
        infer(work, {"loader.py": "import datasets"})
