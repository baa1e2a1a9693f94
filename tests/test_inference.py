"""Which column plays which role, with no contract."""

import json
import random

import pytest
from support.deliveries import texts
from support.inference import arabic, chat, infer, labelled, rows, sentences, settings_of

from corpus_audit import api
from corpus_audit.errors import AuditError, ContractError, UnreadableError

ROW_CHECKS = "readable,values,unique_text,leakage"
OPTIONS = {letter: [f"option {letter}{n}" for n in range(4)] for letter in "ABCD"}
OPTION_LISTS = [list(options) for options in zip(*OPTIONS.values(), strict=True)]

KINDS = {
    "nli": (
        lambda t: rows(idx=range(4), premise=["one shared premise"] * 4, hypothesis=sentences(t), label=[0, 1, 2, 0]),
        {"id": "idx", "text": "premise hypothesis", "label": "label"},
    ),
    "pairs with scores": (
        lambda t: rows(sentence1=["the same start"] * 4, sentence2=sentences(t), score=[0.5, 1, 2, 3]),
        {"text": "sentence1 sentence2", "score": "score"},
    ),
    "a label with fractions": (
        lambda t: rows(s1=sentences(t), s2=sentences("other"), label=[0.2, 1.4, 3.8, 5.0]),
        {"text": "s1 s2", "score": "label"},
    ),
    "extractive QA": (
        lambda t: rows(
            context=sentences(t),
            question=["Who is it?"] * 4,
            answers=[{"text": ["number"], "answer_start": [len(t) + 10]}] * 4,
        ),
        {"text": "question context", "over": "context", "spans": "answers"},
    ),
    "instructions": (
        lambda t: rows(
            instruction=[f"Sum up {t}"] * 2 + sentences(t, 2), input=["a b", "c d", "", ""], output=sentences("out")
        ),
        {"text": "instruction input", "reference": "output"},
    ),
    "instructions with a category": (
        lambda t: rows(
            instruction=sentences(t), context=["a b", "", "", ""], response=sentences("out"), category="aabb"
        ),
        {"text": "instruction context", "reference": "response", "label": "category"},
    ),
    "translation": (
        lambda t: [{"translation": {"en": en, "ar": f"جملة {en}"}} for en in sentences(t)],
        {"text": "translation.en", "reference": "translation.ar"},
    ),
    "a dialect is the reference": (
        lambda t: rows(egyptian=arabic("مصرية"), msa=arabic(t)),
        {"text": "msa", "reference": "egyptian"},
    ),
    "a column called dialect that holds sentences": (
        lambda t: rows(MSA=arabic(t), dialect=arabic("عامية")),
        {"text": "MSA", "reference": "dialect"},
    ),
    "several references as columns": (
        lambda t: rows(source=sentences(t), ref1=sentences("a"), ref2=sentences("b")),
        {"text": "source", "reference": "ref1 ref2"},
    ),
    "several references as rows": (
        lambda t: rows(mr=sentences(t, 2) * 2, ref=sentences("a")),
        {"text": "mr", "reference": "ref"},
    ),
    "chat": (
        lambda t: [{"messages": chat(question, "Yes.")} for question in sentences(t)],
        {"text": "messages", "reference": "messages"},
    ),
    "preference": (
        lambda t: rows(prompt=sentences(t), chosen=sentences("good"), rejected=sentences("bad")),
        {"text": "prompt", "chosen": "chosen", "rejected": "rejected"},
    ),
    "preference with the prompt in both answers": (
        lambda t: [{"chosen": chat(q, "Yes."), "rejected": chat(q, "No.")} for q in sentences(t)],
        {"text": "chosen", "chosen": "chosen", "rejected": "rejected"},
    ),
    "choices in columns": (
        lambda t: rows(question=[f"Which {t} is right?"] * 4, **OPTIONS, answer="ABCD"),
        {"text": "question", "choices": "A B C D", "label": "answer"},
    ),
    "choices in a list": (
        lambda t: rows(ctx=sentences(t), endings=OPTION_LISTS, label=[0, 1, 2, 3]),
        {"text": "ctx", "choices": "endings", "label": "label"},
    ),
    "choices in an object": (
        lambda t: rows(
            question=sentences(t),
            choices=[{"text": options, "label": list("ABCD")} for options in OPTION_LISTS],
            answerKey="ABCD",
        ),
        {"text": "question", "choices": "choices.text", "label": "answerKey"},
    ),
    "tagging": (
        lambda t: rows(
            id="0123", tokens=[s.split() for s in sentences(t)], pos=[[3] * 5] * 4, ner_tags=[[0, 1, 0, 0, 2]] * 4
        ),
        {"id": "id", "text": "tokens", "tokens": "tokens", "tags": "ner_tags"},
    ),
    "tags as a text, with an intent": (
        lambda t: rows(text=sentences(t), slots=["B-x O O O O"] * 4, intent="abab"),
        {"text": "text", "tokens": "text", "tags": "slots", "label": "intent"},
    ),
    "votes in columns": (
        lambda t: labelled(t, annotator1=["pos", "neg"] * 2, annotator2=["pos"] * 4),
        {"text": "text", "label": "label", "votes": "annotator1 annotator2"},
    ),
    "votes in a list": (
        lambda t: rows(text=sentences(t), annotations=[["a", "a", "b"]] * 4),
        {"text": "text", "votes": "annotations"},
    ),
    "a row for each rater": (
        lambda t: rows(id="1212", text=sentences(t, 2) * 2, worker="aabb", label="xyxx"),
        {"id": "id", "text": "text", "label": "label", "rater": "worker"},
    ),
    "several labels, or none": (
        lambda t: rows(text=sentences(t), labels=[["a"], ["a", "b"], None, []]),
        {"text": "text", "label": "labels"},
    ),
    "a stance for each target": (
        lambda t: rows(tweet=sentences(t, 2) * 2, target=["tax", "tax", "war", "war"], stance="xyyx"),
        {"text": "tweet", "label": "stance"},
    ),
    "a category called source": (
        lambda t: rows(source=["web"] * 4, Body_Of_Post=sentences(t), user_id="1122", target=[0, 1, 0, 1]),
        {"text": "Body_Of_Post", "label": "target"},
    ),
    "a label with an unusual name": (
        lambda t: rows(claim_s=sentences(t), fake_flag=[0, 1, 0, 1]),
        {"text": "claim_s", "label": "fake_flag"},
    ),
    "dialect identification": (
        lambda t: rows(text=arabic(t), dialect=["EG", "EG", "SA", "SA"]),
        {"text": "text", "label": "dialect", "dialect": "dialect"},
    ),
    "labels that are dialects": (
        lambda t: rows(text=arabic(t), label=["Egypt", "Egypt", "Gulf", "MSA"]),
        {"text": "text", "label": "label", "dialect": "label"},
    ),
    "renderings of one review": (
        lambda t: rows(ID="1212", Sentence=sentences(t), Sentiment="pnpn", dialect=["EG", "EG", "SA", "SA"]),
        {"id": "ID dialect", "text": "Sentence", "label": "Sentiment", "dialect": "dialect", "group": "ID"},
    ),
    "one source for each dialect": (
        lambda t: [
            {"Source dialect": "MSA", "Source sentence": a, "Target dialect": dialect, "Target sentence": b}
            for a, b, dialect in zip(arabic(t, 2) * 2, arabic("هدف"), ["EG", "EG", "SA", "SA"], strict=True)
        ],
        {"text": "Source_sentence", "reference": "Target_sentence", "dialect": "Target_dialect"},
    ),
    "error spans whose id names the source": (
        lambda t: rows(
            id="1122",
            direction=["ENG_EGY"] * 4,
            source=sorted(sentences(t, 2) * 2),
            model_prediction=[f"أريد أوضة {n}" for n in range(4)],
            errors=[[{"text": "أريد", "start": 0, "end": 4, "category": "c"}], [], [], []],
        ),
        {
            "text": "source",
            "output": "model_prediction",
            "dialect": "direction",
            "over": "model_prediction",
            "spans": "errors",
        },
    ),
    "spans from doccano": (
        lambda t: rows(id=range(4), text=sentences(t), label=[[[0, 3, "X"]], [], [], []], Comments=[[]] * 4),
        {"id": "id", "text": "text", "over": "text", "spans": "label"},
    ),
    "parallel conversations": (
        lambda t: [
            {
                "conv_id": t,
                "dialect": "Egyptian",
                "dialectal_conversation": [{"speaker": "A", "text": s} for s in arabic(t)],
                "english_conversation": [{"speaker": "A", "text": s} for s in sentences(t)],
            }
        ],
        {
            "text": "english_conversation.text",
            "reference": "dialectal_conversation.text",
            "group": "conv_id",
            "dialect": "dialect",
        },
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_task_is_recognised_and_sound_rows_pass(work, kind):
    make, expected = KINDS[kind]
    contract = infer(work, {"train.jsonl": make("first"), "test.jsonl": make("second")})
    found = {role: " ".join(name.replace(" ", "_") for name in names) for role, names in contract.roles().items()}
    assert found == expected
    assert (contract.labels, contract.dialects) == ([], {})
    assert work.audit_target(work.folder / "data", ROW_CHECKS).flagged() == {}


@pytest.mark.parametrize(
    ("cell", "settings"),
    [
        ([0, 1, 2, 6], {"layout": "indices"}),
        ({"day": {"text": "one", "span": [0, 3], "value": {"type": "date"}}}, {"start": "span.0", "end": "span.1"}),
        ([{"at": {"start": 0, "end": 3}, "type": "X"}], {"start": "at.start", "end": "at.end", "category": "type"}),
        ([0, 3], {}),
    ],
)
def test_layouts_of_spans(work, cell, settings):
    contract = infer(work, {"a.jsonl": rows(text=sentences("one"), spans=[cell] * 4)})
    assert contract.spans.model_dump(exclude_defaults=True) == {"column": "spans", "over": "text"} | settings


def test_squad_whose_first_question_has_no_answer(work):
    questions = [
        {"id": "q0", "question": "what is it", "plausible_answers": [{"text": "a", "answer_start": 0}], "answers": []},
        {"id": "q1", "question": "who is it", "answers": [{"text": "cat", "answer_start": 3}]},
    ]
    squad = json.dumps({"data": [{"title": "t", "paragraphs": [{"context": "a cat", "qas": questions}]}]})
    audit = work.audit_target(work.write({"dev-v2.json": squad}), "span_offsets")
    assert audit.found("span_offsets", "id", "suggestion") == [("q1", "2:5")]


def test_label_studio_tasks_of_which_one_has_two_raters(work):
    choice = {"type": "choices", "from_name": "sentiment", "value": {"choices": ["pos"]}}
    tasks = [
        {"id": n, "data": {"text": text}, "annotations": [{"completed_by": r, "result": [choice]} for r in raters]}
        for n, (text, raters) in enumerate(zip(sentences("a", 12), [(1, 2)] + [(1,)] * 11, strict=True))
    ]
    assert work.audit_target(work.write({"export.json": tasks}), "unique_text,unique_ids").flagged() == {}


BLANK = [row | {"label": ""} for row in labelled("b")]
FAULTS = {
    "blank development labels": ({"train.csv": labelled("a"), "dev.csv": BLANK}, "values", "dev"),
    "no development labels": ({"train.csv": labelled("a"), "dev.csv": texts(*sentences("b"))}, "values", "dev"),
    "no labels in train": ({"train.csv": texts(*sentences("a")), "test.csv": labelled("b")}, "values", "train"),
    "a batch with no labels": ({"batch1.csv": labelled("a"), "batch2.csv": texts(*sentences("b"))}, "values", "train"),
    "a partly blank topic": ({"a.csv": rows(text=sentences("a", 5), topic=[*"xyxy", ""])}, "values", "train"),
    "an id that repeats in another dialect": (
        {"a.csv": labelled("a", 8, id="12345671", dialect=["EG"] * 4 + ["SA"] * 4)},
        "unique_ids",
        "train",
    ),
    "a text that a second rater got under a new id": (
        {"a.csv": rows(id=range(9), text=[*sentences("a", 8), *sentences("a", 1)], rater="aaaabbbbb", label="x" * 9)},
        "unique_text",
        "train",
    ),
    "a batch that is delivered twice": (
        {"batch1.csv": labelled("a"), "batch2.csv": labelled("a")},
        "unique_text",
        "train",
    ),
    "a dialect that is a copy of another": (
        {"egy.csv": labelled("a"), "lev.csv": labelled("a")},
        "unique_text",
        "train",
    ),
    "a test file that is part of train": (
        {"train.csv": labelled("a", 8), "test.csv": labelled("a")},
        "leakage",
        "test",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_is_explained_away(work, fault):
    files, check, split = FAULTS[fault]
    assert work.audit_target(work.write(files), check).status(check, split) == "fail"


@pytest.mark.parametrize("label", ["", "-1", "?"])
def test_a_test_split_may_withhold_its_answers(work, label):
    contract = infer(work, {"train.csv": labelled("a"), "test.csv": [row | {"label": label} for row in BLANK]})
    assert contract.splits["test"][0].blind


def test_a_label_under_another_name_is_read_and_a_source_is_not(work):
    renamed = rows(text=sentences("b"), sentiment=["pos", "neg"] * 2)
    contract = infer(work, {"train.csv": labelled("a"), "test.csv": renamed})
    assert (contract.splits["test"][0].rename, contract.splits["test"][0].blind) == ({"sentiment": "label"}, False)
    assert "has 'sentiment' where the other files have 'label'" in contract.notes[0]
    contract = infer(work, {"test.csv": rows(text=sentences("b"), source=["web", "app"] * 2)})
    assert (contract.splits["test"][0].rename, contract.splits["test"][0].blind) == ({}, True)


def test_an_id_that_only_one_split_has_is_not_owed_by_the_others(work):
    assert infer(work, {"train.csv": labelled("a", id="1234"), "test.csv": labelled("b")}).columns.id == []
    assert infer(work, {"train.csv": labelled("a", id="1233")}).columns.id == ["id"]


@pytest.mark.parametrize(
    ("sentence", "classes"),
    [
        ("猫が窓のそばで{}時間も静かに眠っている", ["含意", "矛盾"]),
        ("那只猫在窗户旁边安静地睡了{}个小时", ["房地产新闻", "体育"]),
        ("แมวนอนอยู่ข้างหน้าต่าง{}ชั่วโมง", ["บวก", "ลบ"]),
    ],
)
def test_sentences_with_no_spaces_that_recur_are_no_classes(work, sentence, classes):
    first, second = ([sentence.format(n // 3 + start) for n in range(60)] for start in (0, 100))
    table = rows(data=[""] * 60, sentence_A_x=first, sentence_B_x=second[1:] + second[:1], kind=classes * 30)
    columns = infer(work, {"a.csv": table}).columns
    assert (columns.text, columns.label) == (["sentence_A_x", "sentence_B_x"], "kind")


def test_a_text_may_recur_for_each_target_that_is_an_object(work):
    targets = [{"mention": noun, "pronoun": "it"} for noun in ("box", "cup")] * 4
    table = rows(text=sorted(sentences("a") * 2), target=targets, label=["true", "false"] * 4)
    assert settings_of(infer(work, {"a.jsonl": table}))["unique_text"] == {"per": ["target"]}


def test_a_rater_whose_rows_fill_the_sample(work):
    first = rows(text=sentences("a", 30_000), label=["x"] * 30_000, rater=["amal"] * 30_000)
    assert infer(work, {"a.csv": [*first, first[0] | {"rater": "omar"}]}).columns.rater == "rater"


def test_an_id_that_names_a_text_with_several_references_is_no_rows_id(work):
    def table(tag):
        return rows(id="11234", tweet=[arabic(tag)[n] for n in (0, 0, 1, 2, 3)], msa=arabic("فصحى", 5))

    files = {f"{dialect}.csv": table(dialect) for dialect in ("egy", "lev", "glf", "mgr", "irq")}
    assert infer(work, files).columns.id == []


def test_an_id_that_mostly_repeats_still_warns(work):
    contract = infer(work, {"a.csv": labelled("a", id="1111")})
    assert (contract.columns.id, settings_of(contract)) == (["id"], {"unique_ids": {"severity": "warn"}})


def test_a_choice_is_named_and_can_be_changed(work):
    files = {"a.csv": texts(*sentences("a"), sentiment="xyxy", category="aabb")}
    assert "not 'category'. To change that, add --column label=NAME." in infer(work, files).notes[0]
    assert infer(work, files, columns={"label": "category"}).columns.label == "category"
    assert infer(work, files, columns={"label": None}).columns.label is None


def test_a_mistyped_column_or_role_is_the_users_mistake(work):
    with pytest.raises(ContractError, match=r"label=lable: .*Did you mean 'label'\? The columns are: 'text', 'label'"):
        infer(work, {"a.csv": labelled("a")}, columns={"label": "lable"})
    with pytest.raises(ContractError, match=r"no role 'txet'\. Did you mean 'text'"):
        infer(work, {}, columns={"txet": "text"})


def test_ids_and_labels_alone_are_refused(work):
    with pytest.raises(UnreadableError, match=r"No column looks like text.*'tweet_id', 'label'"):
        infer(work, {"train.csv": rows(tweet_id=range(10**9, 10**9 + 4), label=["pos", "neg"] * 2)})


def test_no_small_table_crashes_inference(work):
    choose = random.Random(14)
    names = [name for make, _ in KINDS.values() for name in make("a")[0]] + ["", " ", "a.b", "0", "split", "text"]
    cells = [cell for make, _ in KINDS.values() for row in make("a") for cell in row.values()]
    cells += ["", None, "(1)", "()", "[", "[[]]", "[{}]", "{}", "[1, 'a']", "-1", "1e999", "train", "test", [None], 1.5]
    inferred = 0
    for number in range(120):
        header = choose.sample(names, choose.randint(1, 5))
        pools = {name: choose.sample(cells, choose.choice([1, 1, 2, 6])) for name in header}
        files = {
            name: [{c: choose.choice(pools[c]) for c in header[skip:]} for _ in range(choose.randint(0, 5))]
            for skip, name in enumerate(choose.sample(["train.jsonl", "test.csv", "a.tsv", "b.json"], 2))
        }
        try:
            api.resolve(work.write(files, f"case{number}"), work.store)
            inferred += 1
        except AuditError as error:
            assert not isinstance(error, ContractError), files
    assert inferred > 40


def test_leaks_are_not_sought_within_a_column_that_the_blind_split_lacks(work):
    reviews = ["the room was clean and the food cold", "the staff were kind but slow"]
    train = [
        {"text": text, "aspect": aspect, "label": label}
        for text in reviews
        for aspect, label in (("room", "positive"), ("food", "negative"))
    ]
    audit = work.audit_target(work.write({"train.csv": train, "test.csv": [{"text": reviews[0]}]}), "values,leakage")
    assert audit.flagged() == {("leakage", "test"): "fail"}
