import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.requests import request_for

from corpus_audit.readers import streams
from corpus_audit.readers.conll_layout import conll_format

TOKENS = {"text": "tokens"}
SENTENCES = [(["سلمى", "في", "تونس"], ["B-PER", "O", "B-LOC"]), (["#", "#مطر", '"'], ["O", "O", "O"])]


def tagged(rows):
    return [(json.loads(row["tokens"]), json.loads(row["tags"])) for row in rows]


def written(line, between="\n"):
    """The sentences, with each token's line in this layout."""
    blocks = [
        "".join(line.format(n=n, token=token, tag=tag) for n, (token, tag) in enumerate(zip(*pair, strict=True), 1))
        for pair in SENTENCES
    ]
    return between.join(blocks)


def word(number, form, upos):
    return f"{number}\t{form}\t_\t{upos}\t_\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv", "a.ner"])
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (written("{token}\t{tag}\n"), [1, 5]),
        (written("{token} {tag}\n"), [1, 5]),
        ("\ufeff" + written("{token}   {tag} \r\n", "\r\n \r\n"), [1, 6]),
        (written("{token}\t{tag}\t\n", "\t\n").rstrip(), [1, 5]),
        (written("{tag}\t{token}\n"), [1, 5]),
        (written("{n}\t{token}\t{tag}\tO\n"), [1, 5]),
        (written("{n}\t{token}\tbook/table\t{tag}\n"), [1, 5]),
        ("-DOCSTART- -X- -X- O\n\n" + written("{token} NN B-NP {tag}\n"), [3, 7]),
        ("Token\tTag\n" + written("{token}\t{tag}\n"), [2, 6]),
        ("# Free to use, by anyone\n\n" + written("{token} {tag}\n"), [3, 7]),
    ],
)
def test_conll_as_corpora_write_it(work, name, content, lines):
    rows, found_lines, rejects = work.read(name, content, TOKENS)
    assert (tagged(rows), found_lines, rejects) == (SENTENCES, lines, {})


@pytest.mark.parametrize(
    "content",
    [
        "the O\nCedar B-ORG B-LOC\nBank I-ORG\nshut O\n",
        "the\tO\nCedar\tB-ORG\tB-LOC\nBank\tI-ORG\nshut\tO\n",
        "the\tO\nCedar\tB-ORG  B-LOC\nBank\tI-ORG\nshut\tO\n",
        "1\tthe\tO\tO\n2\tCedar\tB-ORG\tB-LOC\n3\tBank\tI-ORG\tO\n4\tshut\tO\tO\n\n1\tTyre\tB-LOC\tO\n",
    ],
)
def test_nested_tags_share_an_element(work, content):
    assert tagged(work.read("a.conll", content, TOKENS)[0])[0][1] == ["O", "B-ORG B-LOC", "I-ORG", "O"]


def test_comments_become_columns(work):
    content = "# id = 7\n# text = a = b\n# intent: greet\n# tags = few\n# a remark\nhi\tO\n\nbye\tO\n"
    rows, lines, _ = work.read("a.conll", content, TOKENS)
    first = {"tokens": '["hi"]', "tags": '["O"]', "id": "7", "text": "a = b", "intent": "greet", "tags_comment": "few"}
    assert (rows[0], rows[1]["id"], lines) == (first, None, [1, 8])


def test_a_missing_tag_shortens_the_list_and_a_blind_file_has_none(work):
    assert tagged(work.read("a.conll", "a O\nb\nc O\n", TOKENS)[0]) == [(["a", "b", "c"], ["O", "O"])]
    assert work.read("b.conll", "a\n#b\n\nc\n", TOKENS)[0] == [{"tokens": '["a","#b"]'}, {"tokens": '["c"]'}]


def test_a_damaged_sentence_is_rejected_alone(work):
    content = "نعم O\n\nلا O\n".encode() + b"\xff O\n\n" + "ربما O\n".encode()
    rows, lines, rejects = work.read("a.conll", content, TOKENS)
    assert (len(rows), lines, rejects) == (2, [1, 6], {4: "it holds bytes that are not UTF-8"})


