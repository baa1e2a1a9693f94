import random
from itertools import pairwise

import pyarrow as pa
import pytest
from support.sentences import audit_rows, marked, pairs, renderings

from corpus_audit.demo import demo_contracts
from corpus_audit.text.glossary import Glossary
from corpus_audit.text.translation_faults import PairStyle, changed_items

ENGLISH_AND_ARABIC = PairStyle(knows_words=True, may_drop=False, has_arabizi=False)


def slipped(rows, start, end, offset=1):
    return [row | {"reference": rows[n + offset * (start <= n < end)]["reference"]} for n, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("300,000 people", "300 ألف شخص"),
        ("$2.5bn", "٢٫٥ مليار دولار"),
        ("1,250.5 litres", "1.250,5 لتر"),
        ("at 5:30", "في 5.30"),
        ("at 3 p.m.", "في الساعة 15"),
        ("2 rooms", "غرفتان"),
        ("forty days", "40 يوما"),
        ("the 12 singles", "الـ 12 الفردية"),
        ("on 03/04/2021", "في 3 أبريل 2021"),
        ("in 2018-19", "في 2018-2019"),
        ("5 to 10 million", "من 5 ملايين إلى 10 ملايين"),
        ("call 0800 555 111", "اتصل على 111 555 0800"),
        ("85 miles", "137 كيلومترا"),
        ("50% off, see https://example.com/a1.", "خصم 50%، انظر https://example.com/a1"),
        ('<a title="Home">%s and %d</a>', '<a title="الرئيسية">%2$d و%1$s</a>'),
    ],
)
def test_one_thing_written_in_two_ways(source, target):
    assert list(changed_items(source, target, ENGLISH_AND_ARABIC)) == []


@pytest.mark.parametrize(
    ("source", "target", "reason", "words"),
    [
        ("225 seats", "٢٥٢ مقعدا", "changes a number", "٢٥٢"),
        ("30,000 pupils", "300 ألف تلميذ", "changes a number", "300"),
        ("5 billion", "5 ملايين", "changes a number", "5"),
        ("2,000 tons", "2 طن", "changes a number", "2"),
        ("2.5 mg", "25 ملغ", "changes a number", "25"),
        ("2.5 mg", "5.2 ملغ", "changes a number", "5.2"),
        ("in 1987 he left", "لقد غادر", "lacks a number of the text", "1987"),
        ("see https://example.com/a", "انظر https://example.com/b", "changes a URL", "https://example.com/b"),
        ("<t1>Save</t1>", "<t1>حفظ", "lacks a tag of the text", "</t1>"),
        ("Hello {name}", "مرحبا {nom}", "changes a placeholder", "{nom}"),
        ("%d files", "ملفات", "lacks a placeholder of the text", "%d"),
    ],
)
def test_what_a_translation_changes(source, target, reason, words):
    [fault] = changed_items(source, target, ENGLISH_AND_ARABIC)
    assert (fault.reason, (source if fault.side == "source" else target)[fault.start : fault.end]) == (reason, words)


@pytest.mark.parametrize(("number", "suggestion"), [("225", "225"), ("29801011234567", None)])
def test_a_number_is_suggested_unless_it_may_be_personal(number, suggestion):
    [fault] = changed_items(f"id {number}", "رقم 77", ENGLISH_AND_ARABIC)
    assert fault.suggestion == suggestion


def test_glossary_terms_may_be_inflected_and_the_longest_counts():
    glossary = Glossary([("card", "بطاقة"), ("memory card", "شريحة الذاكرة|ذاكرة"), ("الحساب", "account")])
    rows = [
        ("Two Cards, please", "البطاقات من فضلك"),
        ("my card", "وبطاقتي"),
        ("a memory card", "شريحة ذاكرة"),
        ("cardboard", "كرتون"),
        ("Lost your Card?", "هل فقدت الكرت؟"),
        ("اتصل بالحساب", "call the bill"),
    ]
    found = glossary.breaches(*(pa.array(side) for side in zip(*rows, strict=True)))
    assert {row: rows[row][0][fault.start : fault.end] for row, fault in found.items()} == {4: "Card", 5: "بالحساب"}


@pytest.mark.parametrize("header", ["", "English,Arabic\n"])
def test_a_glossary_holds_with_or_without_a_header(work, header):
    work.write({"terms.csv": f"{header}station,الموقف\nbook,كتاب\n"}, ".")
    rows = pairs(40)
    found = audit_rows(work, rows, "translation", glossary="terms.csv")
    assert marked(found, "translation") == ["station"] * sum("station" in row["text"] for row in rows)


@pytest.mark.parametrize("sides", [("English", "MSA"), ("Egyptian", "MSA"), ("Moroccan", "English")])
def test_sound_translations_pass(work, sides):
    found = audit_rows(work, pairs(200, *sides), "translation,alignment")
    assert [found.status(check, "train") for check in ("translation", "alignment")] == ["pass", "pass"]
    assert found.figure("misaligned_rows", "train") == 0


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("225", "٢٥٢"), ("5 billion", "5 ملايين"), ("1987", ""), ("www.a.org", "www.b.org"), ("%s", ""), ("<b>", "")],
)
def test_the_screen_lets_each_kind_of_change_through(work, ours, theirs):
    rows = pairs(30)
    rows[0] = {"text": f"{rows[0]['text']} {ours}", "reference": f"{rows[0]['reference']} {theirs}"}
    assert audit_rows(work, rows, "translation").found("translation", "id") == ["0"]


