"""Classification: one class, or a list of classes, for each row."""

import re
from collections.abc import Iterable, Iterator

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_LABEL_WORDS = {"label", "class", "sentiment", "polarity", "stance", "intent", "emotion", "entailment", "winner"}
_TASK_WORDS = {
    *("hate", "hateful", "offensive", "abusive", "toxic", "toxicity", "sarcasm", "sarcastic", "irony", "ironic"),
    *("spam", "fake", "misogyny", "sexist", "humor", "verdict", "veracity", "decision", "gold", "acceptability"),
}
_USUAL_CLASSES = {
    *("pos", "neg", "positive", "negative", "neutral", "yes", "no", "true", "false", "not", "normal", "none"),
    *("entailment", "contradiction", "favor", "against", "agree", "disagree", "joy", "anger", *_TASK_WORDS),
}
_PATH = re.compile(r"\S*/\S*\.\w{2,4}")
_SENTIMENTS = {"positive", "negative"}
_MAX_SENTIMENTS = 5
_MAX_GUESSED_CLASSES = 200
SURE_CLASSES = 4
"""The evidence for a filled column whose name or values are those of a usual task."""


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    dialects = (*vocabulary.DIALECT, *vocabulary.PERHAPS_DIALECT)
    columns = [c for c in evidence.others if (c.is_scalar or c.is_flat_list or not c.nested)]
    columns = [column for column in columns if column.plain_name not in dialects]
    sure = [column for column in evidence.named(*vocabulary.SURE_LABEL) if column in columns]
    perhaps = [column for column in evidence.named(*vocabulary.PERHAPS_LABEL) if column in columns]
    compound = [c for c in columns if vocabulary.words_of(c.name) & _LABEL_WORDS and _names_an_answer(c)]
    perhaps += [c for c in columns if "category" in vocabulary.words_of(c.name) and _names_an_answer(c)]
    declared = [column for column in columns if column.name in evidence.class_names]
    # A name as vague as `class` weighs less than classes that are plainly a task's.
    if not declared and all(map(_is_vague, [*sure, *compound, *perhaps])):
        for column in unnamed_classes(columns):
            if _holds_sentiments(column):
                yield _proposal(Weight.NAMED, column)
    # Beside `polarity_class`, a `polarity` of many values is the score that the class was made from.
    if any(map(_holds_sentiments, compound)):
        sure = [column for column in sure if not _is_a_scale(column)]
        compound = [column for column in compound if not _is_a_scale(column)]
    for column in dict.fromkeys([*sure, *compound, *perhaps, *declared]):
        if column in sure or column in declared:
            yield _proposal(Weight.NAMED, column)
        elif column.is_categorical or column.is_flat_list or _could_be_classes(column):
            # Beside another answer, a topic or a column with gaps is a remark. As the only one, its gaps are faults.
            is_a_remark = column.filled_share < 1 or column.plain_name in ("topic", "topics")
            yield _proposal(Weight.GUESSED if is_a_remark else Weight.NAMED, column)
    unnamed = unnamed_classes(columns)
    # Many columns of yes and no are one answer between them, which no single column stands for.
    if sum(len(column.values) == 2 for column in unnamed) < 4:
        for column in sorted(unnamed, key=lambda column: -class_evidence(column)):
            yield _proposal(Weight.GUESSED, column)


def class_evidence(column: Column) -> int:
    """How much speaks for a column as the label, where no name is a usual one."""
    evidence = [
        (3, column.filled_share >= 0.9),
        (2, bool(vocabulary.words_of(column.name) & (_LABEL_WORDS | _TASK_WORDS))),
        (1, _has_usual_classes(column)),
    ]
    return sum(weight for weight, holds in evidence if holds)


def _has_usual_classes(column: Column) -> bool:
    if column.values in ({"0", "1"}, {"-1", "1"}, {"-1", "0", "1"}):
        return True
    return len(column.values) <= 10 and bool(vocabulary.words_of(" ".join(column.values)) & _USUAL_CLASSES)


def _holds_sentiments(column: Column) -> bool:
    classes = {value.strip().lower() for value in column.values}
    return classes >= _SENTIMENTS and len(classes) <= _MAX_SENTIMENTS and column.filled_share >= 0.9


def _is_a_scale(column: Column) -> bool:
    is_of_sentiment = column.plain_name in ("polarity", "sentiment")
    return is_of_sentiment and not column.has_words and len(column.values) > 2 * _MAX_SENTIMENTS


def _is_vague(column: Column) -> bool:
    """Whether neither the name nor the classes say what a column classifies."""
    is_named_so = column.plain_name in ("class", "category", "topic", "tag", "classification")
    return is_named_so and not (column.numbers or _has_usual_classes(column))


def unnamed_classes(columns: Iterable[Column]) -> list[Column]:
    """The columns that could be the label by their contents alone."""
    return [c for c in columns if may_hold_classes(c) and 1 < len(c.values) <= _MAX_GUESSED_CLASSES]


def may_hold_classes(column: Column) -> bool:
    """Whether a column has recurring values, however many, that do not just describe the row."""
    if not column.is_categorical or column.filled_share < 0.5:
        return False
    return not _describes_the_row(column) and column.share(_PATH.fullmatch) < 0.5


def _could_be_classes(column: Column) -> bool:
    """Whether the cells are short, and either recur or are too few to tell."""
    has_repeats = len(column.values) <= 0.9 * len(column.filled)
    return bool(column.filled) and column.length <= 30 and (has_repeats or len(column.filled) < 30)


def _names_an_answer(column: Column) -> bool:
    """Whether the rest of a name such as `class_index` leaves it an answer. That of `label_confidence` does not."""
    return not (vocabulary.words_of(column.name) - {"id", "index", "name", "country"}) & vocabulary.NO_ANSWER_WORDS


def _describes_the_row(column: Column) -> bool:
    words = vocabulary.words_of(column.name)
    return (
        bool(words & vocabulary.NO_ANSWER_WORDS) or column.plain_name in vocabulary.GROUP or column.name.startswith("_")
    )


def _proposal(weight: Weight, column: Column) -> Proposal:
    # Where a row may have several labels, it may have none. Where each has one, an empty list is a row left undone.
    is_multi_label = any(len(labels) > 1 for labels in column.lists)
    return Proposal(weight, {"label": [column.name]}, optional=[column.name] if is_multi_label else [])
