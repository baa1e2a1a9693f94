import random

import pyarrow as pa
import pytest
from support.models import save_keyword_model
from support.sentences import PERSIAN, audit_rows, marked, renderings, tagged

from corpus_audit.text.dialects.marks import area_bits, find_marks
from corpus_audit.text.dialects.tags import variety_of


def strength(work, rows, **settings):
    return audit_rows(work, rows, "dialect_strength", **settings)


@pytest.mark.parametrize(
    ("tags", "areas"),
    [
        ("Egyptian|egypt|EG|arz|arz_Arab|ar-EG|Egyptian Arabic|مصري|اللهجة المصرية|CAI|ENG_EGY|en2egy", {"egypt"}),
        ("eng_Latn-arz_Arab|MSA → Egyptian|EGY_MSA|English to Egyptian", {"egypt"}),
        ("PAL|apc|North Levantine|jo|لبناني|سورية", {"levant"}),
        ("Saudi Arabia|KSA|ars|United Arab Emirates|الخليجية", {"gulf"}),
        ("Algerian Darija|DZ", {"algeria"}),
        ("MSA|arb|Modern Standard Arabic|الفصحى", set()),
        ("ar|Arabic|British|ENG_DEU|pt-BR|other|mixed|3|", None),
    ],
)
def test_tags_in_any_spelling(tags, areas):
    assert [(variety := variety_of(tag)) and variety.areas for tag in tags.split("|")] == [areas] * len(tags.split("|"))


def test_marks_are_found_in_any_spelling_and_look_alikes_are_not():
    texts = ["«وَدِلْوَقْتِي»، مبيحبش", "كيقولو ديالها", "قرأ آية في أية مرة بقدر ما يستطيع", None, "no Arabic"]
    found = find_marks(pa.array(texts))
    assert (found.marked.tolist(), found.words.tolist()) == ([2, 2, 0, 0, 0], [2, 2, 8, 0, 0])
    assert (found.areas & area_bits(["morocco"]) > 0).tolist() == [False, False, True, True]


def test_sound_tags_pass_and_are_profiled(work):
    found = strength(work, [row for name in ("MSA", "Egyptian", "Levantine", "Moroccan") for row in tagged(name)])
    assert found.status("dialect_strength") == "pass"
    assert [found.figure("dialect_marked", "train", tag) for tag in ("MSA", "Egyptian")] == [0, 100]
    [marks] = [table for table in found.result.report.tables if table.name == "dialect_marks"]
    assert "ديال" in next(row[-1] for row in marks.rows if row[0] == "Moroccan")


@pytest.mark.parametrize(
    ("variety", "tag", "status", "reason"),
    [
        ("MSA", "ary", "fail", "read as Standard Arabic"),
        ("Moroccan", "Saudi", "fail", "read as Moroccan"),
        ("Egyptian", "Lebanese", "fail", "read as Egyptian"),
        ("Egyptian", "MSA", "fail", "read as dialect"),
        ("Moroccan", "Tunisian", "warn", "read as Moroccan"),
    ],
)
def test_a_tag_with_other_texts(work, variety, tag, status, reason):
    found = strength(work, tagged(variety, tag) + tagged("Levantine"))
    assert (found.status("dialect_strength"), found.found("dialect_strength", "value")) == (status, [tag])
    assert reason in found.found("dialect_strength", "reason")[0]
    word = find_marks(pa.array(marked(found, "dialect_strength")))
    assert (word.standard if variety == "MSA" else word.marked).tolist() == [1]


def test_a_half_standard_tag_warns_and_a_standard_split_fails(work):
    half = tagged("MSA", "Egyptian", 100) + tagged("Egyptian", count=100)
    assert strength(work, half).status("dialect_strength") == "warn"
    found = strength(work, {"train.jsonl": tagged("Egyptian", count=300), "test.jsonl": tagged("MSA", "Egyptian")})
    assert found.status("dialect_strength") == "fail"
    assert "'Egyptian' in test read as Standard" in found.found("dialect_strength", "reason")[0]


