"""Tell phone numbers, card numbers and national ids from dates, amounts and other ids, in any script's digits."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.text.personal import checksums, cues, phones
from corpus_audit.text.personal.kinds import Kind, Match
from corpus_audit.text.personal.phones import ARAB_REGIONS, OTHER_REGIONS

_DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
SEPARATOR = f"[ ().\u00a0\u2009\u202f\u2010-\u2013{_DIRECTION_MARKS}-]"
"""What may stand between the groups of a number."""
_FEWEST_DIGITS, _MOST_DIGITS, _MOST_GROUPS = 7, 18, 8
_RUN = re.compile(rf"\d(?:{SEPARATOR}{{0,4}}\d){{{_FEWEST_DIGITS - 1},}}")
_GROUP = re.compile(r"\d+")
_PLAIN = str.maketrans("\u00a0\u2009\u202f\u2010\u2011\u2012\u2013", "   ----", _DIRECTION_MARKS)
_LETTERED_ID = re.compile(r"(?<![A-Za-z\d])[A-Z]{1,2}\d{5,8}(?![A-Za-z\d])")

# What makes a number part of something else: a code, a decimal, a time, an amount, a sum or a web address.
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z$€£*^×=_]|(?<!\d)\d{1,3}[,٫٬:]|\d ?[+*] ?)$")
_JOINED_AFTER = re.compile(r"[A-Za-z_]|[,٫٬:]\d{1,3}(?!\d)|\s?[=*×^]\s?[\d<-]|\+\d")
_CUE_JOINED = re.compile(r"(?i:tel|phone|mob|mobile|whatsapp|fax)[=#]?$|\\[nt]$")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.|\w\.[a-z]{2,3}/)[!-~]*$")
_CHAT_LINK = re.compile(r"(?:wa\.me/|[?&]phone=)\+?$")
_PLUS = re.compile(rf"(?<![\d)])(?!(?<=[\d)] )\+ )\(?[+＋][ (\u00a0{_DIRECTION_MARKS}]{{0,2}}$")
_LOOK_BACK = 200

_DAY, _MONTH, _YEAR = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])", r"(?:19|20)\d\d"
_NOT_A_NUMBER_OF_ANYONE = re.compile(
    rf"(?:\d\d?[.-]\d\d?[.-](?:{_YEAR}|14\d\d|\d\d(?= ))|(?:{_YEAR}|14\d\d)[.-]\d\d?[.-]\d\d?)(?: .*)?"  # dates
    rf"|{_YEAR}{_MONTH}{_DAY}(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{0,2}})?|{_DAY} ?{_MONTH} ?{_YEAR}"  # and time stamps
    rf"|(?:{_YEAR}|14\d\d)(?:\D+(?:{_YEAR}|14\d\d))+"  # years
    r"|\d+\.\d+|\d\d?\.\d\d ?- ?\d\d?\.\d\d|\d{1,3}(?:\.\d{1,3}){3}"  # decimals, hours and IP addresses
    r"|[1-9][\d .]*000|0?123456789?0?"  # round amounts, and counting
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?\(?)?[2-9]\d\d(?:\) ?\d{3}[ .-]|-\d{3}-|\.\d{3}\.)\d{4}")
_SOCIAL_SECURITY = re.compile(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}")
_CARD_GROUPS = re.compile(r"\d+|\d{4}(?:[ .-]{1,3}\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}")
_ID_GROUPS = re.compile(r"\d+|784[ -]\d{4}[ -]\d{7}[ -]\d")


class _Number(NamedTuple):
    """One or more neighbouring groups of digits in a text."""

    text: str
    start: int
    end: int
    written: str
    """In Western digits, with plain spaces and hyphens."""
    digits: str
    is_whole_run: bool
    """No other group of digits stands beside it."""

    def before(self, length: int) -> str:
        return self.text[max(0, self.start - length) : self.start]

    def follows(self, cue: re.Pattern[str]) -> bool:
        return cues.follows(cue, self.text, self.start)


def personal_numbers(text: str) -> Iterator[Match]:
    """Yield the phone numbers, card numbers and national ids in a text."""
    for run in _RUN.finditer(text):
        yield from _in_run(text, [group.span() for group in _GROUP.finditer(text, *run.span())])
    for code in _LETTERED_ID.finditer(text):
        if cues.follows(cues.NATIONAL_ID, text, code.start()):
            yield Match(code.start(), code.end(), Kind.NATIONAL_ID)


def _in_run(text: str, groups: list[tuple[int, int]]) -> Iterator[Match]:
    """Yield the matches in a run of groups, which may hold two numbers, or a number and an amount."""
    first = 0
    while first < len(groups):
        match = _longest_from(text, groups, first)
        if match:
            yield match
        first += 1
        while match and first < len(groups) and groups[first][0] < match.end:
            first += 1


def _longest_from(text: str, groups: list[tuple[int, int]], first: int) -> Match | None:
    start = groups[first][0]
    if first and not _may_part(text, groups[first - 1], groups[first]):
        return None
    before = text[max(0, start - _LOOK_BACK) : start]
    plus = _PLUS.search(before[-8:])
    if before.endswith("#") and int(text[start]) != 0:
        return None
    if _is_joined(before) and not (plus and not _WEB_ADDRESS.search(before)):
        return None
    # The longest assigned number wins over a longer one that is only possible, which may have taken in a neighbour.
    for assigned in (True, False) if plus else (True,):
        for number in _numbers_from(text, groups, first):
            if plus and _is_signed_phone(number, assigned):
                return _with_brackets(text, Match(start - len(plus[0]), number.end, Kind.PHONE))
            if assigned and (kind := _kind(number)):
                return _with_brackets(text, Match(start, number.end, kind))
    return None


def _numbers_from(text: str, groups: list[tuple[int, int]], first: int) -> Iterator[_Number]:
    """Yield the numbers that could start at a group, the longest first."""
    start = groups[first][0]
    for last in reversed(range(first, min(first + _MOST_GROUPS, len(groups)))):
        end, is_last = groups[last][1], last == len(groups) - 1
        if not _FEWEST_DIGITS <= sum(stop - begin for begin, stop in groups[first : last + 1]) <= _MOST_DIGITS:
            continue
        if _JOINED_AFTER.match(text, end) or not (is_last or _may_part(text, groups[last], groups[last + 1])):
            continue
        written = text[start:end].translate(_PLAIN)
        if not written.isascii():
            written = "".join(str(int(each)) if each.isdecimal() else each for each in written)
        digits = "".join(_GROUP.findall(written))
        yield _Number(text, start, end, written, digits, is_whole_run=first == 0 and is_last)


def _may_part(text: str, left: tuple[int, int], right: tuple[int, int]) -> bool:
    """Return whether two groups may belong to different numbers: a lone stop or hyphen binds all but long ones."""
    if text[left[1] : right[0]] not in (".", "-"):
        return True
    return text[left[1]] == "-" and min(left[1] - left[0], right[1] - right[0]) > _FEWEST_DIGITS


def _is_joined(before: str) -> bool:
    ending = before[-12:]
    if _CHAT_LINK.search(ending) or _CUE_JOINED.search(ending):
        return False
    return bool(_JOINED_BEFORE.search(ending) or _WEB_ADDRESS.search(before))


def _is_signed_phone(number: _Number, assigned: bool) -> bool:
    if re.fullmatch(r"\d+\.\d+|\d+00000", number.written) or cues.has_unit(number.text, number.end):
        return assigned and bool(phones.national(ARAB_REGIONS, "mobile", "country").fullmatch(number.digits))
    return len(number.digits) >= 10 and phones.is_international(number.digits, assigned=assigned)


def _kind(number: _Number) -> Kind | None:
    if _CARD_GROUPS.fullmatch(number.written) and checksums.is_card(number.digits):
        return Kind.CARD if number.is_whole_run or not _is_in_a_table(number) else None
    if _NOT_A_NUMBER_OF_ANYONE.fullmatch(number.written):
        return None
    kind = _by_form(number) or _by_cue(number)
    if kind and number.follows(cues.NOT_PERSONAL) and not number.follows(cues.PHONE):
        return None
    return kind


def _is_in_a_table(number: _Number) -> bool:
    """Return whether another group of four digits stands beside a card's four, as in a row of figures."""
    before, after = number.before(6), number.text[number.end : number.end + 6]
    is_grouped = not number.written.isdigit()
    return is_grouped and bool(re.search(r"\b\d{4} $", before) or re.match(r" \d{4}\b", after))


