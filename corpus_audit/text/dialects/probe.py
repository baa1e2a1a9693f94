"""A linear model of dialect tags on hashed character n-grams, quick enough to run in every audit."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from corpus_audit.text.code_points import Array, Texts, code_points, kernel
from corpus_audit.text.folding import folded

FOLDS = 5
_FEATURES, _EPOCHS, _LEARNING_RATE = 1 << 16, 4, 0.5
_LONGEST_GRAM, _MAX_CHARACTERS = 4, 400
_SPACE = ord(" ")


class DialectProbe:
    """A logistic regression for each fold, trained on the other folds. Classes are numbers from 0.

    A text's fold comes from its folded form, so that no copy of it teaches the model that judges it.
    """

    def __init__(self, texts: pa.Array, labels: Array, classes: int) -> None:
        hashes, starts, folds = _features(code_points(folded(texts)))
        self._weights = np.zeros((FOLDS, _FEATURES, classes), np.float32)
        order = np.random.default_rng(0).permutation(len(labels))

        def train(fold: int) -> None:
            _train(hashes, starts, labels.astype(np.int64), order[folds[order] != fold], self._weights[fold])

        with ThreadPoolExecutor(FOLDS) as pool:
            list(pool.map(train, range(FOLDS)))

    def margins(self, texts: pa.Array) -> Array:
        """The score of each class for each text, by the model that has not seen the text."""
        return _margins(*_features(code_points(folded(texts))), self._weights)


@kernel
def _features(texts: Texts) -> tuple[Array, Array, Array]:
    """The hashes of each text's words and their n-grams, where each text's start, and each text's fold."""
    rows = len(texts.starts) - 1
    sizes = np.minimum(texts.starts[1:] - texts.starts[:-1], _MAX_CHARACTERS) + 2
    hashes, count = np.empty(_LONGEST_GRAM * sizes.sum(), np.int32), 0
    starts, folds, padded = (
        np.zeros(rows + 1, np.int64),
        np.zeros(rows, np.int64),
        np.empty(_MAX_CHARACTERS + 2, np.int64),
    )
    for row in range(rows):
        size = sizes[row]
        padded[0] = padded[size - 1] = _SPACE
        for at in range(1, size - 1):
            padded[at] = texts.units[texts.starts[row] + at - 1]
        word = whole = 0
        for at in range(1, size):
            gram = padded[at]
            for back in range(1, min(_LONGEST_GRAM, at + 1)):
                gram = gram * 1_000_003 + padded[at - back]
                hashes[count] = gram * 0x2545F4914F6CDD1D >> 40 & (_FEATURES - 1)
                count += 1
                if padded[at - back] == _SPACE:
                    break
            word = word * 8191 + padded[at]
            if padded[at] == _SPACE:
                hashes[count] = word * 0x2545F4914F6CDD1D >> 40 & (_FEATURES - 1)
                count, whole, word = count + 1, whole * 31 + word, 0
        starts[row + 1], folds[row] = count, (whole * 0x2545F4914F6CDD1D >> 40) % FOLDS
    return hashes[:count], starts, folds


@kernel
def _score(hashes: Array, weights: Array, scores: Array) -> None:
    scores[:] = 0
    for feature in hashes:
        for index in range(len(scores)):
            scores[index] += weights[feature, index]
    for index in range(len(scores)):
        scores[index] /= np.sqrt(len(hashes))


@kernel
def _train(hashes: Array, starts: Array, labels: Array, rows: Array, weights: Array) -> None:
    """Stochastic gradient descent, with steps that shrink to nothing."""
    classes = weights.shape[1]
    errors, steps = np.empty(classes, np.float32), _EPOCHS * len(rows)
    for step in range(steps):
        row = rows[step % len(rows)]
        own = hashes[starts[row] : starts[row + 1]]
        _score(own, weights, errors)
        highest, total = errors.max(), 0.0
        for index in range(classes):
            errors[index] = np.exp(errors[index] - highest)
            total += errors[index]
        rate = _LEARNING_RATE * (1 - step / steps) / np.sqrt(len(own))
        for index in range(classes):
            errors[index] = rate * (errors[index] / total - (index == labels[row]))
        for feature in own:
            for index in range(classes):
                weights[feature, index] -= errors[index]


@kernel
def _margins(hashes: Array, starts: Array, folds: Array, weights: Array) -> Array:
    margins = np.empty((len(folds), weights.shape[2]), np.float32)
    # Fold by fold, so that one model's weights stay in the processor's cache.
    for fold in range(FOLDS):
        own = weights[fold]
        for row in range(len(folds)):
            if folds[row] == fold:
                _score(hashes[starts[row] : starts[row + 1]], own, margins[row])
    return margins
