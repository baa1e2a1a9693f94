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
    """One pattern for each list, to be matched in any case. Its group `found` holds the words to mark.

    They are left as text, since compiling them takes a tenth of a second and most data needs only RE2's screen.
    """

    placeholder: str
    """The whole cell."""
    bare_placeholder: str
    """The whole cell."""
    refusal: str
    """The start of the cell, after any openers."""
    polite_refusal: str
    """The start of the cell, after an apology."""
    preamble: str
    """The start of the cell, after any openers."""
    offer: str
    """The start of the cell, after at least one opener."""
    disclosure: str
    """Anywhere in the cell, as are the rest."""
    remark: str
    refusing_word: str


@cache
def phrases() -> Phrases:
    """Return the patterns of all languages together."""
    languages = [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))]

    def any_of(name: str) -> str:
        return _in_any_spelling(f"(?:{'|'.join(_expanded(name, lists) for lists in languages)})")

    def pattern(before: str, found: str, after: str = "") -> str:
        return f"{before}(?P<found>{found}){after}"

    start, end, opener = f"^{_PUNCTUATION}", f"{_PUNCTUATION}$", f"(?:{any_of('openers')}{_PUNCTUATION})"
    return Phrases(
        placeholder=pattern(start, any_of("placeholders"), end),
        bare_placeholder=pattern(start, any_of("bare_placeholders"), end),
        refusal=pattern(start, f"{opener}*{any_of('refusals')}"),
        polite_refusal=pattern(start, f"{any_of('apologies')}{_PUNCTUATION}{opener}*{any_of('polite_refusals')}"),
        preamble=pattern(start, f"{opener}*{any_of('preambles')}"),
        offer=pattern(start, f"{opener}+{any_of('offers')}"),
        disclosure=pattern("", any_of("disclosures")),
        remark=pattern("", any_of("remarks")),
        refusing_word=pattern("", any_of("refusing_words")),
    )


def _expanded(name: str, lists: dict[str, list[str]]) -> str:
    """Return a pattern for any entry of a list, with the lists that it names as %name% put in."""
    return re.sub(r"%(\w+)%", lambda found: _expanded(found[1], lists), f"(?:{'|'.join(lists[name])})")


def _in_any_spelling(phrase: str) -> str:
    def letter(found: re.Match[str]) -> str:
        forms = next((forms for forms in _SAME_LETTERS if found[0] in forms), found[0])
        return f"(?:[{forms}]{_VOWEL_MARKS})"

    return re.sub("[ء-ي]", letter, phrase.replace(" ", r"\s+").replace("'", "['’]"))
