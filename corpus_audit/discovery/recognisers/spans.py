"""Spans over a text: errors, entities, slots, and the answers of extractive QA."""

from collections.abc import Iterator
from typing import Any

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import EXAMINED, Column
from corpus_audit.discovery.proposals import Evidence, Proposal, Weight
from corpus_audit.readers.typed.lists import parse_cell

_FIELDS = {
    "start": (
        *("start", "answer_start", "start_offset", "start_char", "char_start", "start_index", "start_idx"),
        *("start_pos", "span_start", "begin", "from"),
    ),
    "end": (
        *("end", "answer_end", "end_offset", "end_char", "char_end", "end_index", "end_idx", "end_pos", "span_end"),
        "to",
    ),
    "text": ("text", "span", "span_text", "mention", "surface"),
    "category": ("category", "label", "labels", "type", "tag", "entity", "slot"),
}
_OFFSET_PAIRS = ("span", "offsets", "offset", "position", "range", "char_span")
_SPAN_WORDS = {"span", "spans", "offsets", "positions", "indices"}
_GOLD_NAMES = ("answers", "answer", "spans", "entities", "label", "labels")


def recognise(evidence: Evidence) -> Iterator[Proposal]:
    yield from _inline(evidence)
    # SQuAD 2 gives a question with no answer `plausible_answers`, which are not the gold ones.
    for column in dict.fromkeys([*evidence.named(*_GOLD_NAMES), *evidence.others]):
        # Label Studio's reader keeps what a task came with under NAME_prefilled.
        settings = None if column.name.endswith("_prefilled") else _settings(column)
        if settings is None and column.plain_name == "answers" and not column.nested:
            settings = next(map(_settings, evidence.named("plausible_answers")), None)
        if settings is None or not (over := _over(evidence, column, settings)):
            continue
        roles = {"spans": [column.name], "over": [over.name]}
        if over.name not in evidence.text and over.plain_name in (*vocabulary.OUTPUT, *vocabulary.REFERENCE):
            roles["output"] = [over.name]
        renamed = {role: name for role, name in settings.items() if name != role}
        # Where the spans are the answers to a question, a summary beside them is not.
        excludes = ("reference",) if column.plain_name in ("answers", "answer") else ()
        yield Proposal(Weight.EVIDENT, roles, span_settings=renamed, excludes=excludes)


def _inline(evidence: Evidence) -> Iterator[Proposal]:
    """WMT's rating files have a line for each error, which is marked <v>…</v> in the output."""
    fields = evidence.named("category", "severity")
    for column in evidence.named("target", "output", *vocabulary.OUTPUT):
        if len(fields) == 2 and any("<v>" in cell for cell in column.filled):
            settings = {"layout": "inline"} | {c.plain_name: c.name for c in fields if c.name != c.plain_name}
            yield Proposal(Weight.EVIDENT, {"output": [column.name]}, span_settings=settings, excludes=("label",))


def _settings(column: Column) -> dict[str, str] | None:
    """The layout and the field names of a column of spans; None if it holds anything else."""
    is_named = bool(vocabulary.words_of(column.name) & _SPAN_WORDS)
    if column.is_flat_list:
        if not (is_named and all(isinstance(item, int) for item in column.items)):
            return None
        return {} if all(len(offsets) == 2 for offsets in column.lists) else {"layout": "indices"}
    spans = [span for value in column.nested for span in _spans(value)]
    if not spans:
        return None
    if all(map(_is_pair, spans)):
        # Pairs of numbers may be anything. A category, or the column's name, makes spans of them.
        return {} if is_named or all(len(span) == 3 for span in spans) else None
    objects = [span for span in spans if isinstance(span, dict)]
    return _fields(objects) if len(objects) * 2 > len(spans) else None


def _fields(spans: list[dict[Any, Any]]) -> dict[str, str] | None:
    examples: dict[str, Any] = {}
    for span in spans:
        examples |= {path: value for path, value in _paths(span) if value is not None and path not in examples}
    fields: dict[str, str] = {}
    for role, names in _FIELDS.items():
        # A span's text and category are beside its offsets, or at its top.
        parent = fields.get("start", "").rpartition(".")[0]
        by_name = {
            vocabulary.plain(path.rpartition(".")[2]): path
            for path, value in sorted(examples.items(), key=lambda example: -example[0].count("."))
            if _fits(role, value) and (role in ("start", "end") or path.rpartition(".")[0] in ("", parent))
        }
        if name := next((name for name in names if name in by_name), None):
            fields[role] = by_name[name]
    for path, value in examples.items():
        if "start" not in fields and vocabulary.plain(path) in _OFFSET_PAIRS and _is_pair(value):
            fields |= {"start": f"{path}.0", "end": f"{path}.1"}
    return fields if "start" in fields and len(fields) > 1 else None


def _paths(span: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in span.items():
        yield str(key), value
        if isinstance(value, dict):
            yield from ((f"{key}.{inner_key}", inner) for inner_key, inner in value.items())


def _fits(role: str, value: Any) -> bool:
    if role in ("start", "end"):
        # An offset with a fraction is a time in a recording.
        return isinstance(value, int) or (isinstance(value, str) and value.isdigit())
    return isinstance(value, str) or role == "category"


def _spans(value: Any) -> list[Any]:
    """The spans in a list of them, an object of lists, an object keyed by name, or a lone span."""
    if not isinstance(value, dict):
        return list(value) if isinstance(value, list | tuple) else []
    if all(isinstance(field, list) for field in value.values()):
        return [dict(zip(value, span, strict=True)) for span in zip(*value.values(), strict=False)]
    if all(isinstance(field, dict | None) for field in value.values()):
        return [span for span in value.values() if span]
    return [value]


def _is_pair(span: Any) -> bool:
    if not (isinstance(span, list | tuple) and len(span) in (2, 3)):
        return False
    return all(isinstance(offset, int) for offset in span[:2]) and all(isinstance(name, str) for name in span[2:])


def _over(evidence: Evidence, spans: Column, fields: dict[str, str]) -> Column | None:
    """The column that holds the spans' texts most often. None over a list, where offsets count tokens."""
    sample = evidence.sample
    rows = [(row, cell) for row, cell in enumerate(spans.cells) if cell and cell != "[]"][:EXAMINED]
    marked = [
        (row, text)
        for row, cell in rows
        for span in _spans(parse_cell(cell))
        if isinstance(span, dict) and isinstance(text := dict(_paths(span)).get(fields.get("text", "")), str)
    ]
    likely = [*sample.named(["context", *vocabulary.OUTPUT]), *filter(None, map(sample.get, evidence.text))]
    texts = [column for column in sample.columns.values() if column.is_text]
    candidates = [column for column in (*likely, *texts) if column.is_scalar]
    if not marked and any(column.is_flat_list for column in sample.named(["tokens", "words"])):
        return None
    return max(candidates, key=lambda c: sum(text in (c.cells[row] or "") for row, text in marked), default=None)
