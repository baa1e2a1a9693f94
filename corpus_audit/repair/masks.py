"""Replace the personal data that was found in a row wherever the row has it: in texts, lists, spans and tokens."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.repair.splicing import spliced
from corpus_audit.text.personal import matches

_QUOTED = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'""", re.DOTALL)


@dataclass
class Masks:
    """The personal data of one row. A number known by the word before it is masked where it stands alone too."""

    placeholders: dict[str, str] = field(default_factory=dict)
    """What stands in for each piece of personal data."""
    replaced: set[str] = field(default_factory=set)
    """The pieces that have been met so far."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Masks:
        return cls({text[match.start : match.end]: match.replacement for text in texts for match in matches(text)})

    def absorb(self, other: Masks) -> None:
        """Take on the pieces of another row that is written in the same record. What either meets, both have met."""
        self.placeholders.update(other.placeholders)
        other.replaced = self.replaced

    def is_complete(self) -> bool:
        return self.replaced.issuperset(self.placeholders)

    def find(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and placeholder of each piece in a text, from left to right. Part of a number is no piece."""
        present = sorted((piece for piece in self.placeholders if piece in text), key=len, reverse=True)
        if not present:
            return []
        patterns = (
            rf"(?<!\d){re.escape(piece)}(?!\d)" if piece[0].isdigit() and piece[-1].isdigit() else re.escape(piece)
            for piece in present
        )
        found = list(re.finditer("|".join(patterns), text))
        self.replaced.update(match[0] for match in found)
        return [(match.start(), match.end(), self.placeholders[match[0]]) for match in found]

    def in_text(self, text: str) -> str:
        return spliced(text, self.find(text))

    def in_tokens(self, tokens: Sequence[str]) -> list[str]:
        """Return the tokens masked. Each token of a longer piece gets the placeholder, so that the tags still fit."""
        found, masked, offset = self.find(" ".join(tokens)), [], 0
        for token in tokens:
            overlaps = [
                (max(start - offset, 0), end - offset, placeholder)
                for start, end, placeholder in found
                if start < offset + len(token) and end > offset
            ]
            masked.append(spliced(token, overlaps))
            offset += len(token) + 1
        return masked

    def in_cell(self, cell: str) -> str:
        """Return a cell masked, be it plain text or a list or object as JSON or Python writes it."""
        return self.in_text(cell) if parse_cell(cell) is None else self.in_document(cell)

    def in_document(self, document: str) -> str:
        """Return the text of a JSON or Python value in which only the strings with personal data have changed."""
        quoted = list(_QUOTED.finditer(document))
        strings = [(parse_cell(f"[{each[0]}]") or [each[0][1:-1]])[0] for each in quoted]
        changes = []
        for each, old, new in zip(quoted, strings, self._in_strings(strings), strict=True):
            if new != old:
                written = repr(new) if each[0].startswith("'") else json.dumps(new, ensure_ascii=each[0].isascii())
                changes.append((each.start(), each.end(), written))
        return spliced(document, changes)

    def in_value(self, value: Any) -> Any:
        """Return a Python value, such as a cell of a Parquet file, with each text in it masked."""
        if isinstance(value, str):
            return self.in_cell(value)
        if isinstance(value, dict):
            return {key: self.in_value(item) for key, item in value.items()}
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return self._in_strings(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self.in_value, value))
        return value

    def _in_strings(self, strings: Sequence[str]) -> list[str]:
        """Return the strings masked as a run of tokens. Each may itself hold JSON."""
        return self.in_tokens([text if parse_cell(text) is None else self.in_document(text) for text in strings])
