"""Dialect identification: with no other answer, the dialect is the label."""

from collections.abc import Iterator

from corpus_audit.discovery import languages, vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight
from corpus_audit.discovery.samples import Sample


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    for column in dialect_columns(evidence.sample)[:1]:
        if len(column.values) > 1:
            yield Proposal(Weight.GUESSED, {"label": [column.name]})


def dialect_columns(sample: Sample) -> list[Column]:
    """The columns that hold a dialect tag, by their name or by their values, the likeliest first."""
    named = [column for column in sample.named(vocabulary.DIALECT) if _holds_tags(column)]
    by_value = [
        column
        for column in sample.columns.values()
        if column.is_scalar
        and column.words <= 5
        and len(column.values) <= 200
        and languages.are_dialects(column.values)
    ]
    is_arabic = any(column.is_arabic for column in sample.columns.values() if column.words >= 3 or column.nested)
    perhaps = [
        column
        for column in sample.named(vocabulary.PERHAPS_DIALECT)
        if _holds_tags(column) and column.filled_share == 1 and (column in by_value or is_arabic)
    ]
    tags = (*vocabulary.SURE_LABEL, *vocabulary.LANGUAGE)
    words = {"dialect", "country", "label", "column"}
    others = [column for column in by_value if column.plain_name in tags or vocabulary.words_of(column.name) & words]
    return list(dict.fromkeys([*named, *perhaps, *others]))


def _holds_tags(column: Column) -> bool:
    """Whether it holds tags. A column called `dialect` may as well hold the sentences in that dialect."""
    return column.is_scalar and not (column.is_prose and len(column.values) * 2 > len(column.filled) > 1)
