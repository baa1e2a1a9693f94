"""The words that name a split."""

import re

_KINDS = {
    "train": ("train", "training"),
    "development": ("dev", "val", "valid", "validation", "development"),
    "test": ("test", "testing"),
}
_SPELLINGS = {"training": "train", "testing": "test"}
_OTHERS = ("devtest", "eval", "evaluation", "holdout", "unsupervised")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def split_in(name: str) -> str | None:
    """The split that a file or folder name speaks of; None if it speaks of several, as train_and_dev does."""
    known = {word for words in _KINDS.values() for word in words} | set(_OTHERS)
    words = [re.sub(r"(?<=..)(set|data)$", "", word.lower()) for word in _WORDS.findall(name)]
    found = [word for word in words if word in known]
    found = [word for word in found if word not in ("eval", "evaluation")] or found
    if not found or sum(any(word in words for word in found) for words in _KINDS.values()) > 1:
        return None
    return _SPELLINGS.get(found[-1], found[-1])


def kind_of(split: str) -> str | None:
    return next((kind for kind, words in _KINDS.items() if split_in(split) in words), None)


def same_split(one: str, other: str) -> bool:
    """Whether two names are spellings of one split, as dev and validation are."""
    return one == other or any({one.lower(), other.lower()} <= set(words) for words in _KINDS.values())


def split_order(split: str) -> int:
    """Train, development, test, then the others."""
    return [*_KINDS, None].index(kind_of(split))
