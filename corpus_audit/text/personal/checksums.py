"""Card numbers and national ids that can be told by their own digits."""

import re

# Visa; Mastercard; Maestro, Discover, UnionPay, mada and Meeza; JCB; American Express; Diners Club.
_CARD = re.compile(
    r"4\d{15}|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|(?:5[06-8]|6\d)\d{14}|9682\d{12}"
    r"|35\d{14}|3[47]\d{13}|3[068]\d{12}"
)
_BIRTH = r"[23]\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_EGYPTIAN = re.compile(rf"{_BIRTH}(?:0[1-4]|1[1-9]|2[1-9]|3[1-5]|88)\d{{5}}")
_KUWAITI = re.compile(rf"{_BIRTH}\d{{5}}")
_KUWAITI_WEIGHTS = (2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)
_EMIRATI = re.compile(r"784(?:19|20)\d{10}")


def is_card(digits: str) -> bool:
    """Return whether the digits have an issuer's prefix and length, and pass Luhn's check."""
    if not _CARD.fullmatch(digits):
        return False
    from_right = [int(digit) for digit in reversed(digits)]
    doubled = [sum(divmod(2 * digit, 10)) for digit in from_right[1::2]]
    return (sum(from_right[::2]) + sum(doubled)) % 10 == 0


def is_national_id(digits: str) -> bool:
    """Return whether the digits are an Egyptian, Emirati or Kuwaiti id, which have enough structure to stand alone."""
    if _KUWAITI.fullmatch(digits):
        total = sum(weight * int(digit) for weight, digit in zip(_KUWAITI_WEIGHTS, digits, strict=False))
        return 11 - total % 11 == int(digits[-1])
    return bool(_EGYPTIAN.fullmatch(digits) or _EMIRATI.fullmatch(digits))
