"""Text that was damaged on its way through an editor, a spreadsheet or a wrong encoding."""

from corpus_audit.checks.contents import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import (
    check,
)
from corpus_audit.engine.splits import SCOPE_COLUMNS, Split
from corpus_audit.store.database import literal


def _continuation(encoding: str) -> str:
    """What UTF-8's continuation bytes look like when they are read in a one-byte encoding."""
    seen = bytes(range(0x80, 0xC0)).decode(encoding, errors="ignore")
    return rf"[{seen}\x{{80}}-\x{{9f}}]"


_WESTERN, _ARABIC = _continuation("cp1252"), _continuation("cp1256")
_MOJIBAKE = (
    # UTF-8 read as cp1252. One pair alone can be sound, as in Portuguese «IRMÃ», so it needs a small letter beside it.
    f"(?:[Â-ß]{_WESTERN}){{2}}|(?:[à-ï]{_WESTERN}{{2}}){{2}}|[a-z ][ÂÃ]{_WESTERN}|Ã{_WESTERN}[a-z]|â€{_WESTERN}|ðŸ|ï»¿"
    # Arabic in UTF-8 read as cp1256, and in cp1256 read as cp1252.
    f"|(?:[طظ]{_ARABIC}){{3}}|[Á-ÖØ-í]{{4}} [Á-ÖØ-í]{{2}}|[Á-ÖØ-í]{{2}} [Á-ÖØ-í]{{4}}|Çá[Á-ÖØ-í]{{2}}"
)
DAMAGE = {
    "mojibake, text that was read in the wrong encoding": _MOJIBAKE,
    "question marks in place of its letters": r"^[^\pL?]*\?{2,}(?:[^\pL?]+\?+){2,}[^\pL]*$",
    "the replacement character U+FFFD": r"\x{fffd}",
    "a control character": r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}]",
    # The honorific ligatures, the rial sign and the ornate brackets of the same blocks are ordinary writing.
    "Arabic presentation forms, as text copied from a PDF has": (
        r"[\x{fb50}-\x{fbb1}\x{fbd3}-\x{fd3d}\x{fd50}-\x{fdc7}\x{fe70}-\x{fefc}]"
    ),
    "a spreadsheet's error value": r"^#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|N/A)$",
}
_ROUNDED_ID = {"a long number that a spreadsheet has rounded": r"^\d(?:[.,]\d+)?[eE]\+\d\d$"}


@check(
    group=GROUP,
    title="Damaged text",
    severity="warn",
    fail_share=10,
    problem="with damaged text",
    remedy="Export the rows again from where they were written, as UTF-8, with ids and texts typed as text.",
)
def text_hygiene(context: CheckContext, split: Split) -> Query:
    """No mapped column holds mojibake, U+FFFD, control characters, Arabic presentation forms, a spreadsheet's error
    such as #NAME?, or an id rounded to the likes of 1.22E+18.
    """
    cells = [
        (name, f"{role}_{index}" if role in ("id", "text", "reference") else SCOPE_COLUMNS.get(role, role), role)
        for role, names in context.contract.columns.by_role().items()
        if role not in ("tokens", "tags", "choices", "score", "votes")
        for index, name in enumerate(names)
    ]
    tests, reasons, first = [], [], []
    for name, cell, role in cells:
        kinds = DAMAGE | _ROUNDED_ID if role in ("id", "group") else DAMAGE
        tests.append(f"regexp_matches({cell}, {literal('|'.join(kinds.values()))})")
        first.append(f"case when {tests[-1]} then {cell} end")
        for kind, pattern in kinds.items():
            reason = literal(f"'{name}' holds {kind}")
            # Most of these cannot be seen, so the first is pointed out.
            found = f"regexp_extract({cell}, {literal(pattern)})"
            where = f"printf(' (U+%04X at character %d)', unicode({found}), strpos({cell}, {found}))"
            shown = reason if pattern.startswith("^") else f"{reason} || {where}"
            reasons.append(f"case when regexp_matches({cell}, {literal(pattern)}) then {shown} end")
    return query(
        f"""
        select seq, concat_ws('; ', {", ".join(reasons)}) as reason, coalesce({", ".join(first)}) as value
        from {split.view}
        where {" or ".join(tests)}
        """
    )
