"""Find the header of a table under its title, notes and empty rows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from corpus_audit.readers.batches import fold_header

ROWS_SEARCHED = 60


class Header(NamedTuple):
    row: int
    known: int
    """How many of its cells are expected column names."""


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> Header | None:
    """The first row with the most expected names, else the first that is about as full as the rest.

    One name alone does not make a header of a row below a full one: a data cell may well say "text".
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    counts = sorted(count for count in filled if count)
    usual = counts[len(counts) // 2]
    # A data frame's index column has no name.
    unnamed_index = [len(row) > 1 and not row[0].strip() and all(map(str.strip, row[1:])) for row in rows]
    first_full = next(index for index, count in enumerate(filled) if (count + unnamed_index[index]) * 2 > usual)
    known = [len({name for cell in row if len(cell) < 500 and (name := fold_header(cell)) in expected}) for row in rows]
    candidates = [
        index
        for index, count in enumerate(known)
        if count > 1 or (count and (index <= first_full or usual == 1 or filled[index] > max(filled[:index])))
    ]
    if usual == 1 and candidates and max(known) == 1 and sum(map(bool, filled[: candidates[0]])) > 3:
        candidates = []
    best = max(candidates, key=lambda index: (known[index], filled[index] * 2 > usual, -index), default=first_full)
    return Header(best, known[best])
