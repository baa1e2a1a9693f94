"""The checks of tags, choices, preferences, conversations, votes and labels."""

import random

import pytest
from support.deliveries import texts

TAGGED = {"tokens": "tokens", "tags": "tags"}
CHOICES = {"text": "text", "choices": ["A", "B", "C"], "label": "key"}
PAIRS = {"text": "text", "chosen": "good", "rejected": "bad"}
RATED = {"id": "id", "text": "text", "label": "y", "rater": "who"}


def tagged(*rows):
    tags = [[tag.replace("+", " ") for tag in row.split()] for row in rows]
    return [{"tokens": [f"w{n}" for n in range(len(own))], "tags": own} for own in tags]


def chat(*turns):
    return {"text": [turn if isinstance(turn, dict) else {"role": turn[0], "content": turn[1]} for turn in turns]}


def test_tags_must_fit_the_tokens_and_the_first_split_s_scheme(work):
    train = tagged("B-PER I-PER O", "B-ORG I-ORG+B-LOC I-LOC+I-ORG", "O B-LOC")
    test = tagged("I-PER O", "O I-LOC", "B-PER I-LOC", "0 B-PER", "B-PER E-PER", "O B-FOOD", "B-LOC B-LOC")
    test.append({"tokens": ["a", "b"], "tags": ["O"]})
    files = {"train.jsonl": train, "test.jsonl": test}
    found = work.audit(files, "tag_sequences", columns=TAGGED, tags=["PER", "ORG", "LOC"])
    assert found.status("tag_sequences", "train") == "pass"
    assert found.found("tag_sequences", "line", "value", "reason") == [
        (1, "w0 I-PER", "token 1 continues an entity that has not begun, which IOB2 forbids"),
        (2, "w1 I-LOC", "token 2 continues an entity that has not begun, which IOB2 forbids"),
        (3, "w1 I-LOC", "token 2 continues an entity that has not begun, which IOB2 forbids"),
        (4, "w0 0", "token 1 has an unknown tag"),
        (5, "w1 E-PER", "token 2 has a tag that IOB2 does not use"),
        (6, "w1 B-FOOD", "token 2 has an unknown tag"),
        (8, None, "tokens and tags differ in number: 2 and 1"),
    ]
    figures = [("tokens", None), ("entities", None), ("entities", "LOC")]
    assert [found.figure(name, "train", part) for name, part in figures] == [8, 4, 2]


def test_class_ids_take_their_names_from_the_contract(work):
    files = {"a.jsonl": [{"tokens": ["a", "b"], "tags": ids} for ids in ([1, 2], [1, 2], [0, 1], [0, 2], [0, 3])]}
    found = work.audit(files, "tag_sequences", columns=TAGGED, tags=["O", "B-PER", "I-PER"])
    assert (found.found("tag_sequences", "line"), found.figure("entities", "a", "PER")) == ([4, 5], 4)
    plain = work.audit(files, "tag_sequences", columns=TAGGED)
    assert (plain.status("tag_sequences", "a"), plain.figure("tokens", "a", "0")) == ("pass", 3)


@pytest.mark.parametrize(
    "keys",
    [
        ["A", "c", "(C)", "B.", "D"],
        ["أ", "ج", "جـ", "ب", "د"],
        ["ا", "ت", "ت", "ب", "ث"],
        ["0", "2", "2.0", "1", "3"],
        ["١", "3", "3", "2", "4"],
        ["3", "x  y", "x y", "7", "1"],
    ],
)
def test_a_key_is_a_letter_an_index_or_a_text(work, keys):
    rows = texts(*"pqrst", A="33333", B="77777", C=["x y"] * 5, key=keys)
    rows += rows[:4]
    found = work.audit({"a.csv": rows}, "choices", columns=CHOICES)
    assert found.found("choices", "line", "value") == [(6, keys[4])]
    assert [found.figure("label_rows", "a", position) for position in "ABC"] == [2, 2, 4]


