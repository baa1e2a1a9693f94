"""Preference pairs: an answer that was chosen, and one that was rejected."""

from collections.abc import Iterator

from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_PAIRS = (
    *(("chosen", "rejected"), ("preferred", "dispreferred"), ("preferred", "rejected"), ("accepted", "rejected")),
    *(("winner", "loser"), ("good", "bad"), ("better", "worse")),
)
_FORMS = (
    "{}",
    "{}_response",
    "response_{}",
    "{}_answer",
    "answer_{}",
    "{}_completion",
    "{}_text",
    "text_{}",
    "sentence_{}",
)


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    sample = evidence.sample
    for words in _PAIRS:
        for form in _FORMS:
            pair = sample.named(form.format(word) for word in words)
            if len(pair) < 2 or all(column.is_categorical or column.numbers for column in pair):
                continue
            chosen, rejected = (column.name for column in pair)
            chats = [c.name for c in sample.columns.values() if c not in pair and c.shape == "chat"]
            # With no column for the prompt, it is inside both answers.
            text = [name for name in evidence.text if name not in (chosen, rejected)] or chats[:1] or [chosen]
            roles = {"text": text, "chosen": [chosen], "rejected": [rejected]}
            yield Proposal(Weight.EVIDENT, roles, excludes=("reference",))
