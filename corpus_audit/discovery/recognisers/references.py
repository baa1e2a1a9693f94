"""A text as the answer: one reference or several, and a system's output beside them."""

import re
from collections.abc import Iterator

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_NUMBERED = r"(ref|reference|target|tgt|translation|summary|answer|simplification|correction|paraphrase)_?(\d+|[a-d])"
_WORDS = {"reference", "target", "tgt", "translation", "translated", "summary", "answer", "response", "corrected"}


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    texts = [column for column in evidence.others if is_free_text(column) and column.name not in evidence.class_names]
    for column in evidence.named(*vocabulary.OUTPUT):
        if column in texts:
            yield Proposal(Weight.NAMED, {"output": [column.name]})
    # What raters judge for each system is its output, whatever the column is called.
    if evidence.named("system") and evidence.named(*vocabulary.RATER):
        for column in evidence.named("output", "target"):
            if column in texts:
                yield Proposal(Weight.NAMED, {"output": [column.name]})
    named = [column for column in evidence.named(*vocabulary.REFERENCE) if column in texts]
    numbered = [column for column in texts if re.fullmatch(_NUMBERED, column.plain_name)]
    if numbered:
        first = [column for column in named if numbered[0].plain_name.startswith(column.plain_name)]
        yield Proposal(Weight.NAMED, {"reference": [column.name for column in first + numbered]})
    for column in named:
        yield Proposal(Weight.NAMED, {"reference": [column.name]})
    for column in evidence.named("answers", "answer"):
        for inner in evidence.sample.fields(column):
            if inner.name.rpartition(".")[2] in ("text", "value") and inner.has_words:
                yield Proposal(Weight.NAMED, {"reference": [inner.name]})
    if any(column.plain_name == "output" for column in named[1:]):
        yield Proposal(Weight.NAMED, {"output": [evidence.named("output")[0].name]})
    prose = [column for column in texts if column.is_prose and column.filled_share >= 0.9 and column not in named]
    for column in prose:
        if evidence.text and vocabulary.words_of(column.name) & _WORDS:
            yield Proposal(Weight.GUESSED, {"reference": [column.name]})
    # Two texts with nothing else that could be an answer are an input and what is made of it.
    prose = [column for column in prose if not vocabulary.words_of(column.name) & vocabulary.NO_ANSWER_WORDS]
    sides = [*evidence.text, *(column.name for column in prose)]
    could_answer = [
        column
        for column in evidence.others
        if (column.is_categorical or column.numbers)
        and not vocabulary.words_of(column.name) & vocabulary.NO_ANSWER_WORDS
    ]
    has_one_input = len(sides) == 2 or (len(sides) > 2 and sides[0].startswith(vocabulary.UNNAMED))
    if prose and has_one_input and not any(len(column.values) < len(column.filled) for column in could_answer):
        note = f"Took '{sides[0]}' as the text and '{sides[1]}' as the reference, though their names do not say so."
        yield Proposal(Weight.GUESSED, {"text": sides[:1], "reference": sides[1:]}, note=note)


def is_free_text(column: Column) -> bool:
    """Whether a column holds answers in words, and not a few classes. Short answers recur, but there are many."""
    return column.has_words and (not column.is_categorical or len(column.values) > max(200, len(column.filled) / 10))
