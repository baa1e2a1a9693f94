"""Accuracy and macro F1."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from corpus_audit.scoring.tallies import Array, f1


class ClassCounter:
    """The classes of a task, and counts by class as blocks of columns: hits, predicted and gold."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = pa.array(names, pa.string())

    def codes(self, labels: pa.Array) -> Array:
        """Return the number of each label's class. No label is the class ''."""
        codes: Array = pc.index_in(labels.cast(pa.string()).fill_null(""), self.names).to_numpy().astype(np.int64)
        return codes

    def counts(self, rows: int, *blocks: tuple[Array, Array]) -> sparse.csr_array:
        """Return each row's counts. A block is given as the row and the class of each thing counted."""
        row = np.concatenate([block[0] for block in blocks])
        column = np.concatenate([block[1] + index * len(self.names) for index, block in enumerate(blocks)])
        return sparse.csr_array((np.ones(len(row)), (row, column)), (rows, len(blocks) * len(self.names)))

    @staticmethod
    def pooled_and_macro_f1(sums: Array) -> tuple[Array, Array]:
        """Return the F1 of all the counts together, and the mean F1 of the classes that occur."""
        hits, predicted, gold = np.split(sums, 3, axis=1)
        macro = f1(hits, predicted, gold).sum(1) / np.maximum((predicted + gold > 0).sum(1), 1)
        return f1(hits.sum(1), predicted.sum(1), gold.sum(1)), macro


class LabelScorer:
    """Accuracy and macro F1, equal to scikit-learn's."""

    signatures = {"accuracy": "match:exact", "macro_f1": "match:exact|classes:gold-or-predicted"}

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = ClassCounter(classes)

    def statistics(self, predicted: pa.Array, gold: pa.Array) -> sparse.csr_array:
        rows, guesses, answers = np.arange(len(gold)), self._classes.codes(predicted), self._classes.codes(gold)
        right = guesses == answers
        return self._classes.counts(len(rows), (rows[right], answers[right]), (rows, guesses), (rows, answers))

    def scores(self, sums: Array) -> dict[str, Array]:
        return dict(zip(self.signatures, ClassCounter.pooled_and_macro_f1(sums), strict=True))


class ChanceScorer:
    """The scores of a uniform guess among the gold's classes, from the counts that it is expected to have."""

    signatures = {name: f"{signature}|counts:expected" for name, signature in LabelScorer.signatures.items()}

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = ClassCounter(classes)

    def statistics(self, gold: pa.Array) -> sparse.csr_array:
        return self._classes.counts(len(gold), (np.arange(len(gold)), self._classes.codes(gold)))

    def scores(self, sums: Array) -> dict[str, Array]:
        hits, guesses = sums / sums.shape[1], sums.mean(1, keepdims=True)
        macro = (200 * hits / (guesses + sums)).mean(1)
        return {"accuracy": 100 * hits.sum(1) / sums.sum(1), "macro_f1": macro}


class ShareScorer:
    """The percent of rows of which something is true. A row may count in part."""

    def __init__(self, metric: str, signature: str) -> None:
        self.signatures = {metric: signature}

    def statistics(self, hits: pa.Array) -> Array:
        return np.column_stack([hits.to_numpy(zero_copy_only=False), np.ones(len(hits))])

    def scores(self, sums: Array) -> dict[str, Array]:
        return dict.fromkeys(self.signatures, 100 * sums[:, 0] / sums[:, 1])
