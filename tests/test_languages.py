import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.sentences import ARABIZI, FRENCH, PERSIAN, URDU, audit_rows, marked, pairs, renderings

from corpus_audit.errors import ContractError
from corpus_audit.text.languages import identify

ENGLISH = "Please close the window before you leave the office"


def column(variety, *more, count=60):
    return [{"text": text} for text in [*more, *(each[variety] for each in renderings(count))]]


def test_other_languages_among_arabic(work):
    persian_on_an_arabic_keyboard = "اين كتاب را از دوستم گرفتم كه در تهران است"
    found = audit_rows(
        work, column("Egyptian", PERSIAN, URDU, ENGLISH, ARABIZI, persian_on_an_arabic_keyboard), "language"
    )
    assert found.status("language", "train") == "warn"
    assert found.found("language", "reason") == [
        f"the text is in {name}, not Arabic" for name in ("Persian", "Urdu", "English", "Arabizi", "Persian")
    ]
    assert marked(found, "language")[0] == PERSIAN
    assert [found.figure("language_rows", "train", code) for code in ("ar", "fa", "ur", "en")] == [61, 2, 1, 1]
    assert [found.figure("script_rows", "train", name) for name in ("Arabic", "Latin")] == [63, 2]


def test_what_belongs_in_an_arabic_column(work):
    sound = [
        "عملت update للتطبيق and it still keeps crashing on my phone",
        "ok thanks",
        "ad hominem هي",
        "Galaxy Note Ultra Plus",
        "@someone_else #weekend_plans https://example.com/some/long/path تمام",
        '<span class="a b c">نعم</span>',
        "شکرا علی الهدیة الجمیلة فی عید میلادی",
        "چان يگول باچر يجي",
    ]
    found = audit_rows(work, column("Egyptian", *sound), "language")
    assert (found.status("language", "train"), found.figure("code_switched_rows", "train")) == ("pass", 1)


def test_arabizi_is_part_of_the_data_from_a_tenth_of_the_rows_but_english_is_not(work):
    found = audit_rows(work, column("Egyptian", ENGLISH, *[ARABIZI] * 30), "language")
    assert (found.found("language", "id"), found.figure("arabizi_rows", "train")) == (["0"], 30)


def test_another_language_in_the_same_script(work):
    code = "def add(first, second): return first + second"
    found = audit_rows(work, column("English", FRENCH, code, "Jean-Luc de la Tour du Pin"), "language")
    assert found.found("language", "id", "reason") == [("0", "the text is in French, not English")]


def test_swapped_sides_fail_the_split_that_has_them(work):
    swapped = [{"text": row["reference"], "reference": row["text"]} for row in pairs(8)]
    found = audit_rows(work, {"train.jsonl": pairs(20), "test.en-ar.jsonl": swapped}, "language")
    assert [found.status("language", split) for split in ("train", "test")] == ["pass", "fail"]
    assert all(reason.startswith("the sides are swapped") for reason in found.found("language", "reason"))


def test_a_mixed_column_has_figures_alone_until_a_language_is_ordered(work):
    rows = column("English", count=30) + column("MSA", count=30)
    found = audit_rows(work, rows, "language")
    assert (found.status("language", "train"), found.figure("script_rows", "train", "Latin")) == ("skipped", 30)
    ordered = audit_rows(work, rows, "language", languages={"text": "arb"})
    assert (ordered.status("language", "train"), len(ordered.found("language", "id"))) == ("fail", 30)


def test_a_third_of_the_rows_in_persian_or_swapped_fails_but_bilingual_pairs_do_not(work):
    found = audit_rows(work, column("MSA", *[PERSIAN] * 30), "language")
    assert (found.status("language", "train"), len(found.found("language", "id"))) == ("fail", 30)
    rows = pairs(60)
    swapped = [{"text": row["reference"], "reference": row["text"]} for row in rows[:20]]
    found = audit_rows(work, swapped + rows[20:], "language")
    assert [reason.split(":")[0] for reason in found.found("language", "reason")] == ["the sides are swapped"] * 20
    bilingual = [dict.fromkeys(row, row["text" if n % 3 else "reference"]) for n, row in enumerate(rows)]
    assert audit_rows(work, bilingual, "language").status("language", "train") == "skipped"


def test_dialect_tags_order_arabic_however_much_is_not(work):
    rows = [row | {"dialect": "Egyptian"} for row in column("Egyptian", *[PERSIAN] * 30)]
    assert audit_rows(work, rows, "language").status("language", "train") == "fail"


@pytest.mark.parametrize(("file", "cells"), [("ar.jsonl", {}), ("test.jsonl", {"lang": "ar"})])
def test_multilingual_data_that_names_its_languages_passes_but_not_against_a_contract(work, file, cells):
    files = {"train.jsonl": column("English"), file: [row | cells for row in column("MSA")]}
    assert audit_rows(work, files, "language").flagged() == {}
    assert list(audit_rows(work, files, "language", languages={"text": "en"}).flagged().values()) == ["fail"]


def test_a_language_that_the_identifier_lacks_is_held_to_its_script_alone(work):
    found = audit_rows(work, column("English", PERSIAN), "language", languages={"text": "gsw"})
    assert found.found("language", "id") == ["0"]


def test_a_language_must_be_given_by_its_code(work):
    with pytest.raises(ContractError, match=r"'Persian' is no ISO 639 code\. Give one, such as fa"):
        audit_rows(work, column("MSA"), "language", languages={"text": "Persian"})


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.text(), max_size=5))
def test_any_text_can_be_identified(texts):
    padded = [text and f"some words {text} and more of them" for text in texts]
    assert len(identify(pa.array(padded, pa.string())).languages) == len(texts)
