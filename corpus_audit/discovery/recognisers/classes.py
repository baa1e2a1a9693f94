"""Classification: one class, or a list of classes, for each row."""

from collections.abc import Iterator

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_LABEL_WORDS = {"label", "class", "sentiment", "polarity", "stance", "intent", "emotion", "entailment", "winner"}
_MAX_GUESSED_CLASSES = 200


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    dialects = (*vocabulary.DIALECT, *vocabulary.PERHAPS_DIALECT)
    columns = [c for c in evidence.others if (c.is_scalar or c.is_flat_list or not c.nested)]
    columns = [column for column in columns if column.plain_name not in dialects]
    sure = [column for column in evidence.named(*vocabulary.SURE_LABEL) if column in columns]
    perhaps = [column for column in evidence.named(*vocabulary.PERHAPS_LABEL) if column in columns]
    compound = [c for c in columns if vocabulary.words_of(c.name) & _LABEL_WORDS and _names_an_answer(c)]
    perhaps += [c for c in columns if "category" in vocabulary.words_of(c.name) and _names_an_answer(c)]
    declared = [column for column in columns if column.name in evidence.class_names]
    for column in dict.fromkeys([*sure, *compound, *perhaps, *declared]):
        if column in sure or column in declared:
            yield _proposal(Weight.NAMED, column)
        elif column.is_categorical or column.is_flat_list or _could_be_classes(column):
            # Beside another answer, a topic or a column with gaps is a remark. As the only one, its gaps are faults.
            is_a_remark = column.filled_share < 1 or column.plain_name in ("topic", "topics")
            yield _proposal(Weight.GUESSED if is_a_remark else Weight.NAMED, column)
    unnamed = [
        column
        for column in columns
        if column.is_categorical
        and 1 < len(column.values) <= _MAX_GUESSED_CLASSES
        and column.filled_share >= 0.5
        and not _describes_the_row(column)
    ]
    # Many columns of yes and no are one answer between them, which no single column stands for.
    if sum(len(column.values) == 2 for column in unnamed) < 4:
        for column in sorted(unnamed, key=lambda column: column.filled_share < 0.9):
            yield _proposal(Weight.GUESSED, column)


def _could_be_classes(column: Column) -> bool:
    """Whether the cells are short, and either recur or are too few to tell."""
    has_repeats = len(column.values) <= 0.9 * len(column.filled)
    return bool(column.filled) and column.length <= 30 and (has_repeats or len(column.filled) < 30)


def _names_an_answer(column: Column) -> bool:
    """Whether the rest of a name such as `class_index` leaves it an answer. That of `label_confidence` does not."""
    return not (vocabulary.words_of(column.name) - {"id", "index", "name", "country"}) & vocabulary.NO_ANSWER_WORDS


def _describes_the_row(column: Column) -> bool:
    words = vocabulary.words_of(column.name)
    return bool(words & vocabulary.NO_ANSWER_WORDS) or column.plain_name in vocabulary.GROUP


def _proposal(weight: Weight, column: Column) -> Proposal:
    # Where a row may have several labels, it may have none. Where each has one, an empty list is a row left undone.
    is_multi_label = any(len(labels) > 1 for labels in column.lists)
    return Proposal(weight, {"label": [column.name]}, optional=[column.name] if is_multi_label else [])
