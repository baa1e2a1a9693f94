"""RE2 patterns for what an editor, a spreadsheet or a wrong encoding leaves in a cell."""

from typing import NamedTuple


class Damage(NamedTuple):
    words: str
    """It completes the sentence "The column holds ..."."""
    pattern: str
    """One that starts with ^ is about the whole cell. Any other points at the damaged characters."""
    failing: str = ""
    """If given, a cell that does not match this too is only warned about."""


def _continuation(encoding: str) -> str:
    """Return a pattern for UTF-8's continuation bytes as they look when they are read in a one-byte encoding."""
    seen = bytes(range(0x80, 0xC0)).decode(encoding, errors="ignore")
    return rf"[{seen}\x{{80}}-\x{{9f}}]"


_WESTERN, _ARABIC = _continuation("cp1252"), _continuation("cp1256")
CONTEXT_LETTERS = "abcdefghijklmnopqrstuvwxyz "
"""What a match may begin or end with that is not itself damaged."""
_MOJIBAKE = (
    # UTF-8 read as cp1252. One pair alone can be sound, as in Portuguese «IRMÃ», so it needs a small letter beside it.
    f"(?:[Â-ß]{_WESTERN}){{2,}}|(?:[à-ï]{_WESTERN}{{2}}){{2,}}|[a-z ][ÂÃ]{_WESTERN}|Ã{_WESTERN}[a-z]"
    f"|â€{_WESTERN}|ðŸ|ï»¿"
    # Arabic in UTF-8 read as cp1256, and in cp1256 read as cp1252.
    f"|(?:[طظ]{_ARABIC}){{3,}}|[Á-ÖØ-í]{{4,}} [Á-ÖØ-í]{{2,}}|[Á-ÖØ-í]{{2,}} [Á-ÖØ-í]{{4,}}|Çá[Á-ÖØ-í]{{2,}}"
)
# The honorific ligatures, the rial sign and the ornate brackets of the same blocks are ordinary writing.
_SHAPED = r"[\x{fb50}-\x{fbb1}\x{fbd3}-\x{fd3d}\x{fd50}-\x{fdc7}\x{fe70}-\x{fefc}]"
# People type lam-alef as one character, and ornament a word with a shaped letter. A PDF shapes several words running.
_SHAPED_WORDS = (
    rf"(?:{_SHAPED}{{2,}}[^\x{{fb50}}-\x{{fefc}}]{{1,4}}){{2}}{_SHAPED}{{2}}"
    rf"|^[^\pL]*(?:{_SHAPED}{{2,}}[^\pL]*)+$"
)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"

IN_ANY_CELL = (
    Damage("mojibake, text that was read in the wrong encoding", _MOJIBAKE),
    Damage("question marks in place of its letters", r"^[^\pL?]*\?{2,}(?:[^\pL?]+\?+){2,}[^\pL]*$"),
    Damage("the replacement character U+FFFD", r"\x{fffd}+"),
    Damage("a control character", r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}]"),
    Damage("Arabic presentation forms, as text copied from a PDF has", f"{_SHAPED}+", failing=_SHAPED_WORDS),
    Damage("a spreadsheet's error value", r"^#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|N/A)$"),
)
ROUNDED_ID = Damage("a long number that a spreadsheet has rounded", r"^\d(?:[.,]\d+)?[eE]\+\d\d$")
SHOWN_DATE = rf"^(?:\d\d?-{_MONTH}|{_MONTH}-\d\d)$"
"""How a spreadsheet shows, and so saves as CSV, what it has taken for a date."""
WORKBOOK_DATE = r"^(?:\d{4}-\d\d-\d\d(?: 00:00:00)?|\d\d:\d\d:00)$"
"""How a workbook's date or time cell is read."""
