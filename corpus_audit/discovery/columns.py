"""What the sampled cells of a column look like."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corpus_audit.contract.columns import Shape
from corpus_audit.discovery import vocabulary
from corpus_audit.readers.shapes import shape_of
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.sources.cells import as_cell
from corpus_audit.text.letters import UNSPACED_LETTER

EXAMINED = 100
"""How many cells of a column are looked at closely."""
_LETTERS_PER_WORD = 3
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?\s*")
_LETTER = re.compile(r"[^\W\d_]|\?\? \?\?")
"""A letter, or the question marks that are left of words that were saved in the wrong encoding."""
_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_CODE = re.compile(r"(?=.*[\d/])[!-~]+|[\d\s:/.+TZ-]+")


@dataclass(frozen=True, eq=False)
class Column:
    """The sampled cells of one column. Lists and objects are in them as text."""

    name: str
    cells: Sequence[str | None]

    @property
    def plain_name(self) -> str:
        return vocabulary.plain(self.name)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell and not cell.isspace()]

    @property
    def filled_share(self) -> float:
        return len(self.filled) / max(len(self.cells), 1)

    @cached_property
    def values(self) -> set[str]:
        """The distinct cells that are not blank."""
        return set(self.filled)

    @cached_property
    def examined(self) -> list[str]:
        """Some filled cells from all over the sample, since a file may be sorted."""
        return _spread(self.filled)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the examined cells, from 0 to 1, that pass a test."""
        return sum(bool(test(cell)) for cell in self.examined) / max(len(self.examined), 1)

    @cached_property
    def length(self) -> float:
        """The mean count of characters in a filled cell."""
        return sum(map(len, self.examined)) / max(len(self.examined), 1)

    @cached_property
    def words(self) -> float:
        """The mean count of words in a filled cell, counting no more than 50 in each."""
        return sum(map(_word_count, self.examined)) / max(len(self.examined), 1)

    @cached_property
    def nested(self) -> list[Any]:
        """Some of the lists and objects that hold something; none unless most cells are lists or objects."""
        if self.share(lambda cell: cell.lstrip().startswith(("[", "{", "(", "array("))) <= 0.5:
            return []
        some = _spread([cell for cell in self.filled if cell not in ("[]", "{}")])
        values = [value for cell in some if (value := parse_cell(cell)) and isinstance(value, list | tuple | dict)]
        return values if len(values) * 2 > len(some) else []

    @cached_property
    def lists(self) -> list[list[Any]]:
        return [list(value) for value in self.nested if not isinstance(value, dict)]

    @cached_property
    def items(self) -> list[Any]:
        """The first elements of each of the lists."""
        return [item for value in self.lists for item in value[:20]]

    @cached_property
    def shape(self) -> Shape | None:
        return shape_of([json.dumps(value, default=str, skipkeys=True) for value in self.lists[:20]])

    @cached_property
    def is_flat_list(self) -> bool:
        """Whether the cells are lists of words or numbers."""
        return bool(self.items) and not any(isinstance(item, list | tuple | dict) for item in self.items)

    @cached_property
    def is_scalar(self) -> bool:
        return not self.nested and self.share(lambda cell: cell in ("[]", "{}")) < 1

    @cached_property
    def numbers(self) -> list[float]:
        """The examined cells that are numbers; none unless most are."""
        numbers = [float(cell) for cell in self.examined if len(cell) < 40 and _NUMBER.fullmatch(cell)]
        return numbers if len(numbers) * 2 > len(self.examined) else []

    @cached_property
    def is_categorical(self) -> bool:
        """Whether it holds a few short values again and again."""
        if not (self.filled and self.is_scalar):
            return False
        variety = len(self.values) / len(self.filled)
        if self.words <= 3 and self.length <= 35:
            return variety <= 0.67 or (self.length <= 2 and len(self.values) <= 10)
        return self.words <= 6 and self.length <= 50 and variety <= 0.1

    @cached_property
    def has_words(self) -> bool:
        """Whether the cells hold words, and not numbers, ids, dates, addresses or objects."""
        if not self.is_scalar:
            return self.is_flat_list and all(isinstance(item, str) for item in self.items)
        return self.share(lambda cell: _LETTER.search(cell) and not _CODE.fullmatch(cell)) > 0.3

    @property
    def is_text(self) -> bool:
        """Whether the cells hold words that are no categories."""
        return self.has_words and not self.is_categorical

    @property
    def is_prose(self) -> bool:
        """Whether the cells are phrases or longer, in a script with or without spaces."""
        is_long = self.words >= 2.5 or (self.length >= 10 and self.share(str.isascii) < 0.5)
        return self.is_scalar and self.is_text and is_long

    @property
    def is_arabic(self) -> bool:
        return self.share(_ARABIC_LETTER.search) > 0.5

    def inner(self, key: str) -> Column:
        """The column of one field of the objects in this one."""
        objects = (parse_cell(cell) if cell else None for cell in self.cells)
        return Column(f"{self.name}.{key}", [as_cell(o.get(key)) if isinstance(o, dict) else None for o in objects])

    @cached_property
    def keys(self) -> list[str]:
        """The fields of the objects in this column."""
        return list(dict.fromkeys(str(key) for value in self.nested if isinstance(value, dict) for key in value))


def as_list(cell: str | None) -> list[Any]:
    """The list in a cell; an empty one if it holds anything else."""
    value = parse_cell(cell) if cell else None
    return list(value) if isinstance(value, list | tuple) else []


def _word_count(cell: str) -> int:
    """Up to 50. In a script with no spaces, a few letters count as a word."""
    unspaced = len(UNSPACED_LETTER.findall(cell, 0, 50 * _LETTERS_PER_WORD))
    return max(len(cell.split(maxsplit=49)), unspaced // _LETTERS_PER_WORD)


def _spread(cells: list[str]) -> list[str]:
    # An odd step does not fall in with rows that alternate.
    step = len(cells) // EXAMINED | 1
    return cells[::step][: EXAMINED * 2]
