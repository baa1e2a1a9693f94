"""Identify the language of texts. Scripts, letters and familiar words settle most; CLD2 is asked about the rest."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pycld2

from corpus_audit.text.code_points import Array
from corpus_audit.text.language_codes import ARABIC, UNKNOWN, language_code
from corpus_audit.text.patterns import matches
from corpus_audit.text.scripts import ARABIC_SCRIPT, FIRST_UNSPACED, LATIN_SCRIPT, Letters, count_letters

MIN_LETTERS, MIN_WORDS = 10, 3
"""A shorter text is too short to judge. Without spaces between its words, half the letters are enough."""
_MIN_FAMILIAR_SHARE, _MIN_PERCENT, _MAX_CHARACTERS = 0.6, 60, 1000
# The letters that Persian, Urdu, Pashto, Kurdish, Sindhi and Uyghur cannot do without, and Persian's commonest words
# as they are typed on an Arabic keyboard. Dialects borrow پ, چ, ڤ and گ, so those are no sign.
_FOREIGN_LETTER = "[کیےہھٹڈڑںۀټډړږښځڅڼېۍەێۆڕڵڪٽڏڻۇۈۋ]"
_PERSIAN_WORD = "(?:است|را|از|كه|شده|براي|اين|مي|در)"
_MAY_NOT_BE_ARABIC = f"{_FOREIGN_LETTER}|(?:^| ){_PERSIAN_WORD} (?:.* )?{_PERSIAN_WORD}(?:[ .،]|$)"
# Arabic that was typed on a Persian keyboard still has its article, its own letters or its commonest words.
_ARABIC_WORD = re.compile(r"(?<!\w)(?:[وب]?ال\w{3,}|\w+ة|ف[يی]|عل[ىی]|[إا]ل[ىی]|هذا|أن\w?|ما|لا|عن|مع)(?!\w)")
_DECORATION = re.compile("[\u0671\ufb50-\ufdef\ufe70-\ufef4]")
_ARABIZI_WORD = r"\b(?:[A-Za-z][a-z]*[235679]+[a-z][a-z235679]*|[379][a-z][a-z235679]{2,}|[a-z]{3,}[379])\b"
"""A word in Latin letters with digits for Arabic ones."""
_ARABIZI = (
    rf"{_ARABIZI_WORD}|(?i)\b(?:ana|enta|enti|inta|nta|mesh|mish|msh|wallah|walla|"
    r"habibi|yalla|inshallah|nchallah|hamdoulah|khalas|keda|leh|shu|chou|ktir|kteer|wach|wesh|bzaf|bezaf|barcha|dyal|"
    r"chno|kifach|rabi|rabbi|elli|illi|howa|heya)\b"
)
# CLD2 takes Arabizi for Somali, Maltese, Hausa and others. These are the languages that it is believed about.
NEVER_ARABIZI = ["en", "fr", "es", "de", "it", "pt", "tr"]
# It is believed only of a text with one of their function words.
_FUNCTION_WORD = (
    r"(?i)\b(?:the|an?|and|to|of|is|are|was|you|your|for|it|in|on|my|this|that|not|with|i|we|he|she|they|be|have|"
    r"le|les|des|est|et|une?|je|vous|pour|pas|du|que|los|por|der|die|das|und|ist|che|per|não|uma|bir|ve|bu)\b"
)
_REFUSED_BY_CLD2 = r"[\p{Cc}\x{FDD0}-\x{FDEF}\x{FFFE}\x{FFFF}\x{1FFFE}-\x{1FFFF}\x{2FFFE}-\x{10FFFF}]"


class Identified(NamedTuple):
    """The language and script of each text of a batch."""

    languages: Array
    """ISO 639 codes, with UNKNOWN where the text is too short or the identifier is unsure."""
    scripts: Array
    """The place in SCRIPTS of the script with the most letters, or -1 for a text without letters."""
    is_long_enough: Array
    is_arabizi: Array
    letters: Letters


def identify(texts: pa.Array, language: str | None = None, vocabulary: Array | None = None) -> Identified:
    """`language` is what the texts should be in. One that is mostly made of its `vocabulary` is taken to be."""
    letters = count_letters(texts, vocabulary)
    total = letters.by_script.sum(1)
    scripts = np.where(total > 0, letters.by_script.argmax(1), -1)
    is_long_enough = np.where(
        scripts >= FIRST_UNSPACED, total >= MIN_LETTERS // 2, (total >= MIN_LETTERS) & (letters.words >= MIN_WORDS)
    )
    languages, is_open = np.full(len(texts), UNKNOWN, "U3"), is_long_enough.copy()

    is_arabic = scripts == ARABIC_SCRIPT
    if is_arabic.any():
        is_arabic &= ~matches(texts, _MAY_NOT_BE_ARABIC)
        if language not in (None, ARABIC):
            is_arabic &= is_long_enough
        languages[is_arabic], is_open[is_arabic] = ARABIC, False
    if language and language != ARABIC:
        is_familiar = (letters.familiar_words >= _MIN_FAMILIAR_SHARE * letters.words) & (letters.words > 0)
        languages[is_familiar], is_open[is_familiar] = language, False

    asked = np.flatnonzero(is_open)
    languages[asked] = [
        _arabic_or_other(text) if script == ARABIC_SCRIPT else _detected(text)
        for text, script in zip(_for_cld2(texts.take(asked)), scripts[asked].tolist(), strict=True)
    ]
    is_arabizi = np.zeros(len(texts), bool)
    if language in (None, ARABIC):
        is_latin = scripts == LATIN_SCRIPT
        is_major = is_latin & np.isin(languages, NEVER_ARABIZI)
        is_major[is_major] = matches(texts.filter(is_major), _FUNCTION_WORD)
        latin = np.flatnonzero(is_latin & ~is_major)
        is_arabizi[latin] = matches(pc.replace_substring_regex(texts.take(latin), r"\S*[@#/]\S*", ""), _ARABIZI)
        if language == ARABIC:
            languages[latin] = UNKNOWN
            languages[is_arabizi] = ARABIC
    return Identified(languages, scripts, is_long_enough, is_arabizi, letters)


def are_in_arabic(texts: pa.Array) -> Array:
    """Whether each text has words in Arabic script, and is not in Persian, Urdu or another language that uses it."""
    is_arabic = matches(texts, "[ء-ي]{2}")
    doubtful = np.flatnonzero(is_arabic & matches(texts, _MAY_NOT_BE_ARABIC))
    is_arabic[doubtful] = identify(texts.take(doubtful), ARABIC).languages == ARABIC
    return is_arabic


def identified_despite(texts: pa.Array, language: str) -> list[str]:
    """The language of each text when the identifier is told to expect `language`."""
    codes = dict(pycld2.LANGUAGES)
    hint = next((name for name in pycld2.DETECTED_LANGUAGES if language_code(codes[name]) == language), None)
    return [_detected(text, hint) for text in _for_cld2(texts)]


def _for_cld2(texts: pa.Array) -> list[str]:
    shortened = pc.utf8_slice_codeunits(texts, 0, _MAX_CHARACTERS)
    cleaned: list[str] = pc.replace_substring_regex(
        shortened, rf"{_REFUSED_BY_CLD2}|\S*[@#]\S+|\S+://\S*", " "
    ).to_pylist()
    return cleaned


def _detected(text: str, hint: str | None = None, at_any_length: bool = False) -> str:
    hints = {"hintLanguage": hint} if hint else {}
    is_reliable, _, (best, *_) = pycld2.detect(text, isPlainText=True, bestEffort=at_any_length, **hints)
    _, code, percent, _ = best
    if not is_reliable or percent < _MIN_PERCENT or code == "un":
        return UNKNOWN
    return language_code(code) or UNKNOWN


def _arabic_or_other(text: str) -> str:
    """The language of a text in Arabic script that has a letter or word of another language."""
    if len(_ARABIC_WORD.findall(text)) >= 0.2 * len(text.split()):
        return ARABIC
    # Arabic that is decorated with other languages' letters or presentation forms only looks foreign.
    if _DECORATION.search(text):
        return UNKNOWN
    language = _detected(text, at_any_length=True)
    return language if language in (ARABIC, "fa", "ur") else _detected(text)
