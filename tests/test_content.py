"""Junk, personal data and damaged text in an audit. All rows are model-written."""

import datetime

import pyarrow as pa
import pytest
from support.deliveries import texts, workbook

from corpus_audit.text.junk.finding import ColumnStyle, Kind, junk_by_row

SOUND = [f"وصل الطرد رقم {number} إلى المخزن هذا الصباح" for number in range(40)]


def junk(cell, purpose="reference", other=None, **style):
    found = junk_by_row(pa.array([cell]), ColumnStyle(purpose, **style), pa.array([other], pa.string()))
    return next(((each.kind, cell[each.start : each.end], each.is_minor) for _, each in found), None)


def marked(audit, check):
    rows = audit.found(check, "marked_in", "text", "value", "span_start", "span_end")
    return [(value if where == "value" else text)[int(start) : int(end)] for where, text, value, start, end in rows]


@pytest.mark.parametrize(
    ("cell", "kind", "words"),
    [
        (" n/a. ", Kind.PLACEHOLDER, "n/a"),
        ("{{Your reply}}", Kind.PLACEHOLDER, "{{Your reply}}"),
        ("[ادخل الترجمه هنا]", Kind.PLACEHOLDER, "[ادخل الترجمه هنا]"),
        ("nan", Kind.PLACEHOLDER, "nan"),
        ("؟؟ ...", Kind.NO_WORDS, "؟؟ ..."),
        ("Unfortunately, I can’t fulfil this request.", Kind.REFUSAL, "Unfortunately, I can’t fulfil this request"),
        ("عُذراً، لكن لا يمكنني تلبية طلبك", Kind.REFUSAL, "عُذراً، لكن لا يمكنني تلبية طلبك"),
        ("Well, as an AI, I never eat.", Kind.BOILERPLATE, "as an AI, I"),
        ("بصفتى نموذجًا لغويًا لا أسافر", Kind.BOILERPLATE, "بصفتى نموذجًا لغويًا"),
        ("بالطبع! إليك الترجمة بالمصري: رايح فين؟", Kind.BOILERPLATE, "بالطبع! إليك الترجمة بالمصري:"),
        ("Certainly, here are three ideas:", Kind.BOILERPLATE, "Certainly, here are three ideas:"),
        ("😀 قال:" + "ثم عاد " * 7, Kind.LOOP, "ثم عاد " * 7),
        ("他说" + "我们明天见" * 12, Kind.LOOP, "我们明天见" * 12),
        ("the end of it</span> came", Kind.MARKUP, "</span>"),
        ("معلش، مقدرش أساعدك", Kind.REFUSAL, "معلش، مقدرش أساعدك"),
        ("رايح فين؟ I hope this translation helps!", Kind.BOILERPLATE, "I hope this translation"),
        ("تمام<|im_end|>", Kind.MARKUP, "<|im_end|>"),
    ],
)
def test_junk_is_named_and_marked(cell, kind, words):
    assert junk(cell) == (kind, words, False)


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "😂😂😂😂😂😂😂😂😂😂😂😂",
            "ه" * 60,
            "ha " * 20,
            "هه " * 15,
            "جمي" + "ي" * 40 + "ل",
            ":)",
            "-_-",
            "42",
            "3/4",
            "[]",
        ),
        *("يارب " * 5, "0, " * 30, "x < y and z > w", "<t1>أهلا</t1>", "[PHONE]", "[Applause]", "None of them came."),
        *("Sorry, I can't come tonight.", "آسف، لا أستطيع الحضور غدا", "I can't help with that box, it is heavy."),
        *("Here is the key.", "She works as an AI researcher.", 'It said "as an AI, I cannot" again.'),
        *("Sure, here is a poem:\nRain on the roof", "```html\n<p>Hello</p>\n```", "print(x)\n" * 12),
    ],
)
def test_sound_text_is_no_junk(cell):
    assert junk(cell) is None


def test_junk_is_judged_by_its_row_and_its_column():
    assert junk("آسف، لا يمكنني تنفيذ هذا الطلب", other="Sorry, I cannot process this request") is None
    assert junk("آسف، لا أستطيع الإجابة", other="Sorry, I have no answer") is None
    assert junk("Sorry, I can't answer now, I am driving", "text") is None
    assert junk("اضغط <b>حفظ</b>", other="Press <b>Save</b>") is None
    assert junk("<li>Tea</li>", other="Write HTML for one item") is None
    assert junk("Here is the translation: hola", "reply") is None
    assert junk("None", is_terse=True) is junk("?", is_terse=True) is junk("N/A", is_optional=True) is None
    assert junk("Here is a shorter version: Go.", other="Trim this")[::2] == (Kind.BOILERPLATE, True)
    assert junk("salt &amp; pepper") == (Kind.MARKUP, "&amp;", True)
    assert junk("I cannot assist with that. " + " ".join(SOUND))[::2] == (Kind.REFUSAL, True)


