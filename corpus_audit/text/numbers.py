"""Compare the numbers of a text and its translation by value."""

import re
import unicodedata
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

_NUMBER = re.compile(r"\d+(?:[.,:٫٬،'’/\u00a0\u202f\u2009]\d+| \d{3}(?!\d))*")
_SEPARATOR = re.compile(r"\D")
_SCALES = {
    10**2: r"hundred|مائة|مئة|百",
    10**3: r"k\b|thousand|[أاآ]لا?ف(?:ا|\b)(?![ء-ي])|mil\b|mille\b|tausend|тыс|هزار|千|천",
    10**4: r"万|萬|만",
    10**5: r"lakh|लाख",
    10**6: r"m\b|mn\b|mio\b|mill?i?[oó]n|milh|мил+ион|млн|مليون|ملايين|ملاين|میلیون|百万",
    10**7: r"crore|करोड़",
    10**8: r"亿|億|억",
    10**9: r"b\b|bn\b|mrd\b|billion|mill?iard|млрд|миллиард|مليار|بليون|بلايين|ملايير|میلیارد",
    10**12: r"trillion|تريليون|ترليون|兆",
}
_SCALE = re.compile("[\\s-]*(?:" + "|".join(f"({words})" for words in reversed(_SCALES.values())) + ")", re.IGNORECASE)
LARGE_SCALES = "(?i)billion|مليار|بليون"
"""Where only one side of a pair matches this, equal digits may still be different numbers."""
_NUMBER_WORD = re.compile(
    r"hundred|thousand|illion|teen|twent|thirt|fort[yi]|fift|sixt|sevent|eight|ninet|dozen|centur|decade|half|quarter|"
    r"مائ[ةت]|مئ[ةتا]|مي[ةهت]\b|[أاآ]لا?ف|ملي[وا]|ملايين|عشر|[ثت]لا[ثت]|ربع|خمس|ست[يوم]|سبع|[ثت]م[ا]?ن|تسع|قرن|عقد|نصف",
    re.IGNORECASE,
)
_HOUR = re.compile(r"\s*(?:[ap]\.?m\b|h\b|uhr|o'clock|مساء|ظهر|ليل)", re.IGNORECASE)
# What an amount may be multiplied by when it is turned into metric units.
_METRIC = {
    "miles?|mph": (1.609,),
    "pounds?|lbs?": (0.4536,),
    "feet|foot|ft": (0.3048, 30.48),
    "inch|inches": (2.54, 25.4),
    "yards?": (0.9144,),
    "acres?": (0.4047,),
    "ounces?|oz": (28.35,),
    "gallons?": (3.785, 4.546),
}
_IMPERIAL = re.compile(
    rf"(?: ?(?:to|and|-) ?[\d.,]+)?[\s-]*(?:{'|'.join(f'({units})' for units in _METRIC)})\b", re.IGNORECASE
)
_CONVERSION_ERROR = 0.06
_MAX_SPELT_OUT, _MAX_NUMBERS, _MAX_DIGITS = 20, 200, 24


class Number(NamedTuple):
    start: int
    end: int
    values: frozenset[Decimal]
    """Each value that it may be read as: `1,125` is 1125 or 1.125, and `3m` is 3 or 3,000,000."""
    parts: tuple[int, ...]
    """Its runs of digits, as in a time, a date or a list."""
    is_amount: bool
    """Its separators may group thousands or be a decimal point, and are not those of a time, date or phone."""
    has_scale: bool
    is_hour: bool
    metric_factors: tuple[float, ...]
    """If it is in miles, pounds or the like, what turns it into metric units."""


class Difference(NamedTuple):
    """The numbers of each side that the other lacks."""

    lost: list[Number]
    added: list[Number]


def numbers_in(text: str) -> list[Number]:
    found = []
    for match in islice(_NUMBER.finditer(text), _MAX_NUMBERS):
        groups = [group[:_MAX_DIGITS] for group in _SEPARATOR.split(match[0])]
        values = _readings(groups)
        if scale := _SCALE.match(text, match.end()):
            factor = list(reversed(_SCALES))[(scale.lastindex or 1) - 1]
            # A lone letter may be a unit, as in 100m.
            values = {value * factor for value in values} | (values if len(scale[0].strip()) == 1 else set())
        unit = _IMPERIAL.match(text, match.end())
        factors = list(_METRIC.values())[(unit.lastindex or 1) - 1] if unit else ()
        is_hour = len(groups) > 1 or bool(_HOUR.match(text, match.end()))
        is_amount, parts = bool(values) and not re.search(r"[:/]|^[0٠]\d", match[0]), tuple(map(int, groups))
        found.append(Number(*match.span(), frozenset(values), parts, is_amount, bool(scale), is_hour, factors))
    return found


