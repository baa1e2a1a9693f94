"""Which rows hold personal data, and where their spans lie once it is replaced."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from corpus_audit.engine.columns import column_roles
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.readers.typed.lists import parse_cell
from corpus_audit.repair.masks import Masks
from corpus_audit.store.database import identifier, literal
from corpus_audit.text.personal import SCREEN

_ID_COLUMN = re.compile(r"(?i)(?<!national.)ids?(_str)?$")


def rows_to_mask(context: CheckContext) -> dict[int, Masks]:
    """The personal data of each delivered row that has any, by its seq.

    It is looked for in the texts, answers and turns, and in every column with no role. Ids, labels and the names of
    raters are left, since masking would make them all alike.
    """
    found = {}
    for split in context.splits.values():
        if not split.record.rows or all(part.source for part in context.contract.splits[split.name]):
            continue
        others = [column for column, roles in column_roles(context.contract, [split.record]).items() if not roles]
        cells = ", ".join(f"stored.{identifier(column)}" for column in others)
        sql = f"""
            select * from (
                select seq, {_texts(split)} as texts, other_cells
                from ({split.role_query({"other_cells": f"[{cells}]::varchar[]"})})
            ) where regexp_matches(array_to_string(texts || other_cells, chr(10)), {literal(SCREEN)})
                or contains(array_to_string(other_cells, ''), '\\u')
        """
        for batch in context.batches(sql, split):
            for row in batch.to_pylist():
                named = dict(zip(others, row["other_cells"], strict=True))
                masks = Masks.of([*filter(None, row["texts"]), *_other_texts(named)])
                if masks.placeholders:
                    found[row["seq"]] = masks
    return found


def moved_span(masks: Masks, text: str, start: int, end: int) -> tuple[int, int]:
    """A span's offsets in the masked text. One that begins or ends within a replaced piece takes in the placeholder."""
    new_start, new_end, shift = start, end, 0
    for first, last, placeholder in Masks(masks.placeholders).find(text):
        new_first = first + shift
        shift += len(placeholder) - (last - first)
        if start > first:
            new_start = start + shift if start >= last else new_first
        if end > first:
            new_end = max(end, last) + shift
    return new_start, new_end


def _texts(split: Split) -> str:
    """SQL for the list of a row's texts."""
    texts = [f"text_{index}" for index in range(len(split.contract.columns.text))]
    single = ", ".join([*texts, "output", "over_text", "chosen", "rejected", "array_to_string(tokens, ' ')"])
    said = "list_transform(list_concat(turns, chosen_turns, rejected_turns), lambda turn: turn.content)"
    return f"list_concat([{single}], answers, choices, {said})"


def _other_texts(cells: Mapping[str, str | None]) -> Iterator[str]:
    """Each text in these cells, after its column's name, which may be what tells a number's kind."""
    for column, cell in cells.items():
        if cell and not (cell.isdigit() and _ID_COLUMN.search(column)):
            value = parse_cell(cell)
            for text in _strings(cell if value is None else value):
                yield f"{column.replace('_', ' ')}: {text}"


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
