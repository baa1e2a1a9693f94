"""Which labels a classifier's margins show to be wrong."""

import numpy as np

from corpus_audit.text.code_points import Array

UNSEEN = -1e3
"""The margin of a class that the classifier was not trained on."""
_MIN_NOISE, _MAX_NOISE, _MIN_RECALL = 1e-4, 0.3, 0.4
_MAX_CALIBRATION_CELLS, _SEARCH_STEPS = 400_000, 16


class NoiseModel:
    """Takes a label to be the true class, but for a share of them that were replaced at random.

    That share, and how margins become probabilities, are fitted to rows that the classifier did not train on.
    """

    def __init__(self, margins: Array, labels: Array) -> None:
        self._classes = margins.shape[1]
        right = np.bincount(labels[margins.argmax(1) == labels], minlength=self._classes)
        # A class that the classifier mostly gets wrong is hard, and its rows are not mislabelled for that.
        self._is_known = right >= _MIN_RECALL * np.bincount(labels, minlength=self._classes)
        kept = np.flatnonzero(_own(margins, labels) > UNSEEN)[: max(_MAX_CALIBRATION_CELLS // self._classes, 5000)]
        margins, labels = margins[kept], labels[kept]
        # The likelihood has one peak over the sharpness, so each step drops the worse third of the range.
        low, high = np.log([0.1, 100])
        for _ in range(_SEARCH_STEPS):
            left, right = low + (high - low) / 3, high - (high - low) / 3
            if self._fit(margins, labels, left) < self._fit(margins, labels, right):
                low = left
            else:
                high = right
        self._fit(margins, labels, (low + high) / 2)

    def probabilities(self, margins: Array) -> Array:
        weights = np.exp(self._sharpness * (margins - margins.max(1, keepdims=True)).astype(np.float64))
        probabilities: Array = weights / weights.sum(1, keepdims=True)
        return probabilities

    def doubts(self, margins: Array, labels: Array) -> Array:
        """The chance that each label is wrong, where that is more likely than not. Else 0."""
        own = _own(self.probabilities(margins), labels)
        sound, replaced = self._explanations(own)
        is_contradicted = (replaced > sound) & (own < 0.2 / self._classes)
        is_judged = self._is_known[labels] & (_own(margins, labels) > UNSEEN)
        return np.where(is_contradicted & is_judged, replaced / (sound + replaced), 0)

    def _fit(self, margins: Array, labels: Array, log_sharpness: float) -> float:
        """Take this sharpness, and the share of replaced labels that suits it best. Returns the log likelihood."""
        self._sharpness, self._noise = np.exp(log_sharpness), 0.02
        own = _own(self.probabilities(margins), labels)
        for _ in range(50):
            sound, replaced = self._explanations(own)
            self._noise = float(np.clip((replaced / (sound + replaced)).mean(), _MIN_NOISE, _MAX_NOISE))
        return float(np.log(sum(self._explanations(own))).sum())

    def _explanations(self, own: Array) -> tuple[Array, Array]:
        """The chance of each row's label as the true class, and as a replacement."""
        return (1 - self._noise) * own, self._noise * (1 - own) / (self._classes - 1)


def _own(by_class: Array, labels: Array) -> Array:
    own: Array = by_class[np.arange(len(labels)), labels]
    return own