def _by_form(number: _Number) -> Kind | None:
    """Return the kind of a number that needs no word to say what it is."""
    written, digits = number.written, number.digits
    if _SOCIAL_SECURITY.fullmatch(written) or (_ID_GROUPS.fullmatch(written) and checksums.is_national_id(digits)):
        return Kind.NATIONAL_ID
    if _NORTH_AMERICAN.fullmatch(written):
        return Kind.PHONE
    first_group = _GROUP.findall(written)[0]
    if len(first_group) == 1 or (len(first_group) == 2 and not number.is_whole_run and _is_amid_numbers(number)):
        return None
    if digits.startswith("00"):
        is_phone = len(digits) >= 12 and phones.is_international(digits[2:], assigned=True)
    elif digits.startswith("0"):
        is_phone = len(digits) >= 9 and _is_national(digits, "trunk", is_grouped=not written.isdigit())
    else:
        # Typed from right to left, a number's plus often ends up behind it, or is left out.
        is_one_number = written.isdigit() or (number.is_whole_run and not re.fullmatch(r"\d{1,3}(\D\d{3})+", written))
        is_arab_mobile = is_one_number and phones.national(ARAB_REGIONS, "mobile", "country").fullmatch(digits)
        is_phone = bool(is_arab_mobile) and not cues.has_unit(number.text, number.end)
    return Kind.PHONE if is_phone else None


