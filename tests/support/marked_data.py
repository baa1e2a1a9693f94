"""Faulty data of each kind of task, and a way to put a marker in every cell of it. The rows are model-written."""

from typing import NamedTuple

MARK = "zqxmark"
PROBE = {"probe": {"model": "char-ngram"}}


class DataSet(NamedTuple):
    rows: list
    settings: dict
    provoked: str
    """The checks that must have findings, between spaces."""


def marked(value):
    """A cell, or each text inside it, with the marker. A turn's role is left alone, or it would be no turn."""
    if isinstance(value, dict):
        return {key: each if key == "role" else marked(each) for key, each in value.items()}
    if isinstance(value, list):
        return [marked(each) for each in value]
    return f"{value} {MARK}" if isinstance(value, str) else value


def _classified_rows():
    """Rows that repeat, conflict, are blank, damaged or junk, and hold personal data."""
    faulty = ["repeated", "repeated", "Repeated!", "broken \ufffd", "As an AI language model, I cannot", "<p>x</p>"]
    faulty += ["call +20 100 123 4567", "این یک جمله فارسی است که اینجا نیست", None, "كلام " * 9]
    standard = [f"هذه هي الجملة رقم {n} التي يجب أن تكون هنا لأن الذي كتبها لم يكن يريد ذلك" for n in range(60)]
    return [
        {
            "id": f"i{n // 2}",
            "text": text,
            "y": "abA"[n % 3],
            "d": "Egyptian" if n else "EG",
            "g": f"g{n // 4}",
            "target": text if n % 5 else "12 short",
            "other_label": "ab"[n % 2],
        }
        for n, text in enumerate(faulty + standard)
    ]


def _turns(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


_SPAN = {"start": 1, "end": 3, "text": "one", "category": "Accuracy", "severity": "major"}
_ONLY_A = {"type": "expect_column_values_to_be_in_set", "kwargs": {"column": "y", "value_set": ["a"]}}
DATA_SETS = {
    "classes": DataSet(
        _classified_rows(),
        {
            "columns": {"id": "id", "text": "text", "label": "y", "dialect": "d", "group": "g"},
            "labels": ["a", "b"],
            "dialects": {"Egyptian": 100},
            "rows": {"last": 1000},
            "classifiers": PROBE,
            "rules": {"quoting": "select *, text as reason from rows", "crashing": "from rows where text::int > 0"},
            "expectations": {"only_a": _ONLY_A},
            "claims": [{"says": "one label", "value": "a", "sql": "select max(y) as measured from rows"}],
        },
        "values unique_ids text_hygiene size unique_text leakage group_leakage label_conflicts group_labels "
        "similar_text labels dialect_tags dialect_coverage coverage junk_text personal_data language claims "
        "quoting only_a",
    ),
    "translations": DataSet(
        _classified_rows(),
        {"columns": {"text": "text", "reference": "target", "label": "y", "dialect": "d"}},
        "label_spelling copied_reference translation dialect_strength",
    ),
    "ratings": DataSet(
        [
            {"id": str(n // 2), "text": "one", "out": f"one {n // 7}", "sys": "s", "r": f"r{n % 2}", "spans": [_SPAN]}
            for n in range(8)
        ],
        {
            "columns": {"id": "id", "text": "text", "output": "out", "system": "sys", "rater": "r"},
            "spans": {"column": "spans", "taxonomy": "mqm"},
        },
        "span_offsets span_categories rater_copies",
    ),
    "tags": DataSet(
        [{"tokens": ["a", "b"], "tags": tags} for tags in (["I-PER", "O"], ["B-LOC"], ["B-PER", "I-LOC"])],
        {"columns": {"tokens": "tokens", "tags": "tags"}},
        "tag_sequences",
    ),
    "choices": DataSet(
        [{"text": f"q{n}", "options": ["x", "x" if n else "y"], "key": "C" if n % 2 else "A"} for n in range(4)],
        {"columns": {"text": "text", "choices": "options", "label": "key"}},
        "choices",
    ),
    "preferences": DataSet(
        [{"text": "q", "good": good, "bad": bad} for good, bad in ("xx", "xy", "yx")],
        {"columns": {"text": "text", "chosen": "good", "rejected": "bad"}},
        "preference_pairs",
    ),
    "chats": DataSet(
        [{"text": _turns(("user", "q"), ("user", "again"))}, {"text": _turns(("user", "q"), ("assistant", "a"))}],
        {"columns": {"text": "text"}},
        "chat_turns",
    ),
    "votes": DataSet(
        [{"text": f"t{n}", "y": "a", "votes": ["b", "b", "ab"[n % 2]]} for n in range(30)],
        {"columns": {"text": "text", "label": "y", "votes": "votes"}},
        "gold_votes",
    ),
    "raters": DataSet(
        [
            {"id": str(n), "text": f"t{n}", "r": f"r{rater}", "y": "ab"[n % 2] if rater else "a"}
            for n in range(40)
            for rater in range(4)
        ],
        {"columns": {"id": "id", "text": "text", "label": "y", "rater": "r"}},
        "raters",
    ),
}