def test_blank_and_repeated_choices_but_not_fewer_choices_by_design(work):
    rows = texts(*"pqrs", A=["a", "", "Aa", "a"], B=["b", "b", "AA", "b"], C=["a ", "c", "aa", ""], key="AAAA")
    assert work.audit({"a.csv": rows}, "choices", columns=CHOICES).found("choices", "line", "reason") == [
        (2, "choice C repeats choice A"),
        (3, "choice A is blank"),
        (5, "choice C is blank"),
    ]
    short = texts(*"tuvwx", A="yyyyy", B="nnnnn", key="ABABA")
    assert work.audit({"a.csv": rows + short}, "choices", columns=CHOICES).found("choices", "line") == [2, 3]
    short[0]["key"] = "C"
    assert len(work.audit({"a.csv": rows + short}, "choices", columns=CHOICES).found("choices", "line")) == 8


def test_a_list_of_choices_with_several_keys(work):
    rows = texts(*"pqrs", options=[["a", "b", "c"], ["a", "b"], ["a"], "a or b"], key=[[0, 2], [1, 2], [0], [0]])
    found = work.audit({"a.jsonl": rows}, "choices", columns=CHOICES | {"choices": "options"})
    assert found.found("choices", "line", "reason") == [
        (2, "the key names none of the choices, counting from 0"),
        (3, "it has fewer than two choices"),
        (4, "the choices are not a list"),
    ]


def test_preference_pairs(work):
    train = texts(*"pqrs", good=["a", "b ", "", "a"], bad=["b", "b", "c", "b"])
    files = {"train.csv": train, "test.csv": texts(*"pz", good="bb", bad="aa")}
    found = work.audit(files, "preference_pairs", columns=PAIRS)
    assert found.found("preference_pairs", "split", "line", "partner_line") == [
        ("train", 3, None),
        ("train", 4, None),
        ("test", 2, 2),
    ]


def test_preference_pairs_with_the_prompt_inside_both_answers(work):
    yes, no, nothing = (f"\n\nHuman: Is it far?\n\nAssistant:{answer}" for answer in (" Yes.", " No.", " "))
    rows = [{"good": yes, "bad": no}, {"good": no, "bad": yes}, {"good": no, "bad": nothing}]
    rows.append({"good": yes + no, "bad": yes + "\n\nAssistant: Very."})
    found = work.audit({"a.jsonl": rows}, "preference_pairs,chat_turns", columns=PAIRS | {"text": "good"})
    assert found.found("chat_turns", "line", "reason") == [
        (3, "turn 2 of the rejected one is blank"),
        (4, "turn 3 of the rejected one has the speaker of the turn before it"),
    ]
    assert found.found("preference_pairs", "line", "partner_line") == [(2, 1), (3, None)]


def test_every_turn_of_a_conversation_is_checked(work):
    ask, answer = ("user", "q"), ("assistant", "a")
    call = {"role": "assistant", "content": None, "tool_calls": [{"name": "weather"}]}
    rows = [
        chat(("system", ""), ask, call, ("tool", "21"), ("tool", ""), answer),
        chat(("عميل", "q"), ("موظف", "a"), ("عميل", "thanks")),
        chat(ask, ("assistant", " "), ask, answer),
        chat(("عميل", "q"), ("موظف", "a"), ("موظف", "b")),
        chat(ask, ("system", "s"), ask, answer),
        chat(ask, answer, ask),
        chat(),
    ]
    assert work.audit({"a.jsonl": rows}, "chat_turns").found("chat_turns", "line", "reason") == [
        (3, "turn 2 is blank"),
        (4, "turn 3 has the speaker of the turn before it"),
        (5, "turn 3 has the speaker of the turn before it"),
        (6, "the conversation ends with no answer"),
        (7, "the conversation has no turns"),
    ]
    prompts = [chat(ask, answer, ask) | {"good": "a", "bad": "b"}]
    assert work.audit({"a.jsonl": prompts}, "chat_turns", columns=PAIRS).status("chat_turns", "a") == "pass"
    for columns, status in (({"text": "text"}, "warn"), ({"text": "text", "reference": "text"}, "fail")):
        assert work.audit({"a.jsonl": [chat(ask)]}, "chat_turns", columns=columns).status("chat_turns", "a") == status


