"""Languages by their codes and names."""

from functools import cache

import langcodes
import pycld2

UNKNOWN = "und"
ARABIC = "ar"
# The identifier mistakes these for each other on single sentences.
_CLOSE_LANGUAGES = [
    {"bs", "hr", "sr", "sh", "sl"},
    {"id", "ms", "jv", "su"},
    {"da", "no", "nb", "nn"},
    {"cs", "sk"},
    {"gl", "pt"},
    {"gl", "es"},
    {"en", "sco"},
    {"af", "nl"},
    {"hi", "bh", "bho", "mr", "ne", "sa"},
    {"xh", "zu", "ss", "nr", "nd"},
    {"st", "tn", "nso"},
    {"rw", "rn"},
    {"bo", "dz"},
    {"ba", "tt"},
    {"bg", "mk", "sr"},
    {"as", "bn"},
    {"am", "ti"},
    {"fil", "ceb", "war"},
    {"zh", "yue"},
]
# Unicode's names for what ISO 15924 has a code of its own for.
_WRITING_SYSTEMS = {
    "Hans": ["Han"],
    "Hant": ["Han"],
    "Jpan": ["Han", "Hiragana", "Katakana"],
    "Kore": ["Hangul", "Han"],
}


@cache
def language_code(tag: str) -> str | None:
    """The shortest ISO 639 code of a tag's language or macrolanguage: `ar` for `arz_Arab`. None for no valid tag."""
    if not langcodes.tag_is_valid(tag):
        return None
    language = langcodes.Language.get(tag).prefer_macrolanguage().language
    macrolanguage = langcodes.data_dicts.MACROLANGUAGES.get(language or "")
    return macrolanguage if macrolanguage in (ARABIC, "fa", "zh", "no", "ku") else language


@cache
def identifiable_languages() -> dict[str, str]:
    """The English name of each language that the identifier knows, by code."""
    codes = dict(pycld2.LANGUAGES)
    named = {language_code(codes[name]): name.replace("_", " ").title() for name in pycld2.DETECTED_LANGUAGES[::-1]}
    return {code: name for code, name in named.items() if code}


def language_name(code: str) -> str:
    return identifiable_languages().get(code, code)


@cache
def named_language(word: str) -> str | None:
    """The code of the identifiable language that a word names, as its English name or as a code."""
    by_name = {name.lower(): code for code, name in identifiable_languages().items()}
    code = by_name.get(word.lower()) or (language_code(word) if len(word) in (2, 3) else None)
    return code if code in identifiable_languages() else None


def are_close(one: str, other: str) -> bool:
    """Whether two languages are the same, or too alike to tell apart in a sentence."""
    return one == other or any({one, other} <= group for group in _CLOSE_LANGUAGES)


def usual_scripts(tag: str) -> list[str]:
    """The Unicode names or ISO 15924 codes of the scripts that a language is written in, unless its tag names one."""
    script = langcodes.Language.get(tag).maximize().script or ""
    return _WRITING_SYSTEMS.get(script, [script])