@pytest.mark.parametrize("layout", ["column", "group", "order"])
def test_standard_arabic_with_a_mark_put_in_is_a_near_copy(work, layout):
    sentences = [each["MSA"] for each in renderings(60)]
    if layout == "column":
        rows = [{"text": text, "reference": f"مش {text}", "dialect": "Egyptian"} for text in sentences]
    else:
        rows = [
            {"text": start + text, "dialect": tag} | ({"group": number} if layout == "group" else {})
            for start, tag in (("", "MSA"), ("مش ", "Egyptian"))
            for number, text in enumerate(sentences)
        ]
    found = strength(work, rows)
    assert found.status("dialect_strength") == "fail"
    assert "near copies" in found.found("dialect_strength", "reason")[0]


@pytest.mark.parametrize(
    ("cells", "tag", "status"),
    [
        ({"text": "English", "reference": "Egyptian"}, "EG", "pass"),
        ({"text": "MSA", "reference": "Egyptian"}, "EG", "pass"),
        ({"text": "Egyptian", "reference": "MSA"}, "EG", "pass"),
        ({"text": "Egyptian", "reference": "MSA"}, "MSA_EGY", "fail"),
        ({"text": "English", "reference": "MSA", "output": "Egyptian"}, "EG", "fail"),
        ({"text": "English", "output": "MSA"}, "ENG_EGY", "warn"),
        ({"text": "English"}, "EG", "skipped"),
        ({"text": "MSA"}, "MSA_PAL", "skipped"),
        ({"text": "MSA"}, "batch 7", "skipped"),
    ],
)
def test_the_column_that_a_tag_describes(work, cells, tag, status):
    rows = [{role: each[name] for role, name in cells.items()} | {"dialect": tag} for each in renderings(30)]
    assert strength(work, rows).status("dialect_strength") == status


def test_few_rows_and_other_languages_are_not_judged(work):
    rows = tagged("MSA", "Egyptian", 19) + [{"text": f"{PERSIAN} {n}", "dialect": "ps"} for n in range(30)]
    assert strength(work, rows).status("dialect_strength") == "skipped"


def test_countries_over_standard_texts_only_warn_unless_dialects_were_ordered(work):
    rows = [{"text": row["text"], "country": tag} for tag in ("EG", "MA") for row in tagged("MSA")]
    columns = {"text": "text", "dialect": "country"}
    assert strength(work, rows, columns=columns).status("dialect_strength") == "warn"
    assert strength(work, rows, columns=columns, dialects=["EG", "MA"]).status("dialect_strength") == "fail"


def test_tables_quote_no_private_split(work):
    files = {"train.jsonl": tagged("Egyptian"), "test.jsonl": tagged("MSA", "Egyptian")}
    found = strength(work, files, splits={"train": "train.jsonl", "test": {"files": "test.jsonl", "private": True}})
    assert [(table.name, table.rows[0][1]) for table in found.result.report.tables] == [("dialect_marks", 40)]


def test_rows_with_the_wrong_tag(work):
    rows = [row for name in ("MSA", "Egyptian", "Moroccan") for row in tagged(name, count=100)]
    assert audit_rows(work, rows, "dialect_errors").status("dialect_errors", "train") == "pass"
    planted = {3: "Moroccan", 50: "Egyptian", 120: "MSA", 170: "Moroccan", 210: "Egyptian", 280: "MSA"}
    wrong = [row | {"dialect": planted.get(number, row["dialect"])} for number, row in enumerate(rows)]
    found = audit_rows(work, wrong, "dialect_errors")
    suggested = {int(number): tag for number, tag in found.found("dialect_errors", "id", "suggestion")}
    assert suggested == {number: rows[number]["dialect"] for number in planted}
    assert all(len(word.split()) == 1 for word in marked(found, "dialect_errors"))


def test_no_row_is_blamed_where_the_texts_cannot_tell_the_tags(work):
    chance = random.Random(0)
    rows = [row | {"dialect": chance.choice(["JO", "PS"])} for row in tagged("Levantine", count=300)]
    assert audit_rows(work, rows, "dialect_errors").status("dialect_errors", "train") == "pass"


def test_a_classifier_gives_a_second_opinion(work):
    model = save_keyword_model(work.folder / "model", labels=["CAI", "RAB", "other"])
    rows = [row | {"text": f"good {row['text']}"} for row in tagged("Egyptian") + tagged("Moroccan")]
    found = strength(work, rows, classifiers={"did": {"model": model, "predicts": "dialect"}})
    assert [found.figure("did.dialect_agreement", None, tag) for tag in ("Egyptian", "Moroccan")] == [100, 0]
    assert (found.status("dialect_strength"), found.found("dialect_strength", "value")) == ("warn", ["Moroccan"])
