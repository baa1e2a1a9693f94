"""Tagging: a list of tokens, and a list with a tag for each."""

import re
from collections.abc import Iterator

from corpus_audit.discovery.columns import EXAMINED, Column, as_list
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight

_TOKENS = ("tokens", "words", "token", "word", "form", "text", "sentence")
_SURE_TAGS = ("ner_tags", "tags", "ner", "bio_tags", "iob_tags", "slot_tags", "upos", "pos_tags")
_TAGS = (*_SURE_TAGS, "ner_tag", "tag", "labels", "label", "slots", "pos")
_ENTITY_TAG = re.compile(r"O|[BIESLU][-_].+")


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    sample = evidence.sample
    lists = [column for column in sample.columns.values() if column.is_flat_list]
    by_name = [column for column in sample.named(_TOKENS) if column in lists]
    sentences = [column for column in lists if len(column.items) >= 3 * len(column.lists)]
    most_varied = sorted(sentences, key=lambda column: -len(set(map(str, column.items))))
    for tokens in [column for column in by_name or most_varied if column.has_words][:1]:
        named = [column for column in sample.named(_TAGS) if column in lists or column.plain_name in _SURE_TAGS]
        for tags in named or lists:
            # A usual pair of names holds however many rows are ruined.
            is_named = tokens.plain_name in _TOKENS[:2] and tags.plain_name in _SURE_TAGS
            if tags is not tokens and (is_named or (tags in lists and _go_in_step(tokens, tags))):
                roles = {"text": [tokens.name], "tokens": [tokens.name], "tags": [tags.name]}
                yield Proposal(Weight.EVIDENT, roles)
    for tags in evidence.others:
        if evidence.text and holds_tags(tags):
            yield Proposal(Weight.EVIDENT, {"tokens": evidence.text[:1], "tags": [tags.name]})


def _go_in_step(tokens: Column, tags: Column) -> bool:
    """Whether most rows have as many tags as tokens, and the tokens are words."""
    pairs = [(as_list(a), as_list(b)) for a, b in zip(tokens.cells[:EXAMINED], tags.cells, strict=False) if a and b]
    are_words = sum(" " in token for token in tokens.items) * 5 < len(tokens.items)
    return are_words and sum(len(a) == len(b) > 0 for a, b in pairs) * 2 > len(pairs)


def holds_tags(column: Column) -> bool:
    """Whether the cells are entity tags with spaces between them."""
    is_of_tags = column.share(lambda cell: all(map(_ENTITY_TAG.fullmatch, cell.split()))) > 0.5
    return is_of_tags and column.words > 1.5
