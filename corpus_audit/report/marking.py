"""A text cut to a readable length, in pieces, some of them marked."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from corpus_audit.text.escaping import direction, printable

LONGEST = 400
_CONTEXT = 90


class Marked(NamedTuple):
    pieces: list[tuple[str, bool]]
    direction: str


def plain(text: str) -> Marked:
    return _marked([(_cut(text), False)])


def with_span(text: str, start: int, end: int) -> Marked:
    """The span and what is around it."""
    start = min(max(start, 0), len(text))
    end = min(max(end, start), len(text))
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    before, after = "…" * (start > _CONTEXT) + before, after + "…" * (end + _CONTEXT < len(text))
    return _marked([(before, False), (_cut(text[start:end]), True), (after, False)])


def with_difference(text: str, other: str) -> Marked:
    """The words of a text that the other lacks are marked, if the two are alike. Whole words keep Arabic joined."""
    # Of two long texts, the part where they begin to differ.
    same = next((at for at, (a, b) in enumerate(zip_longest(text, other)) if a != b), 0)
    if same > LONGEST - _CONTEXT:
        text, other = ("…" + each[same - _CONTEXT :] for each in (text, other))
    words, others = (re.findall(r"\s+|\S+", _cut(each)) for each in (text, other))
    if SequenceMatcher(None, _cut(text), _cut(other), autojunk=False).quick_ratio() < 0.75:
        return plain(text)
    changes = SequenceMatcher(None, words, others, autojunk=False).get_opcodes()
    return _marked([("".join(words[start:end]), kind != "equal") for kind, start, end, _, _ in changes])


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"


def _marked(pieces: list[tuple[str, bool]]) -> Marked:
    whole = "".join(text for text, _ in pieces)
    return Marked([(printable(text), is_marked) for text, is_marked in pieces if text], direction(whole))
