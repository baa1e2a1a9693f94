"""Parallel text: sides that are named for their language, or that are the turns of two conversations."""

from collections.abc import Iterator

from corpus_audit.discovery import languages, vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_SIDE_WORDS = {"text", "sentence", "sent", "translation", "tweet", "utterance", "verified", "latn", "arab", "us"}
_SIDE_WORDS |= {"الجملة", "النص", "الترجمة"}
_DIALECT_SIDES = {"dialect", "da", "colloquial", "ammiya", "اللهجة", "باللهجة", "العامية", "بالعامية"}


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    sample = evidence.sample
    if turns := parallel_turns(evidence):
        text, reference = turns[:2]
        unnest = [name.rpartition(".")[0] for name in (text, reference)]
        yield Proposal(
            Weight.EVIDENT, {"text": [text], "reference": [reference]}, unnest=unnest, note=_note(*turns[:2])
        )
    for column in sample.named(["translation", "translations"]):
        sides = [inner for inner in sample.fields(column) if inner.is_scalar and inner.has_words]
        if len(sides) > 1:
            yield _proposal(sides)
    sides = [column for column in sample.columns.values() if _language_words(column) and column.is_text]
    if len(sides) > 1 and all(name in (side.name for side in sides) for name in evidence.text):
        yield _proposal(sides)
    elif evidence.text:
        for side in sides:
            if side.name not in evidence.text and side.filled_share >= 0.5:
                roles = {"text": evidence.text, "reference": [side.name]}
                yield Proposal(Weight.GUESSED, roles, note=_note(evidence.text[0], side.name))


def parallel_turns(evidence: Evidence) -> list[str]:
    """The text fields of two or more columns that are lists of turns; none if there are fewer."""
    if evidence.text:
        return []
    fields = []
    for column in evidence.sample.columns.values():
        turn = column.items[0] if column.items else None
        if isinstance(turn, dict) and not any("start" in str(key) for key in turn):
            fields += [f"{column.name}.{key}" for key in ("text", "utterance") if key in turn][:1]
    fields.sort(key=lambda name: not vocabulary.words_of(name) & {*languages.ENGLISH, "source", "src"})
    return fields if len(fields) > 1 else []


def _language_words(column: Column) -> set[str]:
    """The words of a name that is a language and little else, such as text_en."""
    words = vocabulary.words_of(column.name.rpartition(".")[2]) - _SIDE_WORDS
    is_language = all(languages.is_language(word) or word in _DIALECT_SIDES for word in words)
    return words if is_language and words != {"id"} else set()


def _is_dialect(column: Column) -> bool:
    return any(languages.is_dialect(word) or word in _DIALECT_SIDES for word in _language_words(column))


def _proposal(sides: list[Column]) -> Proposal:
    """The first side is the text, but a dialect is what was ordered, and so is the reference."""
    if len(filled := [side for side in sides if side.filled_share >= 0.5]) > 1:
        sides = filled
    if len(sides) > 2:
        sides = sorted(sides, key=lambda side: not _language_words(side) & languages.ENGLISH)
    text = next((side for side in sides if not _is_dialect(side)), sides[0])
    others = [side for side in sides if side is not text]
    in_arabic = [side for side in others if side.is_arabic]
    references = [side.name for side in [s for s in in_arabic if _is_dialect(s)] or in_arabic[:1] or others[:1]]
    roles = {"text": [text.name], "reference": references}
    return Proposal(Weight.EVIDENT, roles, note=_note(text.name, ", ".join(references)))


def _note(text: str, reference: str) -> str:
    return f"Took {text} as the text and {reference} as the reference. Swap them under `columns`."
