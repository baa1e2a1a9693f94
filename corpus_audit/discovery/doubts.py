"""Where the columns allow several readings and nothing tells them apart, ask which is meant."""

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Weight
from corpus_audit.discovery.recognisers.classes import SURE_CLASSES, class_evidence, may_hold_classes, unnamed_classes
from corpus_audit.discovery.roles import ANSWER_ROLES, Roles
from corpus_audit.discovery.samples import Sample
from corpus_audit.errors import UnreadableError, listed

_FEWEST_ROWS = 30
"""Fewer rows do not show whether a column holds classes."""


def refuse_doubtful_roles(roles: Roles, sample: Sample) -> None:
    """Raises an error that names the choices, if the text or the answer would be a guess among several."""
    if sample.rows < _FEWEST_ROWS or roles.weight > Weight.GUESSED:
        return
    free = [column for column in sample.columns.values() if not roles.is_used(column.name)]
    if "text" not in roles.given:
        _refuse_a_doubtful_text(roles, sample, free)
    if not any(role in roles.given for role in ANSWER_ROLES):
        _refuse_a_doubtful_label(roles, sample, free)


def _refuse_a_doubtful_text(roles: Roles, sample: Sample, free: list[Column]) -> None:
    """With no sure answer, the text is in doubt if most of the words are in columns that have no role."""
    read = [column for name in roles.used if (column := sample.get(name))]
    unread = [
        column
        for column in free
        if (column.is_prose or (column.nested and column.words >= 10))
        and column.filled_share >= 0.9
        and not vocabulary.words_of(column.name) & {*vocabulary.NO_ANSWER_WORDS, "meta", "metadata"}
    ]
    if sum(column.length for column in unread) > sum(column.length for column in read):
        choices = listed([*roles.of("text"), *(column.name for column in unread)], 12)
        raise UnreadableError(
            f"It is not clear which of these columns are the text and the answer: {choices}.",
            "Name them, as with --column text=NAME --column reference=NAME.",
        )


def _refuse_a_doubtful_label(roles: Roles, sample: Sample, free: list[Column]) -> None:
    rivals = unnamed_classes(free)
    taken = [column for name in roles.of("label") if (column := sample.get(name))]
    if taken:
        if taken[0].plain_name in (*vocabulary.DIALECT, *vocabulary.SURE_LABEL):
            return
        # Of two columns that both hold usual classes, each is a task's answer, and a note names the other.
        if class_evidence(taken[0]) >= SURE_CLASSES:
            return
        rivals = [column for column in rivals if class_evidence(column) >= class_evidence(taken[0])]
        rivals = [column for column in rivals if not _refines(column, taken[0])]
    elif roles.answers:
        return
    else:
        rivals = [column for column in free if may_hold_classes(column) and len(column.values) > 1]
    if rivals:
        choices = listed([column.name for column in (*taken, *rivals)], 12)
        raise UnreadableError(
            f"It is not clear which of these columns, if any, is the label: {choices}.",
            "Name one with --column label=NAME, or add --column label= if there is none.",
        )


def _refines(fine: Column, coarse: Column) -> bool:
    """Whether each class of one column lies within a class of the other, as at two levels of one annotation."""
    return len(set(zip(fine.cells, coarse.cells, strict=True))) == len(set(fine.cells))
