"""The findings of the check `dialect_errors`: rows whose texts belong to another of the data set's tags."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.tasks.dialects.strength import MIN_ROWS
from corpus_audit.tasks.languages.expected import TextColumn, text_columns
from corpus_audit.text.code_points import Array
from corpus_audit.text.dialects.marks import area_bits, find_marks
from corpus_audit.text.dialects.probe import DialectProbe
from corpus_audit.text.dialects.tags import variety_of
from corpus_audit.text.label_noise import NoiseModel
from corpus_audit.text.languages import are_in_arabic

_MAX_TRAINING_ROWS, _MAX_TAGS, _MAX_CHARACTERS = 15_000, 40, 400
_MIN_DOUBT, _MIN_WORDS, _MIN_ACCURACY = 0.55, 3, 0.6


class _TagModel:
    """A probe of the tags that name varieties of Arabic, trained on a sample of a split and those before it."""

    def __init__(self, context: CheckContext, split: Split) -> None:
        self.column, texts, tags = _training_rows(context, split)
        self.tags = pa.array(sorted(tags.unique().to_pylist()))
        self.bits = np.array(
            [area_bits(variety.areas) for variety in map(variety_of, self.tags.to_pylist()) if variety]
        )
        labels = pc.index_in(tags, self.tags).to_numpy()
        self.probe = DialectProbe(texts, labels, len(self.tags))
        margins = self.probe.margins(texts)
        self.noise = NoiseModel(margins, labels)
        self.is_reliable = (margins.argmax(1) == labels).mean() >= _MIN_ACCURACY


def wrong_tags(context: CheckContext, split: Split) -> list[dict[str, Any]]:
    """A finding for each row that the probe confidently gives another tag, the likeliest first."""
    model, findings = _TagModel(context, split), []
    sql = f"select seq, dialect, {model.column.name} from {split.view} where not blank({model.column.name})"
    for doubted in context.map_batches(partial(_doubted, model), sql, split):
        findings += doubted
    findings.sort(key=lambda finding: (-finding["doubt"], finding["seq"]))
    return [finding | {"item": rank} for rank, finding in enumerate(findings)]


def _training_rows(context: CheckContext, split: Split) -> tuple[TextColumn, pa.Array, pa.Array]:
    """The column with the most marks, and its Arabic texts and their tags in a sample."""
    columns = text_columns(context, split)
    rows = sum(each.record.rows for each in list(context.splits.values())[: split.position + 1])
    cells = ", ".join(f"left({column.name}, {_MAX_CHARACTERS}) as {column.name}" for column in columns)
    sample = context.database.sql(
        f"""
        select dialect, {cells} from rows
        where position <= {split.position} and dialect is not null and hash(seq) % {rows // _MAX_TRAINING_ROWS + 1} = 0
        order by md5(seq::varchar)
        """
    ).to_arrow_table()
    varieties = {tag: variety_of(tag) for tag, _ in Counter(sample["dialect"].to_pylist()).most_common(_MAX_TAGS)}
    known = [tag for tag, variety in varieties.items() if variety and not variety.has_two_varieties]
    sample = sample.filter(pc.is_in(sample["dialect"], pa.array(known, pa.string())))
    if len(known) > 1 and columns:
        column = max(columns, key=lambda each: find_marks(sample[each.name].combine_chunks()).marked.sum())
        sample = sample.filter(are_in_arabic(sample[column.name].combine_chunks()))
        common = [tag for tag, rows in Counter(sample["dialect"].to_pylist()).items() if rows >= MIN_ROWS]
        if len(common) > 1:
            sample = sample.filter(pc.is_in(sample["dialect"], pa.array(common)))
            return column, sample[column.name].combine_chunks(), sample["dialect"].combine_chunks()
    raise SkipError(f"it needs two tags that name varieties of Arabic, with {MIN_ROWS} Arabic texts each")


def _doubted(model: _TagModel, batch: pa.RecordBatch) -> list[dict[str, Any]]:
    batch = batch.filter(pc.is_in(batch["dialect"], model.tags))
    labels, margins = pc.index_in(batch["dialect"], model.tags).to_numpy(), model.probe.margins(batch[2])
    doubts = model.noise.doubts(margins, labels)
    rows = np.flatnonzero(doubts >= _MIN_DOUBT)
    rows = rows[are_in_arabic(batch[2].take(rows))]
    guesses = margins[rows].argmax(1)
    is_allowed = _marks_allow(model, batch[2].take(rows), labels[rows], guesses)
    rows, guesses = rows[is_allowed], guesses[is_allowed]
    texts = batch[2].take(rows).to_pylist()
    return [
        {
            "seq": batch["seq"][row].as_py(),
            "value": batch["dialect"][row].as_py(),
            "suggestion": model.tags[guess].as_py(),
            "doubt": doubts[row],
            "reason": f"the text reads as another tag's; its own is {int(99 * doubts[row])}% likely to be wrong",
        }
        | span
        for row, guess, span in zip(rows, guesses, _telling_words(model, texts, labels[rows], guesses), strict=True)
    ]


def _marks_allow(model: _TagModel, texts: pa.Array, labels: Array, guesses: Array) -> Array:
    """Whether each text's marks are no more for its tag than for the guess. The probe may go by a topic alone."""
    marks = find_marks(texts)
    support = [
        np.bincount(marks.rows, marks.areas & model.bits[classes[marks.rows]] > 0, len(texts))
        for classes in (labels, guesses)
    ]
    # Among many close dialects the probe is often wrong, and the marks must speak for its guess.
    needed = 0 if model.is_reliable else 2
    allowed: Array = (support[1] - support[0] >= needed) & (marks.words >= _MIN_WORDS)
    return allowed


def _telling_words(model: _TagModel, texts: list[str], labels: Array, guesses: Array) -> Iterator[dict[str, Any]]:
    """For each text, the place of the word that speaks most for the guess and against the tag."""
    if model.column.marked_in == "value":
        yield from ({} for _ in texts)
        return
    words = [list(re.finditer(r"\S+", text[:_MAX_CHARACTERS])) for text in texts]
    margins = model.probe.margins(pa.array([word[0] for own in words for word in own], pa.string()))
    by_text = np.split(margins, np.cumsum([len(own) for own in words]))
    for own, scores, label, guess in zip(words, by_text, labels, guesses, strict=False):
        start, end = own[int((scores[:, guess] - scores[:, label]).argmax())].span() if own else (0, 0)
        yield {"marked_in": model.column.marked_in, "span_start": start, "span_end": end}