@pytest.mark.parametrize(
    ("bad", "count", "status"), [("TODO", 4, "warn"), ("TODO", 6, "fail"), ("a &gt; b", 20, "warn")]
)
def test_junk_warns_and_then_fails(work, bad, count, status):
    audit = work.audit({"train.csv": texts(*SOUND, *[bad] * count)}, only=["junk_text"])
    assert (audit.status("junk_text", "train"), audit.checks["junk_text", "train"].count) == (status, count)


def test_the_earlier_turns_of_chosen_and_rejected_conversations_are_read(work):
    def said(question="And how far is it?", early="It is in the north.", last="An hour by train."):
        turns = [("user", "Where is Irbid?"), ("assistant", early), ("user", question), ("assistant", last)]
        return [{"role": role, "content": content} for role, content in turns]

    pairs = [
        (said(), said(last="Far.")),
        (said(early="[insert answer here]"), said()),
        (said(), said(early="[insert answer here]")),
        (said(question="And how f\ufffdr is it?"), said()),
        (said(), said(question="Write to layla@example.com")),
    ]
    rows = [{"text": "Where is Irbid?", "good": good, "bad": bad} for good, bad in pairs]
    columns = {"text": "text", "chosen": "good", "rejected": "bad"}
    audit = work.audit({"a.jsonl": rows}, "junk_text,text_hygiene,personal_data", columns=columns)
    assert audit.found("junk_text", "line", "value") == [(2, "[insert answer here]")]
    assert audit.found("text_hygiene", "line", "value") == [(4, "And how f\ufffdr is it?")]
    assert audit.found("personal_data", "line") == [5]


def test_a_chosen_conversation_is_read_whole_when_it_is_also_the_reference(work):
    chat = [{"role": "user", "content": "Where is Irbid?"}]
    good = [{"role": "user", "content": "Write to layla@example.com"}, {"role": "assistant", "content": "I will."}]
    columns = {"text": "chat", "reference": "good", "chosen": "good", "rejected": "bad"}
    audit = work.audit({"a.jsonl": [{"chat": chat, "good": good, "bad": "No."}]}, "personal_data", columns=columns)
    assert audit.found("personal_data", "line") == [1]


def test_turns_and_chosen_answers_are_read_but_a_rejected_one_may_be_junk(work):
    def row(early="It is in the north.", chosen="Take the morning train.", rejected="Walk there.", system="Be brief."):
        said = [("system", system), ("user", "Where is it?"), ("assistant", early), ("user", "How do I go?")]
        return {"chat": [{"role": r, "content": c} for r, c in said], "good": chosen, "bad": rejected}

    rows = [row(), row(early="TBD"), row(chosen="I cannot assist with that."), row(rejected="TBD, a@example.com")]
    rows.append(row(system="Our line is +20 111 234 5678. Be bri\ufffdf."))
    columns = {"text": "chat", "chosen": "good", "rejected": "bad"}
    audit = work.audit({"train.jsonl": rows}, only=["content", "text_hygiene"], columns=columns)
    assert audit.found("junk_text", "line", "reason") == [
        (2, "'chat' is a placeholder"),
        (3, "'good' is a model's refusal"),
    ]
    assert audit.found("junk_text", "warn_only") == [False, True]
    assert marked(audit, "junk_text") == ["TBD", "I cannot assist with that"]
    assert marked(audit, "personal_data") == ["a@example.com", "+20 111 234 5678"]
    assert marked(audit, "text_hygiene") == ["\ufffd"]


def test_personal_data_gives_one_finding_for_a_row_and_never_quotes_it(work):
    rows = texts(
        "😀 كلمني ٠٥٥١٢٣٠٩٨٧ أو b@example.com",
        "موعدنا 2031-04-09",
        "hi",
        reply=["x@example.com", "ok", "c@example.com"],
    )
    audit = work.audit({"train.csv": rows}, only=["personal_data"], columns={"text": "text", "reference": "reply"})
    assert audit.status("personal_data", "train") == "warn"
    assert audit.found("personal_data", "reason") == [
        "'text' holds a phone number and an e-mail address",
        "'reply' holds an e-mail address",
    ]
    assert marked(audit, "personal_data") == ["٠٥٥١٢٣٠٩٨٧", "c@example.com"]


def test_a_mojibake_finding_points_at_the_damaged_character(work):
    audit = work.audit({"train.csv": texts("a café, a cafÃ©", "voilÃ\xa0 tout", "Ã©tage")}, only=["text_hygiene"])
    assert marked(audit, "text_hygiene") == ["Ã©", "Ã\xa0", "Ã©"]
    assert audit.found("text_hygiene", "reason")[0].endswith("(U+00C3 at character 14)")


