"""A number as the answer, such as the similarity of a pair."""

from collections.abc import Iterator

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_NAMES = (
    *("score", "similarity", "similarity_score", "relatedness", "relatedness_score", "gold_score", "sim"),
    *("intensity", "intensity_score", "mean_score", "z_mean", "الدرجة"),
)
_CLASSES_OR_SCORES = ("label", "labels", "gold_label", "target", "answer", "rating", "sentiment", "polarity")
_MAX_CLASSES = 20


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    has_another_answer = bool(evidence.named(*vocabulary.SURE_LABEL, *vocabulary.REFERENCE))
    for column in evidence.named(*_NAMES):
        if column.numbers and (column.filled_share == 1 or not has_another_answer):
            yield Proposal(Weight.NAMED, {"score": [column.name]})
    for column in evidence.others:
        if vocabulary.words_of(column.name) & {"similarity", "relatedness"} and column.numbers:
            yield Proposal(Weight.NAMED, {"score": [column.name]})
    is_rated = len(evidence.text) > 1 or bool(evidence.named(*vocabulary.RATER))
    for column in evidence.named(*_CLASSES_OR_SCORES):
        if not column.numbers or column.name in evidence.class_names:
            continue
        if _has_mixed_answers(column):
            yield Proposal(Weight.NAMED, {"reference": [column.name]})
            continue
        # Whole numbers under `label` are class ids, however many.
        is_open_ended = column.plain_name in ("answer", "rating") and len(column.values) > _MAX_CLASSES
        if _is_continuous(column) or is_open_ended or (column.plain_name == "rating" and is_rated):
            yield Proposal(Weight.NAMED, {"score": [column.name]})
    for column in evidence.others:
        if _is_continuous(column) and not vocabulary.words_of(column.name) & vocabulary.NO_ANSWER_WORDS:
            yield Proposal(Weight.GUESSED, {"score": [column.name]})


def _has_mixed_answers(column: Column) -> bool:
    """Whether many answers of many kinds are no numbers, as in mathematics. A few, or one stand-in, are faults."""
    others = [cell for cell in column.examined if not Column("", [cell]).numbers]
    return column.plain_name == "answer" and len(others) * 10 > len(column.examined) and len(set(others)) > 5


def _is_continuous(column: Column) -> bool:
    fractions = [number for number in column.numbers if not number.is_integer()]
    return len(fractions) * 10 >= len(column.numbers) > 0 and len(column.values) > 3
