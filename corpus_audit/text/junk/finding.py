"""Judge the cells of one column. Regular expressions screen each array, and Python reads only what passes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.text.junk import markup
from corpus_audit.text.junk.loops import loops
from corpus_audit.text.junk.phrases import phrases

Purpose = Literal["text", "reference", "reply"]
"""A reply is an assistant's turn or a chosen answer, in which it is normal to address the user."""
_SAMPLE_ROWS = 2000
_SHORT_CELL = 300
_MARKUP = (markup.SPECIAL_TOKEN, markup.TAG, markup.HARMLESS)
_PUNCTUATION_ONLY = re.compile(r"""^[ .…,،;؛:?؟!_*#~=/\\|"'•·ـ–—-]+$""")
_EMOTICON = re.compile(r"[:;=]'?-?[/\\|*]+|([-*;=~'])[_.]+\1|\._+\.")
_OF_TRANSLATION = re.compile("translat|arabic|ترجم|لهجة|العربية", re.IGNORECASE)
_ASKS_FOR_REWRITING = re.compile(r"translat|paraphras|rephras|rewrit|convert|how (?:do|would) you say|ترجم|صياغ", re.I)


class Kind(Enum):
    """A kind of junk. Its value completes a sentence that starts with a column's name."""

    PLACEHOLDER = "is a placeholder"
    NO_WORDS = "has no words"
    REFUSAL = "is a model's refusal"
    BOILERPLATE = "holds a model's boilerplate"
    LOOP = "repeats the same words in a loop"
    MARKUP = "holds leftover markup"


class Junk(NamedTuple):
    """Junk at `cell[start:end]`, in code points. It is minor if the cell still holds its real text."""

    kind: Kind
    start: int
    end: int
    is_minor: bool = False


