"""SQuAD and Label Studio nest their rows inside larger JSON objects. This brings the rows out."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from corpus_audit.errors import UnreadableError
from corpus_audit.readers.batches import Batch, Request, table_of

Object = dict[str, Any]
Steps = tuple[str | int, ...]


class Nested(NamedTuple):
    """A row, and where it is in its object."""

    cells: Object
    path: Steps
    spans: list[Steps] | None = None
    """Where each span is, if they are not in one list of their own."""


def questions(article: Object) -> Iterator[Nested]:
    for p, paragraph in enumerate(article["paragraphs"]):
        outer = {key: value for key, value in (article | paragraph).items() if key not in ("paragraphs", "qas")}
        for q, question in enumerate(paragraph["qas"]):
            yield Nested(outer | question, ("paragraphs", p, "qas", q))


def annotations(task: Object) -> Iterator[Nested]:
    """A row for each annotation of a task, or one with no answers for a task that has none."""
    done = [(a, found) for a, found in enumerate(task["annotations"] or []) if not found.get("was_cancelled")]
    for a, annotation in done or [(0, {})]:
        rater = annotation.get("completed_by")
        answers: Object = {"annotator": rater.get("id") if isinstance(rater, dict) else rater}
        spans: list[Steps] = []
        for r, result in enumerate(annotation.get("result") or []):
            value = result.get("value") or {}
            if "start" in value:
                answers.setdefault("spans", []).append(value)
                spans.append(("result", r, "value"))
            elif answer := value.get(result.get("type")) or value.get("text"):
                alone = isinstance(answer, list) and len(answer) == 1
                answers[result.get("from_name") or "label"] = answer[0] if alone else answer
        cells = {"id": task.get("id")} | task["data"]
        cells |= {f"{key}_answer" if key in cells else key: answer for key, answer in answers.items()}
        yield Nested(cells, ("annotations", a), spans)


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
    export, count = None, 0
    for index, batch in enumerate(batches):
        export = export if index else export_of(request, batch)
        if not export:
            yield batch
            continue
        rows, lines = [], []
        for line, cells in zip(batch.lines, batch.cells.to_pylist(), strict=True):
            try:
                record = cells | {column: json.loads(cells[column] or "null") for column in export.marks}
                found = [nested.cells for nested in export.rows(record)]
            except (KeyError, TypeError, AttributeError, ValueError):
                raise UnreadableError(
                    f"{request.name}, {batch.unit} {line}: this is not laid out as {export.name} is, "
                    "though the rest of the file is. Export it again."
                ) from None
            rows += found
            lines += [line] * len(found)
        places = np.arange(count + 1, count + len(rows) + 1) if export.unit else np.array(lines, np.int64)
        count += len(rows)
        yield replace(batch, cells=table_of(rows, request.name), lines=places, unit=export.unit or batch.unit)
