"""Find a column of spans, its field names and the text that it is over."""

from typing import Any

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.samples import Column, Sample
from corpus_audit.readers.shapes import SAMPLE, parsed
from corpus_audit.readers.typed.lists import parse_cell


def infer_spans(sample: Sample, text: list[str]) -> dict[str, str] | None:
    for column in sample.columns.values():
        spans = [span for value in column.nested for span in _spans(value)]
        if spans and all(map(_is_pair, spans)):
            # Pairs of numbers may be anything; a category, or the column's name, makes spans of them.
            if all(len(span) == 3 for span in spans) or "span" in column.name.lower():
                return {"column": column.name} | _over(sample, column, None, text)
        elif spans and all(isinstance(span, dict) for span in spans):
            keys = {vocabulary.plain(key): key for span in spans for key in map(str, span)}
            fields = {
                role: keys[name]
                for role, names in vocabulary.SPAN_FIELDS.items()
                for name in [name for name in names if name in keys][:1]
            }
            # Starts with fractions are seconds of a recording.
            if (
                "start" in fields
                and len(fields) > 1
                and not any(isinstance(s.get(fields["start"]), float) for s in spans)
            ):
                renamed = {role: name for role, name in fields.items() if name != role}
                return {"column": column.name} | _over(sample, column, fields.get("text"), text) | renamed
    return None


def _spans(value: Any) -> list[Any]:
    if isinstance(value, dict) and all(isinstance(field, list) for field in value.values()):
        return [dict(zip(value, span, strict=True)) for span in zip(*value.values(), strict=False)]
    return list(value) if isinstance(value, list | tuple) else []


def _is_pair(span: Any) -> bool:
    if not (isinstance(span, list | tuple) and len(span) in (2, 3)):
        return False
    return all(isinstance(offset, int) for offset in span[:2]) and all(isinstance(name, str) for name in span[2:])


def _over(sample: Sample, spans: Column, text_field: str | None, text: list[str]) -> dict[str, str]:
    """The column that holds the spans' texts most often."""
    rows = [(row, cell) for row, cell in enumerate(spans.cells) if cell and cell != "[]"][:SAMPLE]
    marked = [
        (row, span[text_field])
        for row, cell in rows
        for span in _spans(parsed(cell) or parse_cell(cell))
        if isinstance(span, dict) and isinstance(span.get(text_field), str)
    ]
    likely = [*sample.named(["context", *vocabulary.OUTPUT]), *filter(None, map(sample.get, text))]
    candidates = [column for column in (*likely, *sample.columns.values()) if column in likely or not column.nested]
    best = max(candidates, key=lambda column: sum(span in (column.cells[row] or "") for row, span in marked))
    return {"over": best.name}
