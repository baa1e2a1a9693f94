"""Label Studio's exports: JSON, which has each task with its annotations, and the flat JSON-MIN and CSV."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from corpus_audit.readers.batches import Batch
from corpus_audit.readers.nested import Nested, Object, Steps
from corpus_audit.sources.cells import as_cell

SPANS = "spans"
_MIN_COLUMNS = {"annotation_id", "annotator"}
_MIN_WRAPPERS = ("choices", "rating", "number", "taxonomy", "text", "datetime")
_PLACES = ("start", "end", "startOffset", "endOffset", "globalOffsets")


def annotations(task: Object) -> Iterator[Nested]:
    """Yield a row for each annotation of a task, or one with no answers for a task that has none."""
    done = [(a, found) for a, found in enumerate(task["annotations"] or []) if not found.get("was_cancelled")]
    for index, annotation in done or [(0, {})]:
        rater, results = annotation.get("completed_by"), annotation.get("result") or []
        given = {"id": task.get("id")} | task["data"]
        found, span_paths = _answers(results, task["data"])
        answers: Object = {"annotator": rater.get("id") if isinstance(rater, dict) else rater}
        # The text that was annotated keeps its name.
        kept = {"id", "text", *(result.get("to_name") for result in results)} & given.keys()
        answers |= {f"{name}_answer" if name in kept else name: answer for name, answer in found.items()}
        yield Nested(given, ("annotations", index), span_paths, answers)


def tidied_flat_export(batch: Batch) -> Batch:
    """Return a batch of a flat export with its answers as the full export has them, or any other batch as it is."""
    if not set(batch.cells.column_names) >= _MIN_COLUMNS:
        return batch
    cells, columns = batch.cells, [column.to_pylist() for column in batch.cells]
    rows = list(zip(*columns, strict=True))
    for index, (name, column) in enumerate(zip(cells.column_names, columns, strict=True)):
        answers = [_min_answer(cell, row) for cell, row in zip(column, rows, strict=True)]
        if any(isinstance(answer, list) for answer in answers):
            answers = [answer if _is_listed(answer) else as_list_of_answers(answer) for answer in answers]
        if answers != column:
            cells = cells.set_column(index, name, pa.array([as_cell(answer) for answer in answers], pa.string()))
    return replace(batch, cells=cells)


def as_list_of_answers(answer: Any) -> Any:
    """Return a single answer as a list of one, for a column in which other rows have several."""
    return answer if answer is None or isinstance(answer, list) else [answer]


def _answers(results: list[Object], data: Object) -> tuple[Object, list[Steps]]:
    """Return an annotation's answers by name, and where in it each of the spans is."""
    answers: Object = {}
    regions: dict[object, Object] = {}
    span_paths: list[Steps] = []
    for index, result in enumerate(results):
        value, name = result.get("value") or {}, result.get("from_name") or "label"
        answer = _single(value.get(result.get("type"), value.get("text")))
        region = (result.get("id") or index, value.get("start"), value.get("end"))
        if result.get("type") == "relation":
            answers.setdefault("relations", []).append(result)
        elif "start" not in value:
            if answer not in (None, [], ""):
                answers[name] = answer
        elif region in regions:
            # A question about each region, such as an error's severity, repeats the region with its answer.
            regions[region].update({"labels": value["labels"]} if "labels" in value else {name: answer})
        elif "startOffset" in value or "original_length" in result:
            # These are places in a rendered page or a recording, and no offsets into a text.
            regions[region] = {key: each for key, each in value.items() if key not in _PLACES}
            answers.setdefault("regions", []).append(regions[region])
        else:
            regions[region] = _with_line_breaks(value, data.values())
            answers.setdefault(SPANS, []).append(regions[region])
            span_paths.append(("result", index, "value"))
    return answers, span_paths


def _single(answer: Any) -> Any:
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer


def _with_line_breaks(span: Object, texts: Collection[Any]) -> Object:
    """Return a copy of a span. Label Studio writes a line break in its text as a backslash and an n."""
    quoted = span.get("text")
    if not isinstance(quoted, str) or any(
        isinstance(text, str) and quoted in text for text in texts if "\\n" in quoted
    ):
        return dict(span)
    return span | {"text": quoted.replace("\\n", "\n")}


def _is_listed(answer: Any) -> bool:
    """Return whether an answer is a cell that is empty, or holds a list already."""
    return isinstance(answer, str) and answer[:1] in ("", "[")


def _min_answer(cell: str | None, row: Collection[str | None]) -> Any:
    """Return the answer in a cell that holds {"choices": [...]}, [{"rating": 4}] or spans; else the cell itself."""
    if not (cell and cell.startswith(('{"', '[{"'))):
        return cell
    try:
        value = json.loads(cell)
    except ValueError:
        return cell
    wrapper = _single(value)
    if isinstance(wrapper, dict) and len(wrapper) == 1 and next(iter(wrapper)) in _MIN_WRAPPERS:
        return _single(next(iter(wrapper.values())))
    if isinstance(value, list) and all(isinstance(span, dict) and "start" in span for span in value):
        texts = [text for text in row if text is not cell]
        return [_with_line_breaks(span, texts) for span in value]
    return cell
