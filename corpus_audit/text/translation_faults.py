"""What a translation must keep of its source: numbers, URLs, tags and placeholders."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from corpus_audit.text.numbers import Number, may_be_spelt_out, number_difference

# Each pattern's group, if it has one, is the part that must be kept: the attributes of a tag may be translated.
_KEPT = {
    "a URL": r"((?:https?://|www\.)[!#-;=?-~]*[A-Za-z0-9/=#_~-])",
    "an e-mail address": r"(?<![A-Za-z0-9._+-])([A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)",
    "a tag": r"<(/?[A-Za-z][A-Za-z0-9:_-]*)(?:\s+[A-Za-z:_-]+=[^<>]*)?\s*/?>",
    "a placeholder": r"(\{\{ ?[\w.]+ ?\}\}|\$?\{[A-Za-z0-9_.]*\}|"
    r"(?<!\d)%(?:\d+\$|\(\w+\))?(?:\.\d+)?(?:l{0,2}[sdfiu]|@)(?![a-z]))",
}
_KEPT_PATTERN = re.compile("|".join(_KEPT.values()))
_WORD_WITH_DIGITS = re.compile(r"\b(?=\w*[A-Za-z])\w+")
_MIN_PERSONAL_DIGITS = 7
_CANNOT_HAVE_CODE = re.compile(r"[^<{@%/]*")


class Fault(NamedTuple):
    """One thing that is wrong with a translation, and the characters that show it."""

    reason: str
    side: Literal["source", "target"]
    start: int
    end: int
    suggestion: str | None = None


class PairStyle(NamedTuple):
    """What holds for all the pairs of two columns."""

    knows_words: bool
    """Both sides are in English or Arabic, so a number that is spelt out can be told from a lost one."""
    may_drop: bool
    """Only a changed item is a fault, and no lost or added one."""
    has_arabizi: bool
    """Digits in a word are letters."""


class _Item(NamedTuple):
    kind: str
    key: str
    start: int
    end: int


def changed_items(source: str, target: str, style: PairStyle) -> Iterator[Fault]:
    """The first URL, address, tag or placeholder, and the first number, that differ between the two."""
    ours, theirs = _items(source), _items(target)
    lost, added = _lacking(ours, theirs), _lacking(theirs, ours)
    if replaced := [(old, new) for old in lost[:20] for new in added[:20] if old.kind == new.kind]:
        old, new = replaced[0]
        yield Fault(f"changes {new.kind}", "target", new.start, new.end, _suggestion(source[old.start : old.end]))
    elif lost and not style.may_drop:
        yield Fault(f"lacks {lost[0].kind} of the text", "source", lost[0].start, lost[0].end)
    elif added and not style.may_drop:
        yield Fault(f"adds {added[0].kind}", "target", added[0].start, added[0].end)
    sides = [_blanked(source, ours), _blanked(target, theirs)]
    if style.has_arabizi:
        sides = [_WORD_WITH_DIGITS.sub(lambda word: " " * len(word[0]), side) for side in sides]
    yield from _changed_number(sides[0], sides[1], style)


def _changed_number(source: str, target: str, style: PairStyle) -> Iterator[Fault]:
    lost, added = number_difference(source, target, style.knows_words)

    def in_digits_only(numbers: list[Number], other_side: str) -> list[Number]:
        return [number for number in numbers if not may_be_spelt_out(number, other_side)]

    if lost and added:
        suggestion = _suggestion(source[lost[0].start : lost[0].end])
        yield Fault("changes a number", "target", added[0].start, added[0].end, suggestion)
    elif style.may_drop or style.has_arabizi or not style.knows_words:
        return
    elif lost := in_digits_only(lost, target):
        yield Fault("lacks a number of the text", "source", lost[0].start, lost[0].end)
    elif added := in_digits_only(added, source):
        yield Fault("adds a number", "target", added[0].start, added[0].end)


def _suggestion(item: str) -> str | None:
    """The source's item, unless it may be personal data, which could not be masked without the words around it."""
    return None if "@" in item or sum(map(str.isdigit, item)) >= _MIN_PERSONAL_DIGITS else item


def _items(text: str) -> list[_Item]:
    if _CANNOT_HAVE_CODE.fullmatch(text) and "www." not in text:
        return []
    items, kinds = [], list(_KEPT)
    for match in _KEPT_PATTERN.finditer(text):
        group = match.lastindex or 1
        # A translation may number its placeholders, to put them in another order.
        key = re.sub(r"^%\d+\$", "%", match[group]).replace(" ", "").rstrip("/")
        items.append(_Item(kinds[group - 1], key, match.start(), match.end()))
    return items


def _lacking(ours: list[_Item], theirs: list[_Item]) -> list[_Item]:
    """Our items that the other side has fewer of."""
    missing = Counter(item.key for item in ours) - Counter(item.key for item in theirs)
    return [item for item in ours if missing[item.key]]


def _blanked(text: str, items: list[_Item]) -> str:
    """The text with spaces for these items, whose digits are no numbers."""
    for item in items:
        text = text[: item.start] + " " * (item.end - item.start) + text[item.end :]
    return text
