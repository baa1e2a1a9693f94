"""Hold translations to a glossary."""

import re
from collections.abc import Iterable

import pyarrow as pa

from corpus_audit.text.folding import folded
from corpus_audit.text.letters import UNSPACED_LETTER
from corpus_audit.text.translation_faults import Fault

_ARABIC = re.compile("[ء-ي]")
_WORD = re.compile(r"[^\W_]+(?:[\u064b-\u0652]+[^\W_]*)*")
_ARABIC_PREFIXES = re.compile("^[وف]?(?:[بك]?ال|لل|[بل])?")


class Glossary:
    """Source terms, each with the target terms of which a translation must have one.

    Terms are compared folded. A source term is a run of whole words, and the longest one at a place is the one that
    counts. A target term may stand inside a longer word, since many languages inflect it.
    """

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._targets: dict[tuple[str, ...], list[str]] = {}
        for source, targets in entries:
            if words := tuple(_units(_fold([source])[0])):
                self._targets.setdefault(words, []).extend(term.strip() for term in targets.split("|") if term.strip())
        self._patterns = {
            words: re.compile("|".join(map(_inflected, _fold(terms)))) for words, terms in self._targets.items()
        }
        self._first_words = {words[0] for words in self._targets}
        self._longest = max(map(len, self._targets), default=0)

    def breaches(self, sources: pa.Array, targets: pa.Array) -> dict[int, Fault]:
        """By row, the first source term whose target term the translation lacks."""
        found = {}
        for row, (source, target) in enumerate(
            zip(folded(sources).to_pylist(), folded(targets).to_pylist(), strict=True)
        ):
            words = _units(source)
            for start, end, term in self._terms_in(words) if target else []:
                if not self._patterns[term].search(target):
                    span = _place(sources[row].as_py(), words[start:end])
                    found[row] = Fault("lacks the glossary's term", "source", *span, " | ".join(self._targets[term]))
                    break
        return found

    def _terms_in(self, words: list[str]) -> list[tuple[int, int, tuple[str, ...]]]:
        terms, free = [], 0
        for start, word in enumerate(words):
            if start < free:
                continue
            firsts = [first for first in _bare_forms(word) if first in self._first_words]
            for end in range(min(start + self._longest, len(words)), start, -1) if firsts else []:
                rest = words[start + 1 : end]
                # The last word of an English term may be a plural.
                rests = [rest, [*rest[:-1], rest[-1].removesuffix("s")]] if rest else [rest]
                known = [term for first in firsts for each in rests if (term := (first, *each)) in self._targets]
                if known:
                    terms.append((start, end, known[0]))
                    free = end
                    break
        return terms


def _fold(texts: list[str]) -> list[str]:
    plain: list[str] = folded(pa.array(texts, pa.string())).to_pylist()
    return plain


def _units(text: str) -> list[str]:
    """The words of a folded text, or its characters where the script has no spaces."""
    return UNSPACED_LETTER.sub(r" \g<0> ", text).split()


def _bare_forms(word: str) -> list[str]:
    """A word as it stands, and without an English plural or Arabic clitics."""
    if word[0] < "\u0600":
        return [word, word[:-1]] if word[-1] == "s" and len(word) > 3 else [word]
    bare = _ARABIC_PREFIXES.sub("", word)
    return [word, bare, f"ال{bare}"] if len(bare) >= 3 else [word]


def _inflected(term: str) -> str:
    """A pattern for a folded target term. An Arabic word may gain or lose the article, and take a suffix."""
    words = []
    for word in term.split():
        if _ARABIC.match(word):
            stem = re.escape(word.removeprefix("ال") if len(word) > 4 else word)
            words.append(rf"\w*{stem[:-1]}(?:ه|ت|ات)\w*" if stem.endswith("ه") else rf"\w*{stem}\w*")
        else:
            words.append(rf"{re.escape(word)}\w*")
    return " ".join(words).removeprefix(r"\w*")


def _place(text: str, words: list[str]) -> tuple[int, int]:
    """Where these folded words stand in a text as it was written, or the whole text if that cannot be told."""
    if (start := text.find("".join(words))) >= 0 and UNSPACED_LETTER.match(words[0]):
        return start, start + len("".join(words))
    written = list(_WORD.finditer(text))
    plain = _fold([word[0] for word in written])
    for index in range(len(plain)):
        if plain[index : index + len(words)] == words:
            return written[index].start(), written[index + len(words) - 1].end()
    return 0, len(text)