@pytest.mark.parametrize("name", ["a.conllu", "a.conll"])
def test_conllu_has_no_ranges_or_empty_nodes_and_rejects_broken_sentences(work, name):
    sound = "# sent_id = s1\n" + word("1-2", "للبيت", "_") + word(1, "ل", "ADP") + word(2, "البيت", "NOUN")
    sound += word("2.1", "ذهب", "VERB") + word(3, "100 000", "NUM")
    run_together = word(1, "a", "X") + "# sent_id = s3\n" + word(1, "b", "X")
    rows, lines, rejects = work.read(name, f"{sound}\n{run_together}\n1\tshort\n", TOKENS)
    assert tagged(rows) == [(["ل", "البيت", "100 000"], ["ADP", "NOUN", "NUM"])]
    assert (rows[0]["sent_id"], rows[0]["deprels"], lines) == ("s1", '["root","root","root"]', [1])
    assert list(rejects) == [10, 12]
    assert "not numbered" in rejects[10]
    assert "10 cells" in rejects[12]


def test_any_token_survives_any_block_boundary(work, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 23)
    tokens = st.lists(st.text('a"\\,[ق😀\x01\xa0', min_size=1, max_size=5), min_size=1, max_size=5)

    @settings(max_examples=25)
    @given(st.lists(tokens, min_size=1, max_size=6))
    def survives(sentences):
        sentences = [["start"], *sentences]
        content = "\n".join("".join(f"{token}\tO\n" for token in sentence) for sentence in sentences)
        expected = [(sentence, ["O"] * len(sentence)) for sentence in sentences]
        assert tagged(work.read("a.conll", content, TOKENS)[0]) == expected

    survives()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (written("{token} {tag}\n"), "conll"),
        ("we PRON\nswim VERB\n\nyou PRON\nrun VERB\n\nthey PRON\nsit VERB\n", "conll"),
        (word(1, "a", "X") + word(2, "b", "X"), "conllu"),
        ("the soup was cold\tO\nthe bread was warm\tB-X\n", None),
        ("good morning\n\ngood night\nsleep well\n\nsee you\n", None),
        ("cold\tneg\nwarm\tpos\nstale\tneg\nfresh\tpos\n", None),
        ("sentence\tword\ttag\n1\tin\tO\n1\tTyre\tB-LOC\n2\tyes\tO\n", None),
        ("1" + "\tthe soup was cold" * 9 + "\n", None),
        ("1\tthe soup was cold" + "\t0" * 8 + "\n", None),
        ("", None),
    ],
)
def test_conll_is_told_from_other_text(work, content, expected):
    with request_for(work, "a.txt", content) as request:
        assert conll_format(request) == expected


@pytest.mark.parametrize("block_bytes", [30, 1 << 20])
@pytest.mark.parametrize("second_id", ["", "s1"])
def test_a_table_of_tokens_is_merged_into_sentences(work, monkeypatch, block_bytes, second_id):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block_bytes)
    content = f'sent,word,tag,part\ns1,in,O,a\n{second_id},Tyre,B-LOC,a\ns2,x,O,b\ns3,"""",O,a\ns3,so,,a\n'
    rows, lines, _ = work.read("a.csv", content, {"text": "word"}, sentence_id="sent", where={"part": "a"})
    assert lines == [2, 5]
    assert rows == [
        {"sent": "s1", "word": '["in","Tyre"]', "tag": '["O","B-LOC"]', "part": "a"},
        {"sent": "s3", "word": '["\\"","so"]', "tag": '["O",""]', "part": "a"},
    ]


def test_a_txt_file_is_lines_unless_it_has_a_header(work):
    assert work.read("a.txt", 'yes, "so"\n\nno\n\n \n')[:2] == (
        [{"text": 'yes, "so"'}, {"text": ""}, {"text": "no"}],
        [1, 2, 3],
    )
    assert work.read("b.txt", "id,text\n1,no\n")[0] == [{"id": "1", "text": "no"}]
    assert work.read("c.orig", "text\na\tb\n", format="txt")[0] == [{"text": "text"}, {"text": "a\tb"}]
