"""Which Arabic dialect a tag names."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from corpus_audit.text.folding import folded
from corpus_audit.text.language_codes import named_language

_ARABIC_AFFIXES = re.compile(r"^ال|(?:يه|ي|ه)$")


class Area(NamedTuple):
    """A part of the Arab world whose dialects share most of their marks."""

    title: str
    close: list[str]


class Variety(NamedTuple):
    """What a tag claims. Standard Arabic has no areas."""

    areas: frozenset[str]
    side: Literal["source", "target"] | None = None
    """The end of a direction, such as ENG_EGY, at which the tag names it."""
    has_two_varieties: bool = False
    """The other end is Arabic too, as in MSA_EGY. Over a single column, such a tag may mean a mixture."""

    @property
    def is_standard(self) -> bool:
        return not self.areas


@cache
def areas() -> dict[str, Area]:
    return {name: Area(area["title"], area["close"].split()) for name, area in _settings()["areas"].items()}


def variety_of(tag: str) -> Variety | None:
    """The variety of Arabic that a tag names, or None for any other tag. Of a direction, it is the dialect's end."""
    filler = _stems(_settings()["filler"])
    words = [word for word in _stems(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)2(?=\D)|[>→|+]", " ", tag)) if word != "to"]
    words = [word for word in words if word not in filler and not word.isdigit()]
    named = [_names().get(word) for word in words]
    if not named:
        return None
    if None not in named:
        meanings = [each for each in named if each is not None]
        shared = frozenset.intersection(*meanings)
        if shared or not any(meanings):
            return Variety(shared)
    if len(words) != 2:
        return None
    source, target = named
    is_known = [meaning is not None or named_language(word) for word, meaning in zip(words, named, strict=True)]
    if not all(is_known):
        return None
    has_two = source is not None and target is not None
    if target or (target is not None and not source):
        return Variety(target, "target", has_two)
    return None if source is None else Variety(source, "source", has_two)


@cache
def _settings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("tags.toml").read_text(encoding="utf-8"))


@cache
def _names() -> dict[str, frozenset[str]]:
    return {
        name: frozenset(meaning.split()) - {"standard"}
        for meaning, names in _settings()["names"].items()
        for name in _stems(names)
    }


@cache
def _stems(text: str) -> list[str]:
    """The folded words, less the article and the endings of an Arabic adjective."""
    return [_ARABIC_AFFIXES.sub("", word) for word in folded(pa.array([text]))[0].as_py().split()]