def test_answers_that_are_whole_conversations_are_compared_and_checked_whole(work):
    def talk(first):
        return chat(("user", "q"), ("assistant", first), ("user", "thanks"), ("assistant", "welcome"))["text"]

    call = [{"role": "assistant", "content": None, "tool_calls": [{"name": "weather"}]}]
    rows = texts(
        *"pqrs", good=[talk("a"), talk("a"), talk("a"), call], bad=[talk("b"), talk("a "), talk(""), talk("b")]
    )
    found = work.audit({"a.jsonl": rows}, "preference_pairs,chat_turns", columns=PAIRS)
    assert found.found("preference_pairs", "line") == [2]
    assert found.found("chat_turns", "line", "reason") == [(3, "turn 2 of the rejected one is blank")]


def ratings(careless, values):
    """Four raters of 80 items, who mostly give the true value. The last gives what `careless` makes of it."""
    chance = random.Random(0)
    for item in range(80):
        true = chance.choice(values)
        votes = [true if chance.random() < 0.85 else chance.choice(values) for _ in range(4)]
        yield item, [*votes[:3], careless(votes[3])]


@pytest.mark.parametrize(("role", "values"), [("label", "abc"), ("score", [1, 2, 3, 4, 5])])
def test_a_rater_who_stands_out_in_rows_or_in_columns(work, role, values):
    def as_rows(careless):
        rows = [
            {"id": f"{item}-{n}", "text": f"t{item}", "who": f"r{n}", "y": vote}
            for item, votes in ratings(careless, values)
            for n, vote in enumerate(votes)
        ]
        return work.audit({"a.csv": rows}, "raters", columns={"id": "id", "text": "text", "rater": "who", role: "y"})

    assert as_rows(lambda vote: vote).status("raters") == "pass"
    by_row = as_rows(lambda _: values[0])
    assert (by_row.status("raters"), by_row.found("raters", "value")) == ("warn", ["r3"])
    names = ["r0", "r1", "r2", "r3"]
    wide = [
        {"text": f"t{item}", "y": votes[0]} | dict(zip(names, votes, strict=True))
        for item, votes in ratings(lambda _: values[0], values)
    ]
    by_column = work.audit({"a.csv": wide}, "raters", columns={"text": "text", "votes": names, role: "y"})
    assert by_column.found("raters", "value") == ["r3"]
    for name, part in (("agreement.alpha", None), ("rater.agreement", "r1"), ("rater.kappa", "r3")):
        assert by_column.figure(name, "a", part) == pytest.approx(by_row.figure(name, "a", part))
    assert (("agreement.fleiss_kappa", "a", None) in by_row.figures) == (role == "label")


def test_agreement_of_delimited_votes_by_dialect_and_gold_against_them(work):
    rows = texts(*"pqrs", y="ABab", votes=["a, a, a", "a;a;b", "a|b|c", "a,,b"], d="EEGG")
    columns = {"text": "text", "label": "y", "votes": "votes", "dialect": "d"}
    found = work.audit({"a.csv": rows}, "raters,gold_votes", columns=columns)
    assert found.found("gold_votes", "line", "suggestion", "reason") == [
        (3, "a", "2 of its 3 votes are for another label")
    ]
    assert found.figure("agreement.alpha", "a") == pytest.approx(1 - 10 * 7 / (11**2 - 7**2 - 3**2 - 1))
    assert found.figure("agreement.alpha", "a", "E") == pytest.approx(0)
    assert ("agreement.fleiss_kappa", "a", None) not in found.figures
    assert found.status("raters") == "skipped"


