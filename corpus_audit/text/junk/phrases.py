"""Patterns for placeholders, refusals and boilerplate, built from the TOML file of each language in this folder."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

_SAME_LETTERS = ("اأإآ", "ةه", "يى")
_VOWEL_MARKS = "[\u064b-\u0652\u0640]*"
_PUNCTUATION = r"""[\s.,!:;"“”«»*،؛…-]*"""


class Phrases(NamedTuple):
    """One pattern for each list. Its group `found` holds the words to mark."""

    placeholder: re.Pattern[str]
    """The whole cell."""
    bare_placeholder: re.Pattern[str]
    """The whole cell."""
    refusal: re.Pattern[str]
    """The start of the cell, after any openers."""
    polite_refusal: re.Pattern[str]
    """The start of the cell, after an apology."""
    preamble: re.Pattern[str]
    """The start of the cell, after any openers."""
    offer: re.Pattern[str]
    """The start of the cell, after at least one opener."""
    disclosure: re.Pattern[str]
    """Anywhere in the cell, as are the rest."""
    remark: re.Pattern[str]
    refusing_word: re.Pattern[str]


@cache
def phrases() -> Phrases:
    """Return the patterns of all languages together."""
    languages = [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))]

    def any_of(name: str) -> str:
        return _in_any_spelling(f"(?:{'|'.join(_expanded(name, lists) for lists in languages)})")

    def compiled(before: str, found: str, after: str = "") -> re.Pattern[str]:
        return re.compile(f"{before}(?P<found>{found}){after}", re.IGNORECASE)

    start, end, opener = f"^{_PUNCTUATION}", f"{_PUNCTUATION}$", f"(?:{any_of('openers')}{_PUNCTUATION})"
    return Phrases(
        placeholder=compiled(start, any_of("placeholders"), end),
        bare_placeholder=compiled(start, any_of("bare_placeholders"), end),
        refusal=compiled(start, f"{opener}*{any_of('refusals')}"),
        polite_refusal=compiled(start, f"{any_of('apologies')}{_PUNCTUATION}{opener}*{any_of('polite_refusals')}"),
        preamble=compiled(start, f"{opener}*{any_of('preambles')}"),
        offer=compiled(start, f"{opener}+{any_of('offers')}"),
        disclosure=compiled("", any_of("disclosures")),
        remark=compiled("", any_of("remarks")),
        refusing_word=compiled("", any_of("refusing_words")),
    )


def _expanded(name: str, lists: dict[str, list[str]]) -> str:
    """Return a pattern for any entry of a list, with the lists that it names as %name% put in."""
    return re.sub(r"%(\w+)%", lambda found: _expanded(found[1], lists), f"(?:{'|'.join(lists[name])})")


def _in_any_spelling(phrase: str) -> str:
    def letter(found: re.Match[str]) -> str:
        forms = next((forms for forms in _SAME_LETTERS if found[0] in forms), found[0])
        return f"(?:[{forms}]{_VOWEL_MARKS})"

    return re.sub("[ء-ي]", letter, phrase.replace(" ", r"\s+").replace("'", "['’]"))
