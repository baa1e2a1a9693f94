import json

import pytest
from support.deliveries import Audited, texts, workbook

import corpus_audit
from corpus_audit import api
from corpus_audit.discovery.writing import contract_yaml
from corpus_audit.errors import UnreadableError


def sentences(tag, count=4):
    return [f"{tag} sentence number {n} here" for n in range(count)]


def rows(**columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def chat(question, answer):
    turns = [("system", "You are helpful."), ("user", question), ("assistant", answer)]
    return [{"role": role, "content": content} for role, content in turns]


def infer(work, files, **options):
    contract = api.resolve(work.write(files), work.store, **options)
    (work.folder / "written.yaml").write_text(contract_yaml(contract, work.folder))
    written = api.resolve(work.folder / "written.yaml", work.store)
    assert written.model_dump(exclude={"notes"}) == contract.model_dump(exclude={"notes"})
    return contract


SHAPES = {
    "nli": (
        lambda t: rows(idx=range(4), premise=["one shared premise"] * 4, hypothesis=sentences(t), label=[0, 1, 2, 0]),
        {"id": ["idx"], "text": ["premise", "hypothesis"], "label": ["label"]},
    ),
    "pairs": (
        lambda t: rows(sentence1=["the same start"] * 4, sentence2=sentences(t), score=[0.5, 1, 2, 3]),
        {"text": ["sentence1", "sentence2"]},
    ),
    "squad": (
        lambda t: rows(
            context=sentences(t),
            question=["Who is it?"] * 4,
            answers=[{"text": ["number"], "answer_start": [len(t) + 10]}] * 4,
        ),
        {"text": ["question", "context"], "over": ["context"], "spans": ["answers"]},
    ),
    "alpaca": (
        lambda t: rows(
            instruction=[f"Sum up {t}"] * 2 + sentences(t, 2), input=["a b", "c d", "", ""], output=sentences("out")
        ),
        {"text": ["instruction", "input"], "reference": ["output"]},
    ),
    "dolly": (
        lambda t: rows(
            instruction=sentences(t), context=["a b", "", "", ""], response=sentences("out"), category="aabb"
        ),
        {"text": ["instruction", "context"], "reference": ["response"], "label": ["category"]},
    ),
    "translation": (
        lambda t: [{"translation": {"en": en, "ar": f"جملة {en}"}} for en in sentences(t)],
        {"text": ["translation.en"], "reference": ["translation.ar"]},
    ),
    "chat": (
        lambda t: [{"messages": chat(question, "Yes.")} for question in sentences(t)],
        {"text": ["messages"], "reference": ["messages"]},
    ),
    "tokens": (
        lambda t: rows(id="0123", tokens=[s.split() for s in sentences(t)], ner_tags=[[0, 1, 0, 0, 2]] * 4),
        {"id": ["id"], "text": ["tokens"], "label": ["ner_tags"]},
    ),
    "multilabel": (
        lambda t: rows(text=sentences(t), labels=[["a"], ["a", "b"], [], ["b"]]),
        {"text": ["text"], "label": ["labels"]},
    ),
    "category called source": (
        lambda t: rows(source=["web"] * 4, Body_Of_Post=sentences(t), user_id="1122", target=[0, 1, 0, 1]),
        {"text": ["Body_Of_Post"], "label": ["target"]},
    ),
    "renderings": (
        lambda t: rows(ID="1212", Sentence=sentences(t), Sentiment="pnpn", dialect=["EG", "EG", "SA", "SA"]),
        {"id": ["ID", "dialect"], "text": ["Sentence"], "label": ["Sentiment"], "dialect": ["dialect"]},
    ),
    "one source for each dialect": (
        lambda t: rows(source=sentences(t, 2) * 2, target=sentences("ar"), dialect=["EG", "EG", "SA", "SA"]),
        {"text": ["source"], "reference": ["target"], "dialect": ["dialect"]},
    ),
    "error spans": (
        lambda t: rows(
            id="1111",
            direction=["ENG_EGY"] * 4,
            source=sentences(t),
            model_prediction=["أريد أوضة"] * 4,
            errors=[[{"text": "أريد", "start": 0, "end": 4, "category": "c"}], [], [], []],
        ),
        {
            "text": ["source"],
            "output": ["model_prediction"],
            "dialect": ["direction"],
            "over": ["model_prediction"],
            "spans": ["errors"],
        },
    ),
    "doccano": (
        lambda t: rows(id=range(4), text=sentences(t), label=[[[0, 3, "X"]], [], [], []], Comments=[[]] * 4),
        {"id": ["id"], "text": ["text"], "over": ["text"], "spans": ["label"]},
    ),
    "conversations": (
        lambda t: [
            {
                "conv_id": t,
                "english": [{"text": s} for s in sentences(t)],
                "arabic": [{"text": s} for s in sentences("ar")],
            }
        ],
        {"text": ["english.text"], "reference": ["arabic.text"], "group": ["conv_id"]},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_sound_data_of_each_shape_passes(work, shape):
    make, roles = SHAPES[shape]
    contract = infer(work, {"train.jsonl": make("first"), "test.jsonl": make("second")})
    assert contract.roles() == roles
    assert (contract.labels, contract.dialects) == ([], {})
    assert Audited(api.run(contract, work.store)).flagged() == {}


def test_a_chat_leaks_by_its_user_turns(work):
    files = {
        "train.parquet": [{"messages": chat("a b", "x")}],
        "test.parquet": [{"messages": chat("a b", "y")}, {"messages": chat("c", "")}],
    }
    audit = Audited(corpus_audit.audit(work.write(files)))
    assert (audit.found("leakage", "text"), audit.found("values", "line")) == (["a b"], [2])


def test_label_studio_and_squad_exports(work):
    span = {"type": "labels", "value": {"start": 0, "end": 4, "text": "one", "labels": ["X"]}}
    choice = {"type": "choices", "from_name": "sentiment", "value": {"choices": ["pos"]}}
    tasks = [
        {
            "id": n,
            "data": {"text": f"one {n}"},
            "annotations": [{"completed_by": r, "result": [choice, span][: n + 1]} for r in (1, 2)],
        }
        for n in (0, 1)
    ]
    audit = Audited(corpus_audit.audit(work.write({"export.json": tasks}, "studio")))
    assert audit.flagged() == {("span_offsets", "train"): "fail"}
    assert (audit.figure("label_rows", "train", "pos"), audit.figure("offset_mismatches", "train", "whitespace")) == (
        4,
        2,
    )
    questions = [
        {"id": f"q{n}", "question": f"what is {n}", "answers": [{"text": "cat", "answer_start": 2 + n}]} for n in (0, 1)
    ]
    squad = json.dumps({"version": 1, "data": [{"title": "t", "paragraphs": [{"context": "a cat", "qas": questions}]}]})
    audit = Audited(corpus_audit.audit(work.write({"dev-v1.json": squad}, "squad")))
    assert audit.found("span_offsets", "id", "unit", "line", "suggestion") == [("q1", "question", 2, "2:5")]


ROWS = texts(*sentences("a"), label="xyxy")


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (
            "SwapTaskTest.csv SwapTaskVal.csv SwapTask_training.csv",
            {"train": ["SwapTask_training.csv"], "val": ["SwapTaskVal.csv"], "test": ["SwapTaskTest.csv"]},
        ),
        ("testing/a.csv validation/a.csv contest.csv", {"validation": ["validation/a.csv"], "test": ["testing/a.csv"]}),
        ("train.csv train.jsonl dev.tsv", {"train": ["train.jsonl"], "dev": ["dev.tsv"]}),
        (
            "data/train-00000-of-00001.parquet data/test_ood-00000-of-00001.parquet",
            {"train": ["data/train-*.parquet"], "test_ood": ["data/test_ood-*.parquet"]},
        ),
        ("egypt.csv gulf.csv", {"train": ["egypt.csv", "gulf.csv"]}),
    ],
)
def test_splits_from_names(work, names, splits):
    contract = infer(work, dict.fromkeys(names.split(), ROWS))
    assert [(name, parts[0].files) for name, parts in contract.splits.items()] == list(splits.items())
    left_out = {"contest.csv", "train.csv"} & set(names.split())
    assert all(any(name in note for note in contract.notes) for name in left_out)


def test_splits_from_a_column_sheets_or_fields(work):
    table = [["text"], *([text] for text in sentences("a"))]
    deliveries = {
        "all.csv": texts(*sentences("a"), split=["Test", "training", "train", "dev"]),
        "all.xlsx": workbook({"Read me": [["Batch 3"]], "Test": table[:2], "Dev": table[:2], "Train": table[:3]}),
        "all.json": json.dumps({"test": ROWS[:1], "dev": ROWS[:1], "train": ROWS[:2]}),
    }
    for name, content in deliveries.items():
        report = corpus_audit.audit(work.write({name: content}) / name, only="readable").report
        assert [(split.name, split.rows) for split in report.splits] == [("train", 2), ("dev", 1), ("test", 1)]


def test_line_files_and_a_table_with_no_header(work):
    lines = "\n".join(sentences("a"))
    contract = infer(work, {"train.ar": lines, "train.en": lines, "test.en": lines, "README.txt": "notes"})
    assert contract.splits["train"][0].lines == {"text": "train.en", "reference": "train.ar"}
    assert contract.splits["test"][0].blind
    bare = work.write({"a.tsv": "".join(f"pos\t{text}\n" for text in sentences("a"))}, "bare")
    assert corpus_audit.audit(bare).report.splits[0].rows == 4


def test_roles_come_from_the_first_split(work):
    files = {"train.csv": texts(*sentences("a"), label="xyxy", dialect="EEGG"), "test.csv": texts(*sentences("b"))}
    audit = Audited(corpus_audit.audit(work.write(files)))
    assert [key for key, status in audit.flagged().items() if status != "warn"] == [("dialect_tags", "test")]


def test_a_repeated_id_is_still_a_finding(work):
    audit = Audited(corpus_audit.audit(work.write({"a.csv": texts(*sentences("a"), id="1233")})))
    assert audit.found("unique_ids", "line") == [5]


def test_a_choice_is_named_and_can_be_changed(work):
    files = {"a.csv": texts(*sentences("a"), sentiment="xyxy", category="aabb")}
    assert "not 'category'. To change that, add --column label=NAME." in infer(work, files).notes[0]
    assert infer(work, files, columns={"label": "category"}).columns.label == "category"
    assert infer(work, files, columns={"label": None}).columns.label is None


def test_two_folders_called_data_have_their_own_names(work):
    one, two = (api.resolve(work.write({"a.csv": ROWS}, f"{top}/data"), work.store) for top in "ab")
    assert one.name != two.name


def test_nothing_to_read(work):
    with pytest.raises(UnreadableError, match=r"'loader\.py'.*never run"):
        infer(work, {"loader.py": "import datasets"})
