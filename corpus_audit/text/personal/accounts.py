"""E-mail addresses and IBANs, which their form alone gives away."""

import re
from collections.abc import Iterator

from corpus_audit.text.personal.kinds import Kind, Match

# Arabic letters are left out of the name, since people join an address to the word before it.
_NAME = r"A-Za-zÀ-ÖØ-öø-ÿ\d_%+-"
_EMAIL = re.compile(
    rf"(?<![{_NAME}])[{_NAME}]{{1,64}}(?:[.'][{_NAME}]{{1,64}}){{0,8}}"
    r"@(?:[A-Za-z\d][A-Za-z\d-]{0,62}\.){1,8}(?P<ending>[a-z]{2,24}|[A-Z]{2,24}|Com|Net|Org)(?![A-Za-z(])"
)
_FILE_ENDINGS = {"png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "html", "txt", "pdf", "service"}

# Lengths from the IBAN registry, and of the countries that use the form without having registered it.
_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "DZ IR IS TR",
    27: "BI DJ FR GR IT KM MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB MA NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_LENGTHS = {country: length for length, names in _COUNTRIES_BY_LENGTH.items() for country in names.split()}
_IBAN_START = re.compile(r"(?<![A-Za-z\d])([A-Za-z]{2}) ?\d\d")
_IBAN_CHARACTER = r"[ \-\u00a0\u200e\u200f]{0,2}[A-Za-z\d]"


def email_addresses(text: str) -> Iterator[Match]:
    """Yield the e-mail addresses in a text. A file name such as logo@2x.png is none."""
    if "@" not in text:
        return
    for found in _EMAIL.finditer(text):
        is_git_remote = found[0].startswith("git@")
        if found["ending"].lower() not in _FILE_ENDINGS and not is_git_remote:
            yield Match(found.start(), found.end(), Kind.EMAIL)


def ibans(text: str) -> Iterator[Match]:
    """Yield the IBANs in a text that have their country's length and the right check digits."""
    for start in _IBAN_START.finditer(text):
        length = _IBAN_LENGTHS.get(start[1].upper())
        if length is None:
            continue
        whole = re.compile(rf"(?:{_IBAN_CHARACTER}){{{length}}}(?![A-Za-z\d])").match(text, start.start())
        if whole and _has_check_digits([character for character in whole[0] if character.isalnum()]):
            yield Match(whole.start(), whole.end(), Kind.IBAN)


def _has_check_digits(iban: list[str]) -> bool:
    rotated = iban[4:] + iban[:4]
    return int("".join(str(int(character, 36)) for character in rotated)) % 97 == 1
