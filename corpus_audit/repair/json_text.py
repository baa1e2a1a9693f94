"""Find the values of a JSON text by their place in it, so that a few can be changed and no other character."""

import json
import re

from corpus_audit.readers.nested import Steps
from corpus_audit.repair.splicing import Extent

_BETWEEN = re.compile(r"[\s\ufeff,:]*")
_DECODE = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


def members(text: str, path: Steps = ()) -> dict[str | int, Extent]:
    """Where each value of the list or object at this path is."""
    start = extent(text, path)[0]
    found: dict[str | int, Extent] = {}
    position = _skip(text, start + 1)
    while text[start] in "[{" and text[position] not in "]}":
        key: str | int = len(found)
        if text[start] == "{":
            key, position = _DECODE(text, position)
            position = _skip(text, position)
        found[key] = (position, _DECODE(text, position)[1])
        position = _skip(text, found[key][1])
    return found


def extent(text: str, path: Steps) -> Extent:
    """Where the value at this path is."""
    return members(text, path[:-1])[path[-1]] if path else (_skip(text, 0), len(text))


def _skip(text: str, position: int) -> int:
    return next(_BETWEEN.finditer(text, position)).end()
