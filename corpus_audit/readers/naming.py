"""Give each column of a split one name, however its files spell it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import fold_header

OWN_COLUMNS = ("_split", "_row", "_file", "_line", "_record", "_part", "_unlabelled")
TYPED = "_typed_"
"""What the name of a typed column starts with."""


class ColumnNames:
    """A stored name is the contract's spelling, else the first seen. SQL needs them to differ by more than case."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._taken = set(OWN_COLUMNS)
        self.stored_as = {name: self._claim(name) for name in dict.fromkeys(wanted)}
        self._others: dict[tuple[str, int], str] = {}

    def of_header(self, header: Sequence[str], file: str) -> list[str]:
        named: dict[int, str] = {}
        for name, stored in self.stored_as.items():
            found = [index for index, cell in enumerate(header) if cell == name] or [
                index
                for index, cell in enumerate(header)
                if cell not in self.stored_as and fold_header(cell) == fold_header(name)
            ]
            if len(found) > 1:
                raise UnreadableError(f"{file} has {len(found)} columns called '{name}'. Rename all but one.")
            if found:
                named.setdefault(found[0], stored)
        seen: Counter[str] = Counter()
        for index, cell in enumerate(header):
            if index not in named:
                name = cell.strip() or f"column {index + 1}"
                if name in self.stored_as and self.stored_as[name] not in named.values():
                    named[index] = self.stored_as[name]
                    continue
                seen[fold_header(name)] += 1
                named[index] = self.of_other(name, seen[fold_header(name)])
        return [named[index] for index in range(len(header))]

    def of_other(self, name: str, occurrence: int = 1) -> str:
        if (key := (fold_header(name), occurrence)) not in self._others:
            self._others[key] = self._claim(name)
        return self._others[key]

    def _claim(self, name: str) -> str:
        stem = re.sub(r"[\x00-\x1f]", " ", name)
        if stem.casefold().startswith(TYPED):
            stem = f"_{stem}"  # Else a delivered column could stand in for what the checks rely on.
        stored, number = stem, 1
        while stored.casefold() in self._taken:
            number += 1
            stored = f"{stem}_{number}"
        self._taken.add(stored.casefold())
        return stored
