"""How predicted spans agree with gold ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from corpus_audit.scoring.label_scores import ClassCounter
from corpus_audit.scoring.tallies import f1
from corpus_audit.text.code_points import Array, Texts, is_space, kernel

_OWN_COLUMNS = 6


class Marks(NamedTuple):
    """The spans of many rows. Those of row `n` run from `firsts[n]` to `firsts[n + 1]`."""

    firsts: Array
    starts: Array
    ends: Array
    categories: Array

    @classmethod
    def of(cls, lists: pa.Array, classes: ClassCounter) -> Marks:
        """Return the spans of lists of {first, last, category}. A span with no offsets covers nothing."""
        spans = lists.flatten()
        starts, ends = (spans.field(name).fill_null(-1).to_numpy().astype(np.int64) for name in ("first", "last"))
        sizes = lists.value_lengths().fill_null(0).to_numpy()
        return cls.counted(sizes, starts, np.where(starts == -1, -1, ends), classes.codes(spans.field("category")))

    @classmethod
    def counted(cls, sizes: Array, starts: Array, ends: Array, categories: Array | int) -> Marks:
        """Return the spans of rows that have `sizes` spans each."""
        firsts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        return cls(firsts, starts, ends, np.zeros(len(starts), np.int64) + categories)

    def rows(self) -> Array:
        """Return the row of each span."""
        return np.repeat(np.arange(len(self.firsts) - 1), np.diff(self.firsts))


class Comparison(NamedTuple):
    counts: Array
    """By row: the characters in both, in the prediction and in the gold, and the spans with identical offsets."""
    partners: Array
    """For each predicted span, the gold span that it takes, or -1."""


def compare(predicted: Marks, gold: Marks, lengths: Array) -> Comparison:
    """Match each row's predicted spans with its gold ones. `lengths` are those of the rows' texts."""
    return Comparison(*_compared(*predicted[:3], *gold[:3], lengths))


def whole_texts(texts: Texts, category: int) -> Marks:
    """Return one span over each text that is not empty."""
    lengths = np.diff(texts.starts)
    filled = lengths[lengths > 0]
    return Marks.counted(lengths > 0, np.zeros_like(filled), filled, category)


def every_word(texts: Texts, category: int) -> Marks:
    """Return a span for each run of characters between whitespace."""
    inside, edge = ~is_space(texts.units), np.zeros(len(texts.units) + 1, bool)
    edge[texts.starts] = True
    edge[1:-1] |= inside[1:] != inside[:-1]
    starts, ends = np.flatnonzero(edge[:-1] & inside), np.flatnonzero(edge[1:] & inside) + 1
    sizes = np.diff(np.searchsorted(starts, texts.starts))
    origins = np.repeat(texts.starts[:-1], sizes)
    return Marks.counted(sizes, starts - origins, ends - origins, category)


def trimmed(marks: Marks, texts: Texts) -> Marks:
    """Return the spans without the whitespace at their ends. A span of nothing else stays as it is."""
    rows = marks.rows()
    origins, lengths = texts.starts[rows], np.diff(texts.starts)[rows]
    starts, ends = marks.starts.clip(0, lengths), marks.ends.clip(0, lengths)
    for edge, step, beside in ((starts, 1, 0), (ends, -1, -1)):
        moving = np.arange(len(edge))
        while len(moving := moving[starts[moving] < ends[moving]]):
            moving = moving[is_space(texts.units[origins[moving] + edge[moving] + beside])]
            edge[moving] += step
    return marks._replace(
        starts=np.where(starts < ends, starts, marks.starts), ends=np.where(starts < ends, ends, marks.ends)
    )


class SpanScorer:
    """The span metrics. Its statistics are the counts of `Comparison`, the IoU, 1, and the counts by class."""

    signatures = {
        "overall": "mean:overlap_f1,class_f1",
        "overlap_f1": "unit:character|pooled:yes",
        "class_f1": "match:most-overlap-in-order|pooled:yes",
        "class_macro_f1": "match:most-overlap-in-order|classes:gold-or-predicted",
        "exact_f1": "match:offsets-one-to-one|pooled:yes",
        "iou": "unit:character|mean:rows",
    }

    def __init__(self, categories: Sequence[str]) -> None:
        self.classes = ClassCounter(categories)

    def statistics(self, predicted: Marks, gold: Marks, lengths: Array) -> sparse.csr_array:
        counts, partners = compare(predicted, gold, lengths)
        union = counts[:, 1] + counts[:, 2] - counts[:, 0]
        iou = np.where(union > 0, counts[:, 0] / np.maximum(union, 1), 1)
        rows, hit = predicted.rows(), np.append(gold.categories, -1)[partners] == predicted.categories
        by_class = self.classes.counts(
            len(lengths),
            (rows[hit], predicted.categories[hit]),
            (rows, predicted.categories),
            (gold.rows(), gold.categories),
        )
        own = sparse.csr_array(np.column_stack([counts, iou, np.ones(len(lengths))]))
        return sparse.hstack([own, by_class], format="csr")

    def scores(self, sums: Array) -> dict[str, Array]:
        both, predicted, gold, exact, iou, rows = sums[:, :_OWN_COLUMNS].T
        pooled, macro = ClassCounter.pooled_and_macro_f1(sums[:, _OWN_COLUMNS:])
        spans = (block.sum(1) for block in np.split(sums[:, _OWN_COLUMNS:], 3, axis=1)[1:])
        overlap = f1(both, predicted, gold)
        values = ((overlap + pooled) / 2, overlap, pooled, macro, f1(exact, *spans), 100 * iou / rows)
        return dict(zip(self.signatures, values, strict=True))


@kernel
def _compared(
    firsts: Array, starts: Array, ends: Array, gold_firsts: Array, gold_starts: Array, gold_ends: Array, lengths: Array
) -> tuple[Array, Array]:
    counts, partners = np.zeros((len(lengths), 4), np.int64), np.full(len(starts), -1, np.int64)
    taken, twinned = np.zeros(len(gold_starts), np.bool_), np.zeros(len(gold_starts), np.bool_)
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    # At each character, how far the spans that start there reach.
    reach = np.zeros((longest + 1, 2), np.int64)
    for row in range(len(lengths)):
        length = lengths[row]
        for other in range(gold_firsts[row], gold_firsts[row + 1]):
            at = min(max(gold_starts[other], 0), length)
            reach[at, 1] = max(reach[at, 1], gold_ends[other])
        for span in range(firsts[row], firsts[row + 1]):
            start, end = starts[span], ends[span]
            at = min(max(start, 0), length)
            reach[at, 0] = max(reach[at, 0], end)
            most, has_twin = 0, start == -1
            for other in range(gold_firsts[row], gold_firsts[row + 1]):
                overlap = min(end, gold_ends[other]) - max(start, gold_starts[other])
                if overlap > most and not taken[other]:
                    most, partners[span] = overlap, other
                if not (has_twin or twinned[other]) and start == gold_starts[other] and end == gold_ends[other]:
                    has_twin = twinned[other] = True
                    counts[row, 3] += 1
            if most:
                taken[partners[span]] = True
        until = gold_until = 0
        for at in range(length):
            until, gold_until = max(until, reach[at, 0]), max(gold_until, reach[at, 1])
            counts[row, 0] += (at < until) & (at < gold_until)
            counts[row, 1] += at < until
            counts[row, 2] += at < gold_until
        reach[: length + 1] = 0
    return counts, partners