@dataclass(frozen=True)
class ColumnStyle:
    """What is normal in a column, and so is no sign of junk."""

    purpose: Purpose
    is_terse: bool = False
    """Many of its values are a word or two, so "None" and "?" may be real ones."""
    is_optional: bool = False
    """Many cells are blank, as an instruction's input is, and a placeholder only says the same."""
    is_marked_up: bool = False
    """Most cells have tags or special tokens, which are then its format."""

    @classmethod
    def of(cls, cells: pa.Array, purpose: Purpose, *, may_be_optional: bool = False) -> ColumnStyle:
        """Return the style of a column, from an even sample of these cells."""
        sample = cells[:: 1 + len(cells) // _SAMPLE_ROWS].fill_null("")
        filled = sample.filter(pc.match_substring_regex(sample, r"\S"))
        distinct = pc.unique(filled)
        terse = pc.match_substring_regex(distinct, r"^\s*\S{1,20}(?:\s+\S{1,20})?\s*$").true_count
        marked_up = _screen(filled, markup.TAG.pattern, markup.SPECIAL_TOKEN.pattern).true_count
        return cls(
            purpose,
            is_terse=terse >= max(5, 0.1 * len(distinct)) or terse > len(distinct) / 2,
            is_optional=may_be_optional and len(filled) < 0.9 * len(sample),
            is_marked_up=marked_up > len(filled) / 2,
        )


def junk_by_row(cells: pa.Array, style: ColumnStyle, others: pa.Array | None = None) -> Iterator[tuple[int, Junk]]:
    """Yield the index of each cell that holds junk, with its worst junk, in order.

    `others` has the rest of each row: the prompt of an answer, or the other side of a translation.
    """
    if cells.null_count == len(cells):
        return
    known = phrases()
    stand_ins = (_PUNCTUATION_ONLY.pattern, known.placeholder, known.bare_placeholder)
    at_start = _screen(cells, *stand_ins, known.refusal, known.polite_refusal, known.preamble, known.offer)
    anywhere = _screen(cells, known.disclosure, known.remark, *(each.pattern for each in _MARKUP))
    opening, inside = (set(pc.indices_nonzero(mask).to_pylist()) for mask in (at_start, anywhere))
    looped = {row: Junk(Kind.LOOP, start, end) for row, start, end in loops(cells)}
    looped_too = set()
    if looped and others is not None:
        rows = list(looped)
        looped_too = {rows[index] for index, _, _ in loops(others.take(rows))}
    for row in sorted({*opening, *inside, *looped}):
        cell, other = cells[row].as_py(), (others[row].as_py() or "") if others is not None else ""
        found = []
        if row in opening:
            found += [_stand_in(cell, style), _refusal(cell, other, style), _preamble(cell, other, style)]
        if row in looped and row not in looped_too:
            found.append(looped[row])
        if row in inside:
            found += [_disclosure(cell, other), _remark(cell, other, style), _markup(cell, other, style)]
        if junk := [each for each in found if each]:
            yield row, min(junk, key=lambda each: each.is_minor)


def _screen(cells: pa.Array, *patterns: str) -> pa.Array:
    """Return which cells match any of the patterns, in one pass of RE2."""
    sources = [pattern.replace("(?P<found>", "(?:") for pattern in patterns]
    if all(source.startswith("^") for source in sources):
        # RE2 gives up at a cell's first letters only if the whole expression is anchored.
        return pc.match_substring_regex(cells, f"(?i)^(?:{'|'.join(source[1:] for source in sources)})")
    return pc.match_substring_regex(cells, f"(?i){'|'.join(sources)}")


def _find(pattern: str, cell: str) -> re.Match[str] | None:
    return re.search(pattern, cell, re.IGNORECASE)


def _stand_in(cell: str, style: ColumnStyle) -> Junk | None:
    """Return a placeholder or a run of punctuation that makes up the whole cell."""
    if style.is_optional or cell.isspace():
        return None
    if _PUNCTUATION_ONLY.match(cell):
        is_symbol = style.is_terse and len(cell.strip()) < 3
        return None if is_symbol or _EMOTICON.fullmatch(cell.strip()) else Junk(Kind.NO_WORDS, 0, len(cell))
    found = _find(phrases().placeholder, cell)
    if not found and not style.is_terse:
        found = _find(phrases().bare_placeholder, cell)
    return Junk(Kind.PLACEHOLDER, *found.span("found")) if found else None


def _refusal(cell: str, other: str, style: ColumnStyle) -> Junk | None:
    """Return a refusal, unless it translates one. One that goes on to explain itself may be the answer wanted."""
    found = _find(phrases().refusal, cell)
    if not found and style.purpose != "text":
        found = _find(phrases().polite_refusal, cell)
    if not found:
        return None
    may_be_parallel = style.purpose != "reply" and len(other) < 2 * len(cell)
    if may_be_parallel and _find(phrases().refusing_word, other):
        return None
    return Junk(Kind.REFUSAL, *found.span("found"), is_minor=len(cell) > _SHORT_CELL)


def _disclosure(cell: str, other: str) -> Junk | None:
    """Return the words in which a model speaks of itself, unless they are quoted or translated."""
    found = _find(phrases().disclosure, cell)
    if not found or _find(phrases().disclosure, other):
        return None
    if found.start() > 1 and cell[found.start() - 1] in "\"“«'‘":
        return None
    return Junk(Kind.BOILERPLATE, *found.span("found"), is_minor=len(cell) > _SHORT_CELL)


def _remark(cell: str, other: str, style: ColumnStyle) -> Junk | None:
    """Return what a reference says about being a translation, unless its source speaks of one."""
    if style.purpose != "reference" or _ASKS_FOR_REWRITING.search(other):
        return None
    found = _find(phrases().remark, cell)
    return Junk(Kind.BOILERPLATE, *found.span("found")) if found else None


def _preamble(cell: str, other: str, style: ColumnStyle) -> Junk | None:
    """Return the words that announce a text, where nothing follows them or nobody was being answered."""
    preamble = _find(phrases().preamble, cell)
    found = preamble or _find(phrases().offer, cell)
    if not found or _find(phrases().preamble, other) or _find(phrases().offer, other):
        return None
    is_alone = not cell[found.end() :].strip()
    is_answer = style.purpose == "reply" or (style.purpose == "reference" and not preamble)
    if is_alone or not (is_answer or _ASKS_FOR_REWRITING.search(other)):
        # "Here is a shorter version:" may well answer an instruction that is worded in some other way.
        may_answer = style.purpose == "reference" and not is_alone and not _OF_TRANSLATION.search(found[0])
        return Junk(Kind.BOILERPLATE, *found.span("found"), is_minor=may_answer)
    return None


def _markup(cell: str, other: str, style: ColumnStyle) -> Junk | None:
    """Return markup that neither is code nor stands on both sides of the row."""
    for pattern in _MARKUP:
        if (found := pattern.search(cell)) and not pattern.search(other):
            if markup.is_about_code(cell) or markup.is_about_code(other):
                return None
            return Junk(Kind.MARKUP, *found.span(), is_minor=style.is_marked_up or pattern is markup.HARMLESS)
    return None
