"""The words that name a split."""

import re

_KINDS = {
    "train": ("train", "training", "trn"),
    "development": ("dev", "val", "valid", "validation", "devel", "development", "trial", "tune"),
    "test": ("test", "testing", "tst", "eval", "evaluation"),
}
_SPELLINGS = {
    "training": "train",
    "trn": "train",
    "testing": "test",
    "tst": "test",
    "eval": "test",
    "evaluation": "test",
}
_OTHERS = ("devtest", "holdout", "heldout", "unsupervised", "testa", "testb")
_KNOWN = {*_OTHERS, *(word for words in _KINDS.values() for word in words)}
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def split_word(word: str) -> str | None:
    """The known word for a split that one word of a name stands for, as `devset` and `newstest` do."""
    word = re.sub(r"(?<=..)(set|data)$", "", word.lower())
    word = re.sub(r"^(news|hidden|blind|public|private)(?=dev|test)", "", word)
    return word if word in _KNOWN else None


def split_in(name: str) -> str | None:
    """The split that a file or folder name speaks of; None if it speaks of several, as train_and_dev does."""
    found = [known for word in _WORDS.findall(name) if (known := split_word(word))]
    # In `dev_eval.csv` and `trial_train.csv`, the other word names the split.
    found = [word for word in found if word not in ("eval", "evaluation", "trial", "tune", "tst")] or found
    # Data for fine-tuning is no tuning split.
    if re.search("fine|instruct", name, re.IGNORECASE):
        found = [word for word in found if word != "tune"]
    kinds = [kind for kind, words in _KINDS.items() if any(word in words for word in found)]
    if not found or len(kinds) > 1:
        return None
    return _SPELLINGS.get(found[-1], found[-1])


def kind_of(split: str) -> str | None:
    """Which of train, development and test a split is; None for any other."""
    return next((kind for kind, words in _KINDS.items() if split_in(split) in words), None)


def same_split(one: str, other: str) -> bool:
    """Whether two names are spellings of one split, as dev and validation are."""
    return one == other or any({one.lower(), other.lower()} <= set(words) for words in _KINDS.values())


def split_order(split: str) -> int:
    """A split's place in the order train, development, test, others."""
    return [*_KINDS, None].index(kind_of(split))
