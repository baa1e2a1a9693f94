"""Texts and references in another language or script than their column's."""

from collections.abc import Iterator

from corpus_audit.checks.language import GROUP
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import ContractReview, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Wrong language",
    severity="warn",
    fail_share=10,
    scope="with_earlier",
    uses=("languages",),
    problem="in another language or script",
    remedy="Write these rows in the language that was ordered, and put swapped sides back in their columns.",
    advice="Name each column's language under `languages`. If the data is meant to mix languages, turn this check off.",
)
def language(context: CheckContext, split: Split) -> Query:
    """Each text and reference is in its column's language: the contract's `languages`, else the one that 80% of the
    first split has. Short texts, names and code-switching are not flagged, nor is Arabizi where a tenth of the rows are
    in Latin letters.
    """
    from corpus_audit.tasks.languages.foreign_rows import foreign_rows

    return foreign_rows(context, split)


@measure(group=GROUP, scope="with_earlier", uses=("languages",), parent_check="language", costly=True)
def language_rows(context: CheckContext, split: Split) -> Iterator[Figure]:
    """The rows in each language and script, of the references where there are any, else of the texts."""
    from corpus_audit.tasks.languages.survey import survey

    counts = survey(context, split).counts
    for name, part in sorted(counts, key=lambda key: (key[0], -counts[key], key[1])):
        yield Figure(name=name, split=split.name, slice=part, value=counts[name, part])


@ContractReview
def language_codes(contract: Contract) -> Iterator[ValidationIssue]:
    """Each of `languages` is a valid tag."""
    for role, tag in contract.languages.items():
        from corpus_audit.text.language_codes import language_code, named_language

        if not language_code(tag):
            example = named_language(tag) or "ar"
            yield ValidationIssue(("languages", role), f"'{tag}' is no ISO 639 code. Give one, such as {example}.")
