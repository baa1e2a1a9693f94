"""Why a span's offsets miss its text, and where they should point.

Offsets count code points, end exclusive, in the text exactly as delivered.
"""

import unicodedata
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.store.database import Connection, add_function
from corpus_audit.text.text_keys import SPACE

CAUSES = {
    "whitespace": "the offsets take in more or less whitespace than the span's text has",
    "inclusive_end": "the end offset is that of the last character, not of the one after it",
    "utf16": "the offsets count UTF-16 units, as JavaScript does, not characters",
    "utf8": "the offsets count UTF-8 bytes, not characters",
    "newlines": "the offsets were counted with other line ends (CRLF against LF)",
    "unicode_form": "the offsets were counted in another Unicode form (NFC against NFD)",
    "moved": "the span's text is elsewhere in the text",
    "absent": "the span is not in the text",
}

_MACROS = rf"""
    create macro inside(size, first, last) as coalesce(0 <= first and first <= last and last <= size, false);
    create macro cut(text, first, last) as
        case when inside(length(text), first, last) then substring(text, first + 1, last - first) end;
    create macro spaceless(text) as regexp_replace(text, '[{SPACE}]+', '', 'g');
    create macro with_lf(text) as replace(text, chr(13) || chr(10), chr(10));
    create macro with_crlf(text) as replace(with_lf(text), chr(10), chr(13) || chr(10));
    -- A character that takes two UTF-16 units is followed by a filler, a code point that no text holds.
    create macro in_utf16(text) as regexp_replace(text, '[\x{{10000}}-\x{{10ffff}}]', '\0' || chr(1114111), 'g');

    create macro inside_word(text, place) as
        place > 0 and regexp_full_match(substring(text, place, 2), '[\pL\pM]{{2}}');
    create macro marks_words(text, first, last) as coalesce(
        cut(text, first, last) = trim(cut(text, first, last))
        and not (inside_word(text, first) or inside_word(text, last)), false);
    -- What a span with no text of its own marks, if its offsets fit whole words only as UTF-16 units.
    create macro utf16_piece(text, first, last) as case
        when marks_words(text, first, last) then null
        when marks_words(in_utf16(text), first, last)
            then replace(cut(in_utf16(text), first, last), chr(1114111), '') end;
    create macro offsets_hold(text, first, last, span) as
        coalesce(case when span is null then inside(length(text), first, last)
                      else cut(text, first, last) = span end, false);
    create macro offset_cause(text, first, last, span) as case
        when span is null then 'absent'
        when cut(text, first, least(last, length(text))) <> span and last is not null
            and spaceless(cut(text, first, least(last, length(text)))) = spaceless(span) then 'whitespace'
        when cut(text, first, last + 1) = span then 'inclusive_end'
        when cut(in_utf16(text), first, last) = in_utf16(span) then 'utf16'
        when inside(strlen(text), first, last) and encode(text)[first + 1 : last] = encode(span) then 'utf8'
        when with_lf(span) in (cut(with_lf(text), first, last), with_lf(cut(with_crlf(text), first, last)))
            then 'newlines'
        when composed(span) in (
            composed(cut(composed(text), first, last)),
            composed(cut(decomposed(text), first, last)),
            composed(cut(text, first, last))
        ) then 'unicode_form'
        when contains(text, span) then 'moved'
        else 'absent' end;
"""
_OTHER_COUNTS: dict[str, list[Callable[[str], str]]] = {
    "newlines": [
        lambda text: text.replace("\r\n", "\n"),
        lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    ],
    "unicode_form": [lambda text: unicodedata.normalize("NFC", text), lambda text: unicodedata.normalize("NFD", text)],
}


def add_offset_causes(database: Connection) -> None:
    """Add the SQL functions `offsets_hold`, `offset_cause` and `true_start`, and those that they are built of."""
    add_function(database, "composed", lambda texts: pc.utf8_normalize(texts, "NFC"), ["varchar"], "varchar")
    add_function(database, "decomposed", lambda texts: pc.utf8_normalize(texts, "NFD"), ["varchar"], "varchar")
    add_function(database, "true_start", _true_starts, ["varchar", "bigint", "bigint", "varchar", "varchar"], "bigint")
    database.execute(_MACROS)


def true_start(text: str, start: int | None, end: int | None, span: str | None, cause: str) -> int | None:
    """Return where the span's text starts, or None if that is not certain."""
    if not span or span not in text:
        return None
    if start is None:
        return text.find(span) if text.find(span) == text.rfind(span) else None
    if cause == "inclusive_end":
        return start
    if cause in ("utf16", "utf8"):
        encoding, width = ("utf-16-le", 2) if cause == "utf16" else ("utf-8", 1)
        return len(text.encode(encoding)[: start * width].decode(encoding))
    if cause in _OTHER_COUNTS:
        here = list(_occurrences(text, span))
        for respell in _OTHER_COUNTS[cause]:
            there = list(_occurrences(respell(text), respell(span)))
            if start in there and len(there) == len(here):
                return here[there.index(start)]
        return None
    nearest = _nearest(text, span, max(start, 0))
    if cause == "whitespace" and nearest is not None and not start - len(span) <= nearest <= (end or 0):
        return None
    return nearest


def _nearest(text: str, span: str, start: int) -> int | None:
    """Return the start of the span's occurrence that is closest to `start`, or None if two are as close."""
    before, after = text.rfind(span, 0, start + len(span)), text.find(span, start)
    if before < 0 or after < 0 or before == after:
        return max(before, after)
    if start - before == after - start:
        return None
    return before if start - before < after - start else after


def _occurrences(text: str, span: str) -> Iterator[int]:
    at = -1
    while (at := text.find(span, at + 1)) >= 0:
        yield at


def _true_starts(texts: pa.Array, starts: pa.Array, ends: pa.Array, spans: pa.Array, causes: pa.Array) -> pa.Array:
    columns = (column.to_pylist() for column in (texts, starts, ends, spans, causes))
    return pa.array(map(true_start, *columns, strict=True), pa.int64())
