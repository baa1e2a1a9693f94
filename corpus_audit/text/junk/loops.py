"""Words that repeat over and over, as they do when a model's decoding gets stuck."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, Texts, kernel, utf8

_FEWEST_BYTES, _FEWEST_REPEATS, _TABLE_BITS = 20, 4, 12
# People repeat a word or a short cheer a few times for emphasis, so a shorter phrase must repeat more often.
_REPEATS_BY_WORDS = {1: 8, 2: 6, 3: 5}
_SHORTEST_UNSPACED = 4
_LEAST_SHARE, _LONG_LOOP = 0.3, 200
_WORD = re.compile(r"[^\W\d_]+")
_MENTION = re.compile(r"[@#]\w+")
_CODE = re.compile(r"""[{}\[\]<>=|\\_#]|["'],|&\w+;|\w\(|ðŸ""")
_LAUGHTER = re.compile(
    r"[هخحعاءةھہ]+|(?:a?h+[aeiou]*|j[ae]|k+|l+o+l*|la|na|x+o*|w+)+|[哈呵嘻ㅋㅎ]+|[ха]+", re.IGNORECASE
)
_LONGEST_LAUGH = 12


def loops(texts: pa.Array) -> Iterator[tuple[int, int, int]]:
    """Yield the row of each loop, and its start and end in code points. Laughter, emoji and code make no loop."""
    content = utf8(texts)
    for row, start, end, period in _periodic_runs(content):
        whole = content.units[content.starts[row] : content.starts[row + 1]].data
        # A run is found in bytes, and may begin or end inside a character.
        run = str(whole[start:end], "utf-8", "ignore")
        unit = run.encode()[:period].decode(errors="ignore")
        if _is_loop(unit, (end - start) / period):
            text, first = str(whole, "utf-8"), len(str(whole[:start], "utf-8", "ignore"))
            first = text.find(run, first)
            is_prominent = len(run) >= min(_LEAST_SHARE * len(text), _LONG_LOOP) or end >= len(whole) - period
            if is_prominent and text.count("```", 0, first) % 2 == 0:
                yield row, first, first + len(run)


def _is_loop(unit: str, repeats: float) -> bool:
    if len(unit) < 2:
        return False
    is_spaced = any(character.isspace() for character in unit)
    if is_spaced:
        # Turn the unit so that it starts with a word, which the run need not do.
        tail, *rest = re.split(r"\s", unit, maxsplit=1)
        unit = rest[0] + tail
    unit, has_mention = _MENTION.subn("", unit)
    if _CODE.search(unit):
        return False
    words = _WORD.findall(re.sub("[\u064b-\u0652\u0640]", "", unit))
    if all(len(word) < 2 or _LAUGHTER.fullmatch(word[:_LONGEST_LAUGH]) for word in words):
        return False
    if not is_spaced and (len(set(unit)) < _SHORTEST_UNSPACED or has_mention):
        return False
    # The last repeat has no space after it.
    return repeats + 0.5 >= _REPEATS_BY_WORDS.get(len(words), _FEWEST_REPEATS)


@kernel
def _periodic_runs(texts: Texts) -> list[tuple[int, int, int, int]]:
    """Return the row, start, end and period, in bytes, of each stretch that repeats itself several times.

    The distance back to where the last eight bytes were seen proposes a period, which is then followed both ways.
    """
    runs = []
    content: Array = texts.units
    last_seen = np.full(1 << _TABLE_BITS, -1, np.int64)
    for row in range(len(texts.starts) - 1):
        first, last = texts.starts[row], texts.starts[row + 1]
        window, checked = np.uint64(0), first
        for at in range(first, last):
            window = window << np.uint64(8) | np.uint64(content[np.uint64(at)])
            slot = window * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _TABLE_BITS)
            seen, last_seen[slot] = last_seen[slot], at
            period = at - seen
            if seen < first or at < checked or period * (_FEWEST_REPEATS - 1) > last - first:
                continue
            end = at
            while end < last and content[end] == content[end - period]:
                end += 1
            start = seen
            while start > first and content[start - 1] == content[start - 1 + period]:
                start -= 1
            checked = end
            if end - start >= max(_FEWEST_BYTES, period * (_FEWEST_REPEATS - 0.5)):
                runs.append((row, start - first, end - first, period))
    return runs
