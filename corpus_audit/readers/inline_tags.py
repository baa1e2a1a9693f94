"""The text of a TMX or XLIFF segment, with its formatting codes as numbered tags."""

import re
from xml.etree.ElementTree import Element

_OPENING = ("bpt", "bx", "sc")
_CLOSING = ("ept", "ex", "ec")
_STANDING_ALONE = ("ph", "x", "it", "ut")
_ENCLOSING = ("g", "pc", "hi")
_UNUSABLE_CODE_POINTS = range(0xD800, 0xE000)


class InlineTags:
    """Writes the segments of one unit, so that a code is the same tag in each: <t1>, </t1> or <t1/>."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._opened: dict[str | None, int] = {}

    def text_of(self, segment: Element | None) -> str | None:
        """Return a segment's text, or None if there is no segment."""
        if segment is None:
            return None
        pieces = [segment.text or ""]
        for child in segment:
            pieces += [self._written(child), child.tail or ""]
        return "".join(pieces)

    def _written(self, code: Element) -> str:
        if code.tag in _OPENING:
            number = self._opened[_pair_id(code)] = self._number(code)
            return f"<t{number}>"
        if code.tag in _CLOSING:
            return f"</t{self._opened.get(_pair_id(code)) or self._number(code)}>"
        if code.tag in _STANDING_ALONE:
            return f"<t{self._number(code)}/>"
        if code.tag in _ENCLOSING:
            number = self._number(code)
            return f"<t{number}>{self.text_of(code)}</t{number}>"
        if code.tag == "cp":
            return _character(code.get("hex", ""))
        # A marker, such as a term or a comment, is no part of the text that it encloses.
        return self.text_of(code) or ""

    def _number(self, code: Element) -> int:
        """Return a code's number. XLIFF matches the sides' codes by `id`, and TMX by `x` or else by their content."""
        identity = code.get("copyOf") or code.get("id") or code.get("x") or code.get("startRef")
        if not identity:
            identity = f"{code.tag} {''.join(code.itertext()) if code.tag != 'hi' else ''} {code.get('type', '')}"
        return self._numbers.setdefault(identity, len(self._numbers) + 1)


def _pair_id(code: Element) -> str | None:
    """Return what ties a closing code to its opening one."""
    return code.get("i") or code.get("rid") or code.get("startRef") or code.get("id")


def _character(digits: str) -> str:
    is_valid = re.fullmatch(r"[0-9a-fA-F]{1,6}", digits) and int(digits, 16) <= 0x10FFFF
    return chr(int(digits, 16)) if is_valid and int(digits, 16) not in _UNUSABLE_CODE_POINTS else "\ufffd"
