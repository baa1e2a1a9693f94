"""A published value, at the precision that it was printed with, against a measured one."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal

Outcome = Literal["holds", "rounding", "differs"]
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_SLACK = Decimal("1e-9")
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "٫": ".", "٬": ",", "%": None, "٪": None, " ": None})


def number(printed: object) -> Decimal | None:
    """Return the number in a printed value, which may have a percent sign, a decimal comma or grouped thousands."""
    text = unicodedata.normalize("NFKC", str(printed)).strip().translate(_SPELLINGS)
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def against(published: str, measured: object, scale: float = 1) -> Outcome:
    """Return whether a published text, number or bound such as <0.1 holds for the measured value."""
    if measured is None:
        return "differs"
    found = number(measured)
    sign, rest = re.fullmatch(r"\s*(<=?|>=?|≤|≥|)(.*)", published, re.DOTALL).groups()  # type: ignore[union-attr]
    if found is None or (wanted := number(rest)) is None:
        text = str(measured).lower() if isinstance(measured, bool) else str(measured)
        is_same = text.strip() == (published.lower() if isinstance(measured, bool) else published).strip()
        return "holds" if is_same else "differs"
    decimals = -int(wanted.as_tuple().exponent)
    units = (found / Decimal(str(scale)) - wanted).scaleb(decimals)
    if sign:
        beyond = units if sign in ("<", "<=", "≤") else -units
        half_a_unit = Decimal("0.5") if decimals > 0 else 0
        allowed = -_SLACK if sign in ("<", ">") else half_a_unit + _SLACK
        return "holds" if beyond <= allowed else "differs"
    if abs(units) <= Decimal("0.5") + _SLACK:
        return "holds"
    return "rounding" if decimals > 0 and abs(units) < Decimal("1.5") else "differs"
