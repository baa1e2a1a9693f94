"""`{name}` in a file pattern, `rename` and `join`."""

import pytest
from support.deliveries import texts

from corpus_audit.errors import UnreadableError
from corpus_audit.sources.listing import placeholder_values


@pytest.mark.parametrize(
    ("pattern", "name", "values"),
    [
        ("dev/{subject}_dev.csv", "dev/world_history_dev.csv", {"subject": "world_history"}),
        ("top/{dialect}/{dialect}-*.csv", "مصري/مصري-1.csv", {"dialect": "مصري"}),
        ("**/{from}-{to}.TSV", "a/b/en-ar.tsv", {"from": "en", "to": "ar"}),
        ("{dialect}/{dialect}.csv", "egy/mor.csv", {}),
        ("{draft}.csv", "{draft}.csv", {}),
    ],
)
def test_placeholder_values(pattern, name, values):
    assert placeholder_values(pattern, name) == values


def test_a_name_in_braces_becomes_a_column_and_rename_unites_two_spellings(work):
    work.write({"egy_train.csv": "Batch 1\nText,msa\na,x\n"})
    rows, _, _ = work.read(
        "mor_train.csv", "text,MSA_verified\nb,y\n", files="{dialect}_train.csv", rename={"msa_verified": "msa"}
    )
    assert rows == texts("a", "b", msa=["x", "y"], dialect=["egy", "mor"])


def test_a_name_in_braces_pairs_line_files(work):
    work.write({"egy.en": "a\n", "egy.ar": "x\n", "mor.en": "b\n"})
    rows, _, _ = work.read("mor.ar", "y\n", lines={"text": "{dialect}.en", "ar": "{dialect}.ar"})
    assert rows == texts("a", "b", ar=["x", "y"], dialect=["egy", "mor"])


def test_join_repeats_a_row_for_each_partner_and_keeps_one_with_none(work):
    work.write({"votes.jsonl": [{"ID": 2, "label": "pos", "text": "x"}, {"ID": 1, "label": "neg"}, {"ID": 2}]})
    rows, lines, _ = work.read("a.csv", "id,text\n2,b\n3,c\n 1,a\n", join={"files": "votes.jsonl", "on": "id"})
    assert [(row["text"], row["label"], row["text_joined"]) for row in rows] == [
        ("b", "pos", "x"),
        ("b", None, None),
        ("c", None, None),
        ("a", "neg", None),
    ]
    assert lines == [2, 2, 3, 4]


def test_each_file_joins_the_one_with_its_name_and_a_broken_line_keeps_its_place(work):
    work.write({"egy.jsonl": '{"text": "a"}\n{broken\n{"text": "b"}\n', "egy.csv": "label\n1\n2\n3\n"})
    work.write({"mor.csv": "label\n4\n"})
    rows, _, _ = work.read("mor.jsonl", texts("c"), files="{dialect}.jsonl", join={"files": "{dialect}.csv"})
    assert [(row["text"], row["label"]) for row in rows] == [("a", "1"), ("b", "3"), ("c", "4")]


@pytest.mark.parametrize(
    ("other", "message"), [("key\n1\n", "b.csv has no column 'id'"), ("id\n" + "1\n" * 50, "repeat")]
)
def test_a_join_that_cannot_be_made_is_refused(work, other, message):
    work.write({"b.csv": other})
    with pytest.raises(UnreadableError, match=message):
        work.read("a.csv", "id,text\n" + "1,a\n" * 50, join={"files": "b.csv", "on": "id"})
