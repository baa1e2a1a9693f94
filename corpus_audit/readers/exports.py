"""SQuAD and Label Studio nest their rows inside larger JSON objects. This brings the rows out."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Batch, Request, table_of
from corpus_audit.readers.label_studio import annotations, as_list_of_answers, tidied_flat_export
from corpus_audit.readers.nested import Nested, Object, Steps

__all__ = ["Export", "Nested", "Steps", "export_of", "flattened"]


def questions(article: Object) -> Iterator[Nested]:
    """Yield a row for each question of a SQuAD article."""
    for p, paragraph in enumerate(article["paragraphs"]):
        outer = {key: value for key, value in (article | paragraph).items() if key not in ("paragraphs", "qas")}
        for q, question in enumerate(paragraph["qas"]):
            yield Nested(outer | question, ("paragraphs", p, "qas", q))


class Export(NamedTuple):
    name: str
    marks: dict[str, str]
    """The columns that give the layout away, each with text that one of its cells holds."""
    rows: Callable[[Object], Iterator[Nested]]
    unit: str | None
    """What to number the rows by, where one line holds too many of them to be of use."""


EXPORTS = (
    Export("SQuAD", {"paragraphs": '"qas"'}, questions, "question"),
    Export("Label Studio", {"data": "{", "annotations": '"result"'}, annotations, None),
)


def export_of(request: Request, batch: Batch) -> Export | None:
    def has(column: str, mark: str) -> bool:
        return column in batch.cells.column_names and any(mark in (c or "") for c in batch.cells[column].to_pylist())

    if request.part.unnest:
        return None
    return next((export for export in EXPORTS if all(has(*mark) for mark in export.marks.items())), None)


def flattened(request: Request, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Yield the batches with the rows of a known export brought out, and any others as they are."""
    export, count = None, 0
    is_list: dict[str, bool] = {}
    for index, batch in enumerate(batches):
        if index == 0:
            export = export_of(request, batch)
        if not export:
            yield tidied_flat_export(batch)
            continue
        rows: list[Nested] = []
        lines: list[int] = []
        for line, cells in zip(batch.lines, batch.cells.to_pylist(), strict=True):
            try:
                record = cells | {column: json.loads(cells[column] or "null") for column in export.marks}
                found = list(export.rows(record))
            except KeyError, TypeError, AttributeError, ValueError:
                raise UnreadableError(
                    f"{request.name}, {batch.unit} {line}: this is not laid out as {export.name} is, "
                    "though the rest of the file is. Export it again."
                ) from None
            rows += found
            lines += [line] * len(found)
        places = np.arange(count + 1, count + len(rows) + 1) if export.unit else np.array(lines, np.int64)
        count += len(rows)
        for row in rows:
            for name, answer in (row.answers or {}).items():
                is_list[name] = is_list.get(name, False) or isinstance(answer, list)
        table = table_of([_with_answers(row, is_list) for row in rows], request.name)
        yield replace(batch, cells=table, lines=places, unit=export.unit or batch.unit)


def _with_answers(row: Nested, is_list: dict[str, bool]) -> Object:
    """Return a row's cells. `is_list` has the name of each answer in the file, and whether any row has several.

    What came with a task under an answer's name is no answer, even where the annotator gave none.
    """
    cells = {f"{name}_prefilled" if name in is_list else name: cell for name, cell in row.cells.items()}
    for name, answer in (row.answers or {}).items():
        cells[name] = as_list_of_answers(answer) if is_list[name] else answer
    return cells
