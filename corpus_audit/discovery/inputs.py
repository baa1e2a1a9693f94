"""Which columns make up the text of a row."""

import re
from collections.abc import Collection

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.samples import Sample

_PASSAGES = ("context", "passage", "paragraph", "article", "story", "document", "body", "sentence", "text")
# A row's text is the first column together with whichever of the others are there.
_COMPANIONS = {
    "premise": ("hypothesis",),
    "premises": ("hypothesis", "conclusion"),
    "instruction": ("input", "context"),
    "question": _PASSAGES,
    "query": ("passage", "document", "context", "positive", "pos"),
    "prompt": ("input", "context"),
    "claim": ("evidence", "article", "body"),
    "headline": ("body", "article_body"),
    "anchor": ("positive", "negative"),
    "السؤال": ("السياق", "النص"),
}
_FIRST_OF_A_PAIR = re.compile(
    r"((?:sent|sentence|text|question|tweet|claim|headline|utterance|phrase|word|s|q|t)_?)(0|1|a|one)(_[a-z]+)?"
)
_SECOND = {"0": "1", "1": "2", "a": "b", "one": "two"}
_VERDICTS = ("label", "winner", "preference", "preferred", "choice")
_PAIR_WORDS = {"entailment", "entails", "contradiction", "similarity", "relatedness", "paraphrase"}
_REQUEST_WORDS = {"query", "prompt", "instruction"}
_TEXT_WORDS = {"text", "sentence", "tweet", "review", "comment", "utterance", "question", "claim", "content"}
_OTHER_SIDE_WORDS = {"target", "tgt", "reference", "ref", "output", "answer", "label", "translated", "id", "url"}


def named_text(sample: Sample) -> list[str]:
    """The columns whose names say that they are the text; none if no name does."""
    # Two responses that are compared are what the label is about.
    pattern = r"(response|completion)_?[ab012]"
    if sample.named(_VERDICTS):
        pattern = r"(response|completion|output|answer|summary|reply)_?[ab012]"
    responses = [column.name for column in sample.matching(pattern) if column.is_text]
    return [*_named_input(sample), *responses] if len(responses) == 2 else _named_input(sample)


def _named_input(sample: Sample) -> list[str]:
    for first, others in _COMPANIONS.items():
        found = [column for column in sample.named([first]) if column.has_words]
        companions = [column for column in sample.named(others) if column.has_words or not column.filled]
        if found and companions:
            return [column.name for column in found + companions]
    for column in sample.columns.values():
        numbered = _FIRST_OF_A_PAIR.fullmatch(column.plain_name)
        if not (numbered and column.has_words) or (numbered[3] and not column.is_text):
            continue
        if second := sample.named([_second_of(numbered)]):
            return [column.name, second[0].name]
    candidates = [column.name for column in text_candidates(sample)]
    if candidates and _judges_a_pair(sample):
        prose = [column.name for column in sample.columns.values() if column.is_prose and column.filled_share >= 0.9]
        sides = list(dict.fromkeys([*candidates, *prose]))[:2]
        return [name for name in sample.columns if name in sides]
    return candidates[:1]


def _judges_a_pair(sample: Sample) -> bool:
    """Whether a column's name or classes are those of a relation between two texts, such as entailment."""
    for column in sample.columns.values():
        if column.is_categorical or column.numbers:
            classes = column.values if len(column.values) <= 10 else set()
            if _PAIR_WORDS.intersection(vocabulary.words_of(" ".join([column.name, *classes]))):
                return True
    return False


def _second_of(first: re.Match[str]) -> str:
    """The name of a pair's second side: sentence_b_en for sentence_a_en."""
    return first[1] + _SECOND[first[2]] + (first[3] or "")


def text_candidates(sample: Sample) -> list[Column]:
    """Each column that its name alone would make the text, the likeliest first."""
    named = [column for column in sample.named(vocabulary.TEXT) if column.is_text or _is_surely_text(column)]
    for column in sample.columns.values():
        words = vocabulary.words_of(column.name)
        has_the_word = bool(words & _TEXT_WORDS) or any(word.endswith(("tweet", "sentence")) for word in words)
        if has_the_word and not words & _OTHER_SIDE_WORDS and column not in named and column.is_prose:
            named.append(column)
    # A `source` of one or two words names a site, and a `comment` that is mostly blank is a rater's remark.
    has_prose = any(column.is_prose for column in sample.columns.values())
    named = [c for c in named if not (c.plain_name in ("source", "data", "original") and has_prose and c.words < 2.5)]
    return sorted(named, key=lambda column: column.plain_name != "text" and column.filled_share < 0.5)


def _is_surely_text(column: Column) -> bool:
    """Whether a column is called `text`, and is not just numbers or ids. It may be blank, or one text throughout."""
    return column.plain_name == "text" and (column.has_words or len(column.filled) < 10)


def unnamed_text(sample: Sample, taken: Collection[str]) -> list[str]:
    """The free columns that hold the most words. All of about one length are taken, so that no row repeats falsely."""
    free = [column for column in sample.columns.values() if column.name not in taken]
    fields = [inner for column in free for inner in sample.fields(column) if inner.name not in taken]
    not_text = (*vocabulary.ID, *vocabulary.GROUP, *vocabulary.RATER, *vocabulary.METADATA, *vocabulary.SURE_LABEL)
    free = [column for column in free if column.plain_name not in not_text]
    for inner in fields:
        if vocabulary.plain(inner.name.rpartition(".")[2]) in vocabulary.TEXT and inner.is_text:
            return [inner.name]
    found = [column for column in free if column.is_prose] or [column for column in fields if column.is_prose]
    found = found or [column for column in free if column.is_text]
    named = [column for column in free if column.plain_name in vocabulary.TEXT and column.is_scalar]
    found = found or [column for column in named if column.has_words or not column.filled]
    found = [column for column in found if column.filled_share >= 0.9] or found
    longest = max((column.length for column in found), default=0)
    return [c.name for c in found if c.length * 4 >= longest or vocabulary.words_of(c.name) & _REQUEST_WORDS]
