"""Answers that have slipped against their questions, though they do not follow them in length."""

import random

import pytest
from support.deliveries import texts

COLUMNS = {"text": "text", "reference": "answer"}


def questions_and_answers(rows):
    draw = random.Random(0)

    def name():
        return "".join(draw.choices("bdfklmnrstaeiou", k=7))

    topics = [f"{name()} {name()}" for _ in range(rows)]
    questions = [f"Tell me {'please ' * draw.randrange(20)}about {topic}" for topic in topics]
    return questions, [f"{topic} is {'very ' * draw.randrange(30)}like {name()}" for topic in topics]


@pytest.mark.parametrize(("blocks", "role"), [(60, "reference"), (1, "reference"), (60, "chosen")])
def test_the_answers_below_a_deleted_cell_are_found(work, monkeypatch, blocks, role):
    monkeypatch.setattr("corpus_audit.tasks.slipped_answers._SAMPLED_BLOCKS", blocks)
    questions, answers = questions_and_answers(301)
    rows = texts(*questions[:300], answer=answers[:120] + answers[121:], other=answers)
    columns = COLUMNS if role == "reference" else {"text": "text", "chosen": "answer", "rejected": "other"}
    found = work.audit({"a.jsonl": rows}, "alignment", columns=columns)
    assert found.found("alignment", "line", "partner_line") == [(line, line + 1) for line in range(121, 300)]
    assert "belongs 1 row further down" in found.found("alignment", "reason")[0]


def test_sound_answers_pass_and_a_dialogue_s_next_turn_is_no_slip(work):
    questions, answers = questions_and_answers(80)
    files = {"a.jsonl": texts(*questions, answer=answers), "b.jsonl": texts(*questions[:-1], answer=questions[1:])}
    found = work.audit(files, "alignment", columns=COLUMNS)
    assert (found.status("alignment", "a"), found.status("alignment", "b")) == ("pass", "skipped")