def reviews(count, seed, shuffled=False):
    chance, rows = random.Random(seed), []
    words = {"pos": ["رائع", "ممتاز", "نظيف", "هادئ"], "neg": ["سيئ", "مزعج", "قذر", "بطيء"]}
    for _ in range(count):
        label, filler = chance.choice(["pos", "neg"]), "".join(chance.choices("ابتجدرسعلمن  ", k=25))
        rows.append(
            {"text": f"{filler} {chance.choice(words[label])}", "y": chance.choice(list(words)) if shuffled else label}
        )
    return rows


@pytest.mark.parametrize(
    ("train", "test", "status", "splits"),
    [
        (reviews(150, 0), reviews(60, 1), "pass", []),
        (reviews(150, 0, shuffled=True), reviews(60, 1, shuffled=True), "warn", [None]),
        (reviews(300, 0), reviews(250, 1, shuffled=True), "warn", ["test"]),
        (reviews(100, 0, shuffled=True), reviews(60, 1), "skipped", []),
        ([row | {"y": "pos"} for row in reviews(30, 0)], texts("t", y=["pos"]), "fail", [None]),
    ],
)
def test_label_signal(work, train, test, status, splits):
    columns = {"text": "text", "label": "y"}
    found = work.audit({"train.csv": train, "test.csv": test}, "label_signal", columns=columns, labels=["pos", "neg"])
    assert (found.status("label_signal"), found.found("label_signal", "split")) == (status, splits)


@pytest.mark.parametrize(("per", "status"), [("dialect", "warn"), ("target", "skipped")])
def test_a_label_that_depends_on_a_further_column_need_not_show_in_the_text(work, per, status):
    rows = [row | {"dialect": "gulf", "target": "room"} for row in reviews(220, 0, shuffled=True)]
    columns, checks = {"text": "text", "label": "y", "dialect": "dialect"}, {"label_conflicts": {"per": [per]}}
    found = work.audit({"a.csv": rows}, "label_signal", columns=columns, checks=checks)
    assert found.status("label_signal") == status


def test_choices_are_compared_without_their_own_marks(work):
    options = [
        ["A)12", "B)7", "C)12"],
        ["أ- نعم", "ب- ", "جـ- لا"],
        ["(a) up", "(b) down", "(c) Up"],
        ["1: 3", "2: 3", "4: 3"],
        ["C. Okafor", "D. Okafor", "E. Okafor"],
    ]
    rows = texts(*"pqrst", options=options, key="AAAAA")
    found = work.audit({"a.jsonl": rows}, "choices", columns=CHOICES | {"choices": "options"})
    assert found.found("choices", "line", "reason") == [(1, "choice C repeats choice A"), (2, "choice B is blank")]


def test_a_type_in_another_letter_case_and_a_split_with_one_tag(work):
    train = tagged("B-Per O", "B-PER I-PER", "O B-PER")
    files = {"train.jsonl": train, "dev.jsonl": tagged("B-per"), "test.jsonl": tagged(*["O O"] * 50)}
    found = work.audit(files, "tag_sequences", columns=TAGGED)
    assert found.found("tag_sequences", "value")[:3] == ["w0 B-Per", "w0 B-per", "O"]
    assert [found.status("tag_sequences", split) for split in ("train", "dev", "test")] == ["fail", "fail", "warn"]
    listed = work.audit(files, "tag_sequences", columns=TAGGED, tags=["PER", "Per", "per"])
    assert listed.flagged() == {("tag_sequences", "test"): "fail"}


@pytest.mark.parametrize(("usual", "respelt"), [(["0", "1"], ["0.0", "1.0"]), (["no", "yes"], ["No ", "YES"])])
def test_a_rater_whose_column_is_only_spelt_otherwise_agrees(work, usual, respelt):
    rows = texts(*map(str, range(30)), a=usual * 15, b=usual * 15, c=respelt * 15)
    audit = work.audit({"a.csv": rows}, "raters", columns={"text": "text", "votes": list("abc")})
    assert (audit.status("raters"), audit.figure("agreement.alpha", "a")) == ("pass", 1)