def _is_amid_numbers(number: _Number) -> bool:
    """Return whether the number is cut out of a longer list of pairs of digits, as a calendar or a dump has."""
    before, after = number.before(4), number.text[number.end : number.end + 4]
    return bool(re.search(r"\b\d\d $", before) or re.match(r" \d\d\b", after))


def _is_national(digits: str, prefix: phones.Prefix, *, is_grouped: bool) -> bool:
    """Return whether the digits are an Arab country's number, or another's that is a mobile or written in groups."""
    plans = [(ARAB_REGIONS, "mobile"), (ARAB_REGIONS, "fixed_line"), (OTHER_REGIONS, "mobile")]
    if is_grouped:
        plans.append((OTHER_REGIONS, "fixed_line"))
    return any(phones.national(regions, line, prefix).fullmatch(digits) for regions, line in plans)


def _by_cue(number: _Number) -> Kind | None:
    """Return the kind of a number that only a word before it gives away."""
    digits = number.digits
    if len(number.written) < 8 or not (number.is_whole_run or number.written.isdigit()):
        return None
    if cues.has_unit(number.text, number.end):
        return None
    is_algerian_id = len(digits) == 18 and digits[0] in "12"
    if (len(digits) <= 15 or is_algerian_id) and number.follows(cues.NATIONAL_ID):
        return Kind.NATIONAL_ID
    if len(digits) <= 15 and (number.follows(cues.PHONE) or _CHAT_LINK.search(number.before(12))):
        is_dialled = digits.startswith("0") or _is_national(digits, "none", is_grouped=True)
        if is_dialled or (len(digits) > 10 and phones.is_international(digits, assigned=True)):
            return Kind.PHONE
    return None


def _with_brackets(text: str, match: Match) -> Match:
    """Return the match with both brackets of an area code or neither, so that masking leaves none unpaired."""
    inside = text[match.start : match.end]
    if inside.count(")") > inside.count("(") and text[match.start - 1 : match.start] == "(":
        return match._replace(start=match.start - 1)
    if inside.startswith("(") and ")" not in inside:
        return match._replace(start=match.start + 1)
    return match
