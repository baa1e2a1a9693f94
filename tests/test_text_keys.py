import sys
import unicodedata

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_audit.text.folding import add_folding
from corpus_audit.text.text_keys import add_text_keys

WHITESPACE = "".join(chr(code) for code in range(sys.maxunicode) if chr(code).isspace())
AWKWARD = (
    "اأإآٱىيةهـلاﻻﷺ،؟!.…-aAeÉİΣσẞßدि१٣😀👩각"
    "\u064b\u064e\u0650\u0651\u0652\u0653\u0654\u0655\u0670\u0301\u0323\u200d\u200f\ufe0f\xad\ufeff\x00\u1161\u1100"
)
# DuckDB's NFC has the tables of Unicode 15, and so neither reorders nor joins these characters of Unicode 16.
NEWER_THAN_DUCKDB = {0x897, *range(0x10D69, 0x10D6E), 0x113C2, 0x1611E, 0x16D67, 0x1E5EE, 0x1E5EF}


def normalized(text):
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text):
    letters = []
    for letter in unicodedata.normalize("NFKC", text).lower():
        kind = unicodedata.category(letter)
        if not (kind == "Cf" or letter in "\u0640\u0670" or "\u064b" <= letter <= "\u0652"):
            letters.append(" " if kind[0] == "P" else letter.translate(str.maketrans("أإآٱىة", "اااايه")))
    return " ".join("".join(letters).split()) or normalized(text)


@pytest.fixture(scope="module")
def agree():
    database = duckdb.connect()
    add_text_keys(database)
    add_folding(database)

    def check(texts):
        database.register("texts", pa.table({"t": pa.array(texts, pa.string())}))
        found = database.sql("select t, blank(t), normalized(t), folded(t) from texts").fetchall()
        wrong = [row for row in found if row[1:] != (not row[0].split(), normalized(row[0]), folded(row[0]))]
        assert (len(found), wrong[:5]) == (len(texts), [])

    return check


@settings(max_examples=60)
@given(st.lists(st.text(st.sampled_from(WHITESPACE) | st.sampled_from(AWKWARD), max_size=12), min_size=40, max_size=60))
def test_sql_keys_equal_plain_python(agree, texts):
    agree(texts)


def test_every_assigned_character_alone_doubled_and_after_a_letter(agree):
    letters = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    letters = [letter for letter in letters if ord(letter) not in NEWER_THAN_DUCKDB]
    agree([text for letter in letters for text in (letter, f"a{letter}{letter}b", f"ا{letter}\u064e")])
