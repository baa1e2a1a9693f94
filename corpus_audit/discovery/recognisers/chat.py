"""Conversations: a list of turns, each with its speaker."""

from collections.abc import Iterator

from corpus_audit.discovery.proposals import Evidence, Proposal, Weight
from corpus_audit.discovery.recognisers.translation import parallel_turns
from corpus_audit.readers.typed.turns import ANSWERING

_ANSWER_NAMES = ("completion", "response", "answer", "output", "reference", "target", "ideal")


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    if parallel_turns(evidence):
        return
    for column in evidence.sample.columns.values():
        if column.shape != "chat":
            continue
        roles = {"text": [column.name]}
        turns = [turn for turn in column.items if isinstance(turn, dict)]
        is_answered = any(str(value).lower() in ANSWERING for turn in turns for value in turn.values())
        answers = [c for c in evidence.sample.named(_ANSWER_NAMES) if c is not column and (c.is_text or c.shape)]
        if answers:
            roles["reference"] = [answers[0].name]
        elif is_answered:
            roles["reference"] = [column.name]
        yield Proposal(Weight.EVIDENT, roles)
