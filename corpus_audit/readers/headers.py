"""Find the header of a table under its title, notes and empty rows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from corpus_audit.readers.batches import fold_header

ROWS_SEARCHED = 60
ABOVE_HEADER = "it is a full row above the header"
_MOST_NOTES = 5


class Header(NamedTuple):
    row: int
    known: int
    """How many of its cells are expected column names."""


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> Header | None:
    """Return the first row with the most expected names, else the first that is about as full as the rest.

    One name alone does not make a header of a row below a full one: a data cell may well say "text".
    """
    filled = [_filled(row) for row in rows]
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


def rows_of_data_above(rows: Sequence[Sequence[str]], header: int) -> list[int]:
    """Return those of the rows above the header that are as full as the rows below it, and so are no title or note."""
    if header < 1:
        return []
    below = [row for row in rows[header + 1 :] if _filled(row)]
    counts = sorted(map(_filled, below or [rows[header]]))
    usual = min(counts[len(counts) // 2], _filled(rows[header]))
    full = [index for index in range(header) if _filled(rows[index]) >= max(usual, 2)]
    if usual > 2 or len(full) > _MOST_NOTES:
        return full
    # A note such as "Vendor, Acme" is as full as a row of two cells.
    return [index for index in full if _resembles(rows[index], below)]


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _resembles(row: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Return whether each cell is of a kind that its column has, and one of its values where it has few."""

    def kind(cell: str) -> tuple[bool, bool, bool]:
        return cell.isdigit(), " " in cell, cell.endswith(":")

    for index, cell in enumerate(map(str.strip, row)):
        column = [other[index].strip() for other in others if index < len(other)]
        has_few_values = len(set(column)) * 2 <= len(column)
        if cell and (kind(cell) not in map(kind, column) or (has_few_values and cell not in column)):
            return False
    return True
