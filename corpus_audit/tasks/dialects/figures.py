"""How dialectal each tag's texts are, for the report, and what a pretrained classifier says of them."""

from collections import Counter
from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.derived import model_signature, text_code
from corpus_audit.engine.specs import Measured
from corpus_audit.errors import ContractError, listed
from corpus_audit.store.database import literal
from corpus_audit.store.results import Figure, ReportTable
from corpus_audit.tasks.classifiers.predictions import classified
from corpus_audit.tasks.dialects.profiles import Profile, pooled, profiles
from corpus_audit.tasks.dialects.strength import MIN_ROWS, described_column
from corpus_audit.tasks.languages.expected import TextColumn
from corpus_audit.text.dialects.tags import Variety, variety_of
from corpus_audit.text.pretrained import LABEL_SEPARATOR

_LISTED_TAGS, _LISTED_MARKS, _LISTED_ROWS, _LONGEST_TEXT = 26, 8, 15, 200
_CLASSIFIED_ROWS = 300


def marked_figures(context: CheckContext) -> Iterator[Measured]:
    """`dialect_marked` by split and tag, and tables of each tag's commonest marks and most standard rows."""
    described = {tag: by_split for tag, _, by_split in _described(context)}
    for name in context.splits:
        for tag, by_split in described.items():
            if name in by_split and (profile := by_split[name]).rows:
                yield Figure(
                    name="dialect_marked", split=name, slice=tag, value=100 * profile.marked_rows / profile.rows
                )

    # The tables quote the data, so they leave out what is private.
    shown = {}
    for tag, by_split in list(described.items())[:_LISTED_TAGS]:
        profile = pooled({name: each for name, each in by_split.items() if not context.contract.is_private(name)})
        if profile.rows:
            shown[tag] = profile
    if shown:
        yield ReportTable(
            name="dialect_marks",
            title="How dialectal each tag is",
            columns=["Tag", "Arabic rows", "Marked %", "Marks in 100 words", "Standard %", "Commonest marks"],
            rows=[_summary(tag, profile) for tag, profile in shown.items()],
        )
    dialects = {tag: each for tag, each in shown.items() if (variety := variety_of(tag)) and not variety.is_standard}
    each_tag = max(_LISTED_ROWS // max(len(dialects), 1), 1)
    examples = [(tag, example) for tag, profile in dialects.items() for example in profile.examples[:each_tag]]
    if examples:
        yield ReportTable(
            name="standard_rows",
            title="The most standard rows of each dialect",
            columns=["Tag", "Split", "Text"],
            rows=[[tag, example.split, example.text[:_LONGEST_TEXT]] for tag, example in examples],
        )


def opinion_figures(name: str, context: CheckContext) -> Iterator[Measured]:
    """By tag, the share of a sample of its texts that a classifier puts in the tag's area, or as Standard Arabic."""
    model = context.pin.models[name]
    renamed = {label.lower(): tag for label, tag in context.contract.classifiers[name].labels.items()}
    meanings = {label: variety_of(renamed.get(label.lower(), label)) for label in model.labels}
    if not (model.fault or any(meanings.values())):
        raise ContractError(
            f"classifiers.{name}: none of the model's labels, {listed(model.labels)}, names a variety of Arabic. "
            f"Map them with `labels: {{{model.labels[0]}: Egyptian, ...}}`."
        )
    for tag, column, by_split in _described(context):
        if not (variety := variety_of(tag)) or pooled(by_split).rows < MIN_ROWS:
            continue
        agreeing = {label for label, meaning in meanings.items() if meaning and _agree(meaning, variety)}
        if agreeing or model.fault:
            texts = f"""
                select {column.name} as text from rows where dialect = {literal(tag)} and not blank({column.name})
                order by md5({column.name}), seq limit {_CLASSIFIED_ROWS}
            """
            said = context.fetch(
                f"select label from ({texts}) join {classified(context, name, texts)} on code = {text_code('text')}"
            )
            share = 100 * sum(bool(agreeing & set(label.split(LABEL_SEPARATOR))) for (label,) in said) / len(said)
            yield Figure(name=f"{name}.dialect_agreement", slice=tag, value=share, signature=model_signature(model))


def _described(context: CheckContext) -> Iterator[tuple[str, TextColumn, dict[str, Profile]]]:
    for tag, columns in profiles(context).items():
        if column := described_column(variety_of(tag), columns):
            yield tag, column, columns[column]


def _agree(one: Variety, other: Variety) -> bool:
    return bool(one.areas & other.areas) or (one.is_standard and other.is_standard)


def _summary(tag: str, profile: Profile) -> list[str | int | float | None]:
    forms = Counter({form: count for (form, _), count in sorted(profile.marks.items())})
    marked, standard = (round(100 * rows / profile.rows, 1) for rows in (profile.marked_rows, profile.standard_rows))
    commonest = "، ".join(form for form, _ in forms.most_common(_LISTED_MARKS))
    return [tag, profile.rows, marked, round(profile.strength, 1), standard, commonest]
