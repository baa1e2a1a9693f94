"""Runs of answers that have slipped against their questions, told by the rare words that the two share.

An answer or a summary does not follow its text in length, as a translation does, but it takes up the text's words.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_OFFSET, LEAST_EVIDENCE = 3, 12
_OFFSETS = range(-MAX_OFFSET, MAX_OFFSET + 1)
_WORD = re.compile(r"\w{3,}|\d+")
_STRETCH_ROWS, _MAX_TEXTS_OF_A_RARE_WORD, _LEAST_SHARED_WORDS = 100, 3, 2
_AGAINST, _NO_EVIDENCE = -2.0, -0.1


class Run(NamedTuple):
    """The answers from row `start` up to `end` belong `offset` rows further down."""

    start: int
    end: int
    offset: int


def best_offsets(texts: Sequence[str], answers: Sequence[str]) -> list[int | None]:
    """Return how far from each answer the text lies that it clearly fits best, or None where none does."""
    offsets: list[int | None] = []
    for start in range(0, len(texts), _STRETCH_ROWS):
        end = min(start + _STRETCH_ROWS, len(texts))
        nearby = range(max(0, start - MAX_OFFSET), min(end + MAX_OFFSET, len(texts)))
        words = {row: _words(texts[row]) for row in nearby}
        counts = Counter(word for own in words.values() for word in own)
        common = {word for word, count in counts.items() if count > _MAX_TEXTS_OF_A_RARE_WORD}
        for row in range(start, end):
            answer = _words(answers[row]) - common
            shared = {offset: len(answer & words[row + offset]) for offset in _OFFSETS if row + offset in words}
            best = max(shared, key=lambda offset: (shared[offset], offset == 0))
            others = max((count for offset, count in shared.items() if offset != best), default=0)
            if best == 0:
                offsets.append(0 if shared[0] else None)
            elif shared[best] == len(answer):
                offsets.append(None)  # In a dialogue or a story, the next row's text repeats this row's answer.
            else:
                offsets.append(best if shared[best] >= max(_LEAST_SHARED_WORDS, 2 * others) else None)
    return offsets


def slipped_runs(offsets: Sequence[int | None]) -> Iterator[Run]:
    """Yield the runs in which answers fit the texts at one offset, and hardly any fits another."""
    for offset in sorted(set(filter(None, offsets))):
        start, end, evidence, most = 0, 0, 0.0, 0.0
        for row, own in enumerate(offsets):
            if own == offset:
                evidence += 1
            else:
                evidence += _NO_EVIDENCE if own is None else _AGAINST
            if evidence > most:
                end, most = row + 1, evidence
            if evidence <= max(0, most - LEAST_EVIDENCE) or row == len(offsets) - 1:
                if most >= LEAST_EVIDENCE:
                    yield Run(start, end, offset)
                start, evidence, most = row + 1, 0.0, 0.0


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