def test_a_ruined_delivery_fails(work):
    rows = pairs(200)
    cut = [n for n in range(100, 200) if len(rows[n]["text"]) > 50][:30]
    ruined = [row | {"reference": "نعم"} if n in cut else row for n, row in enumerate(slipped(rows, 20, 70))]
    found = audit_rows(work, ruined, "translation,alignment")
    assert [found.status(check, "train") for check in ("translation", "alignment")] == ["fail", "fail"]
    assert len(set(cut) ^ set(map(int, found.found("translation", "id")))) <= 2
    assert len(set(range(20, 70)) ^ set(map(int, found.found("alignment", "id")))) <= 2


@pytest.mark.parametrize(("start", "offset"), [(0, 1), (100, -3)])
def test_references_that_slip_to_the_end_of_the_file(work, start, offset):
    found = audit_rows(work, slipped(pairs(201), start, 200, offset)[:200], "alignment")
    assert abs(found.figure("misaligned_rows", "train") - (200 - start)) <= 2
    assert all(f"(offset {offset:+d})" in reason for reason in found.found("alignment", "reason"))


def test_a_reference_that_serves_an_unrelated_text(work):
    rows = pairs(60)
    rows.append(
        {
            "text": "Quickly fix my old jeep by Friday, if you could, folks",
            "reference": "نص لا صلة له بأي شيء مما ورد قبله هنا",
        }
    )
    rows.append({"text": "Seventeen green apples were eaten at the harvest dance", "reference": rows[-1]["reference"]})
    found = audit_rows(work, rows, "translation")
    assert found.found("translation", "id", "reason") == [
        (number, "the reference is also that of an unrelated text") for number in ("60", "61")
    ]


@pytest.mark.parametrize("variety", ["English", "MSA"])
def test_answers_are_no_translations(work, variety):
    sentences = renderings(200)
    answers = random.Random(0).sample(sentences, len(sentences))
    rows = [
        {"text": one["English"], "reference": f"{other[variety]} {n}"}
        for n, (one, other) in enumerate(zip(sentences, answers, strict=True))
    ]
    found = audit_rows(work, rows, "translation,alignment")
    assert found.status("alignment", "train") == "skipped"
    # In another language they cannot be told from translations that were shuffled.
    assert found.status("translation", "train") == ("skipped" if variety == "English" else "warn")


def test_a_dialogue_whose_answers_are_the_next_questions_has_not_slipped(work):
    rows = [{"text": one["MSA"], "reference": other["MSA"]} for one, other in pairwise(renderings(100))]
    assert audit_rows(work, rows, "translation,alignment").flagged() == {}


def test_sums_and_their_results_are_no_translations(work):
    rows = [{"text": f"What is {n} times {n + 7}?", "reference": f"الناتج يساوي {n * (n + 7)}"} for n in range(20, 80)]
    assert audit_rows(work, rows, "translation").status("translation", "train") == "skipped"


def test_references_that_are_mostly_or_all_cut(work):
    rows = pairs(200)
    cut = [row | {"reference": "نعم"} for row in rows]
    assert audit_rows(work, rows[:80] + cut[80:], "translation").status("translation", "train") == "fail"
    found = audit_rows(work, {"train.jsonl": rows, "test.jsonl": cut}, "translation")
    assert found.flagged() == {("translation", "test"): "fail"}
    ordered = audit_rows(work, cut, "translation", languages={"text": "en", "reference": "ar"})
    assert ordered.status("translation", "train") == "warn"


@pytest.mark.system
def test_with_embeddings_a_pair_far_apart_in_meaning(work):
    rows = pairs(40)
    rows[5] = {
        "text": "The volcano erupted twice during the night",
        "reference": "أضف الملح والسكر إلى العجين ثم اخبزه",
    }
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    assert audit_rows(work, rows, "translation").status("translation", "train") == "pass"
    found = audit_rows(work, rows, "translation", embeddings={"model": model})
    assert found.found("translation", "id", "reason") == [("5", "the reference is far from its text in meaning")]


def test_the_demo_shows_its_planted_faults(work):
    checks = ("language", "translation", "alignment", "dialect_strength", "junk_text", "personal_data")
    found = work.audit_target(next(path for path in demo_contracts() if path.stem == "translated_dialects"), checks)
    assert found.found("language", "id") == ["eg-8", "eg-23"]
    assert found.found("translation", "id") == ["eg-4", "eg-5", "eg-7", "eg-8", "eg-24"]
    assert found.found("alignment", "id") == [f"lv-{number}" for number in range(9, 19)]
    assert found.found("dialect_strength", "value") == ["Moroccan"]
    assert found.found("junk_text", "id") == ["eg-20"]
    assert set(found.found("personal_data", "id")) == {"eg-21", "lv-21", "ma-21"}


def test_columns_named_for_two_languages_warn_if_every_reference_is_cut(work):
    rows = [{"en": row["text"], "ar": "نعم"} for row in pairs(30)]
    found = work.audit({"train.csv": rows}, "translation", columns={"text": "en", "reference": "ar"})
    assert found.status("translation", "train") == "warn"


def test_a_simplification_may_leave_most_of_its_text_out_but_not_cut_it_to_a_word(work):
    sentences = [each["English"] for each in renderings(400)]
    long = [" ".join(sentences[n : n + 1 + n % 7]) for n in range(0, 390, 2)]
    kept = [0.35 if n % 20 == 0 else 0.95 for n in range(len(long))]
    rows = [{"text": text, "reference": text[: int(share * len(text))]} for text, share in zip(long, kept, strict=True)]
    rows[1]["reference"] = "The"
    found = audit_rows(work, rows, "translation")
    assert found.found("translation", "id") == ["1"]
