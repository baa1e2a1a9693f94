"""Find and mask personal data: phone numbers, e-mail addresses, IBANs, card numbers and national ids.

One regular expression screens a whole array. Only the few texts that pass it are searched in Python.
"""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.personal.accounts import email_addresses, ibans
from corpus_audit.text.personal.kinds import Kind, Match
from corpus_audit.text.personal.numbers import SEPARATOR, personal_numbers

__all__ = ["SCREEN", "Kind", "Match", "masked", "masked_text", "matches", "matches_by_row", "shortened"]

SCREEN = rf"\p{{Nd}}(?:{SEPARATOR}{{0,4}}\p{{Nd}}){{6}}|[A-Z]\p{{Nd}}{{5}}|[^\s@]@[^\s@]+\.[A-Za-z]{{2}}"
"""An RE2 pattern, for Arrow or DuckDB, that every text with personal data matches."""
_LONGEST_EXAMPLE = 500


def matches(text: str) -> list[Match]:
    """Return the personal data in a text, from left to right. No two matches overlap."""
    found: list[Match] = []
    for search in (email_addresses, ibans, personal_numbers):
        new = list(search(text))
        # What has been found is blotted out, so that the digits of an IBAN are not also taken for a phone number.
        text = _replaced(text, new, lambda match: "…" * (match.end - match.start))
        found += new
    return sorted(found, key=lambda match: match.start)


def matches_by_row(texts: pa.Array | pa.ChunkedArray) -> Iterator[tuple[int, list[Match]]]:
    """Yield the index and the matches of each text that holds personal data, in order."""
    if not len(texts):
        return
    rows = pc.indices_nonzero(pc.match_substring_regex(texts, SCREEN))
    for row, text in zip(rows.to_pylist(), texts.take(rows).to_pylist(), strict=True):
        if found := matches(text):
            yield row, found


def masked_text(text: str) -> str:
    """Return the text with each piece of personal data replaced by its kind, such as [PHONE]."""
    return _replaced(text, matches(text))


def masked(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return the texts with their personal data replaced, as `masked_text` does. Nulls stay null."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if texts.null_count == len(texts):
        return texts
    changed = {row: _replaced(texts[row].as_py(), found) for row, found in matches_by_row(texts)}
    if not changed:
        return texts
    is_changed = pa.array([row in changed for row in range(len(texts))])
    return pc.replace_with_mask(texts, is_changed, pa.array(changed.values(), texts.type))


def shortened(cell: object) -> object:
    """Cut a long text for an example. The cut comes before any personal data that it would hide from `masked_text`."""
    if not isinstance(cell, str) or len(cell) <= _LONGEST_EXAMPLE:
        return cell
    still_found = matches(cell[:_LONGEST_EXAMPLE])
    hidden = [match.start for match in matches(cell[: 2 * _LONGEST_EXAMPLE]) if match not in still_found]
    return cell[: min([_LONGEST_EXAMPLE, *hidden])] + "…"


def _replaced(text: str, found: list[Match], new: Callable[[Match], str] = lambda match: match.replacement) -> str:
    pieces, done = [], 0
    for match in found:
        pieces += [text[done : match.start], new(match)]
        done = match.end
    return "".join(pieces) + text[done:]