def number_difference(source: str, target: str, knows_words: bool) -> Difference:
    """`knows_words` says that both sides are in English or Arabic, whose words for large numbers are listed here."""
    ours, theirs = numbers_in(source), numbers_in(target)
    return Difference(_unmatched(ours, theirs, knows_words), _unmatched(theirs, ours, knows_words))


def may_be_spelt_out(number: Number, other_side: str) -> bool:
    """Whether a number that the other side has no digits for may stand there in English or Arabic words."""
    return max(number.values | set(number.parts)) <= _MAX_SPELT_OUT or bool(_NUMBER_WORD.search(other_side))


def _readings(groups: list[str]) -> set[Decimal]:
    """The values of digits between separators, each of which may group thousands or be the decimal point."""
    groups = ["".join(str(unicodedata.decimal(digit)) for digit in group) for group in groups]
    values, readings = set(), [(groups, "0")]
    # No one writes 2 as 2,000, or 1.5 as 1,500.
    if not (len(groups[-1]) == 3 and groups[-1].endswith("0")) or groups[0] == "0":
        readings.append((groups[:-1], groups[-1]))
    for whole, fraction in readings:
        # India groups digits in twos before the last three.
        if whole and all(len(group) in (2, 3) for group in whole[1:]) and (len(whole) == 1 or len(whole[-1]) == 3):
            values.add(Decimal(f"{''.join(whole)}.{fraction}"))
    return values


def _unmatched(ours: list[Number], theirs: list[Number], knows_words: bool) -> list[Number]:
    """Our numbers that the other side has in no form."""
    values = {value for number in theirs for value in number.values}
    unmatched = [number for number in ours if not number.values & values]
    if not unmatched:
        return []
    # A time, date or list may be cut up otherwise, and a scale may be said once for two numbers.
    their_pieces = _pieces(theirs, _pieces(ours, set()))
    return [
        number
        for number in unmatched
        if not _is_in_pieces(number, theirs, their_pieces)
        and not any(_is_same(number, other, knows_words) for other in theirs)
    ]


def _pieces(numbers: list[Number], wanted: set[int]) -> set[int]:
    """The runs of digits that stand for themselves: not those of an amount, unless all of them are `wanted`."""
    loose = [each for each in numbers if len(each.parts) == 1 or not each.is_amount or set(each.parts) <= wanted]
    return {part for number in loose for part in number.parts}


def _is_in_pieces(number: Number, theirs: list[Number], their_pieces: set[int]) -> bool:
    if number.has_scale and any(other.has_scale and other.parts == number.parts for other in theirs):
        return False
    if number.is_amount:
        return set(number.parts) <= their_pieces
    # The minutes of a full hour may be left out, and the month of a date may be a word.
    missing = [part for part in number.parts if part and part not in their_pieces]
    return not missing or (len(number.parts) == 3 and len(missing) == 1 and missing[0] <= 12)


def _is_same(number: Number, other: Number, knows_words: bool) -> bool:
    """Whether two numbers of unequal value are one thing, written in another way."""
    if not knows_words and any(_differ_by_scale(one, two) for one in number.values for two in other.values):
        return True
    if _is_converted(number, other) or _is_converted(other, number):
        return True
    small, large = sorted((number.parts[0], other.parts[0]))
    is_clock = large <= 24 and large - small == 12 and (number.is_hour or other.is_hour)
    is_short_year = 1900 <= large < 2100 and large % 100 == small
    return is_clock or is_short_year


def _is_converted(imperial: Number, metric: Number) -> bool:
    amounts = [float(value) * factor for value in imperial.values for factor in imperial.metric_factors]
    return any(abs(float(value) - each) <= _CONVERSION_ERROR * each for each in amounts for value in metric.values)


def _differ_by_scale(one: Decimal, other: Decimal) -> bool:
    """Whether a word for thousands or more, in a language that is not listed, may make up the difference."""
    small, large = sorted((one, other))
    return large >= 1000 and small.normalize().as_tuple().digits == large.normalize().as_tuple().digits