@pytest.mark.parametrize(("text", "status"), [("ﻻ والله ما أدري ﮪذا وﻻ ذاك", "warn"), ("ﻭﺻﻞ ﺍﻟﻄﺮﺩ ﺇﻟﻰ ﺍﻟﺒﻴﺖ", "fail")])
def test_typed_presentation_forms_never_fail_but_a_pdf_s_do(work, text, status):
    audit = work.audit({"train.csv": texts(*[f"{text} {n}" for n in range(8)])}, only=["text_hygiene"])
    assert audit.status("text_hygiene", "train") == status


def test_cells_that_became_dates_are_found_unless_dates_are_meant(work):
    day = datetime.date(2025, 2, 3)
    rows = [
        ["Two thirds?", day],
        ["The ratio?", datetime.time(3, 2)],
        ["When is the fair?", day],
        ["A range?", "4-Jun"],
    ]
    rows += [[f"Name colour {n}", "red"] for n in range(6)]
    dated = [[f"Event {n}", day] for n in range(6)]
    files = {name: workbook({"s": [["text", "answer"], *own]}) for name, own in (("a.xlsx", rows), ("b.xlsx", dated))}
    audit = work.audit(files, only=["text_hygiene"], columns={"text": "text", "reference": "answer"})
    assert audit.found("text_hygiene", "split", "value") == [("a", "2025-02-03"), ("a", "03:02:00"), ("a", "4-Jun")]


def test_every_role_with_words_is_read(work):
    damaged = "d@example.com \ufffd"
    sound = {"text": "Pick one", "refs": ["a", "b"], "mt": "c", "A": "yes", "B": "no", "votes": ["A", "B"]}
    changes = [{}, {"refs": ["a", damaged]}, {"mt": damaged}, {"B": damaged}, {"votes": ["A", "\ufffd"]}]
    columns = {"text": "text", "reference": "refs", "output": "mt", "choices": ["A", "B"], "votes": "votes"}
    audit = work.audit(
        {"a.jsonl": [sound | each for each in changes]}, only=["content", "text_hygiene"], columns=columns
    )
    assert marked(audit, "personal_data") == ["d@example.com"] * 3
    assert marked(audit, "text_hygiene") == ["\ufffd"] * 4


def test_empty_and_blank_splits_have_nothing_to_find(work):
    work.write({"items.csv": texts("an item")}, under="exam")
    files = {"a.jsonl": texts(None, "", " ", n=[1, 2, 3]), "b.csv": "text\n", "c.jsonl": texts(None, n=[1])}
    benchmarks = {"exam": {"source": "exam", "files": "items.csv"}}
    audit = work.audit(files, only=["content", "text_hygiene", "contamination", "similarity"], benchmarks=benchmarks)
    assert audit.flagged() == {}
    assert audit.figure("leakage.contained", "c") == 0


def test_lone_stops_in_tokenized_data_only_warn(work):
    rows = [{"words": ["."], "ner": ["O"]}] * 6 + [{"words": text.split(), "ner": ["O"] * 8} for text in SOUND[:6]]
    audit = work.audit({"a.jsonl": rows}, only=["junk_text"], columns={"tokens": "words", "tags": "ner"})
    assert (audit.status("junk_text", "a"), audit.checks["junk_text", "a"].count) == ("warn", 6)


def test_a_header_that_joined_files_repeat_is_found(work):
    content = "text,kind (1)\ngood,yes\n\ufefftext,kind (1)\ntext,no\nbad,kind (1)\n"
    audit = work.audit({"a.csv": content}, only=["text_hygiene"], columns={"text": "text", "label": "kind (1)"})
    assert audit.found("text_hygiene", "line") == [3]


SAID_EARLIER = [
    {"role": "user", "content": "write to salma.k@mailbox.net"},
    {"role": "assistant", "content": "noted"},
]


@pytest.mark.parametrize(
    ("cell", "columns", "settings"),
    [
        (SAID_EARLIER, {"chosen": "y", "rejected": "other"}, {}),
        (SAID_EARLIER, {"chosen": "other", "rejected": "y"}, {}),
        (SAID_EARLIER, {"reference": "y"}, {}),
        ("write to salma.k@mailbox.net", {}, {"spans": {"column": "s", "over": "y"}}),
    ],
)
def test_personal_data_is_found_in_earlier_turns_and_in_the_passage_of_the_spans(work, cell, columns, settings):
    files = {"a.jsonl": texts("a question", y=[cell], other=["an answer"], s=[[]])}
    audit = work.audit(files, "personal_data", columns={"text": "text"} | columns, **settings)
    assert audit.found("personal_data", "reason") == ["'y' holds an e-mail address"]
