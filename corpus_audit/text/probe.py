"""A linear probe on character n-grams, and the labels that it contradicts."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from corpus_audit.text.code_points import Array

FOLDS = 5
_UNSEEN = -1e3
_MAX_NOISE, _LEAST_RECALL, _CALIBRATION_ROWS = 0.3, 0.4, 20_000


class Probe:
    """With `folds`, each fold has a model that was trained on the others. Classes are numbers from 0."""

    def __init__(self, texts: Sequence[str], labels: Array, classes: int, folds: Array | None = None) -> None:
        self._classes = classes
        self._vectorizer = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, max_features=min(200_000, 20_000_000 // classes)
        )
        features = self._vectorizer.fit_transform(texts)
        trained_on = [np.ones(len(labels), bool)] if folds is None else [folds != fold for fold in range(FOLDS)]
        with warnings.catch_warnings(action="ignore"):
            self._models = [
                LinearSVC(C=0.3, tol=0.01, dual=True, random_state=0).fit(features[rows], labels[rows])
                if len(set(labels[rows])) > 1
                else None
                for rows in trained_on
            ]
        self.own_margins = None if folds is None else self._margins(features, folds)
        """For the rows that it was made from, each by the model that did not see it."""

    def margins(self, texts: Sequence[str], folds: Array | None = None) -> Array:
        return self._margins(self._vectorizer.transform(texts), np.zeros(len(texts)) if folds is None else folds)

    def _margins(self, features: Array, folds: Array) -> Array:
        margins = np.full((len(folds), self._classes), _UNSEEN, np.float32)
        for fold, model in enumerate(self._models):
            if model and len(rows := np.flatnonzero(folds == fold)):
                found = model.decision_function(features[rows])
                margins[np.ix_(rows, model.classes_)] = found if found.ndim > 1 else np.column_stack([-found, found])
        return margins


class Doubter:
    """Takes a label to be the true class, but for a share of them that were replaced at random.

    That share, and how margins become probabilities, are fitted to rows that the probe did not train on.
    """

    def __init__(self, margins: Array, labels: Array) -> None:
        self._classes = margins.shape[1]
        right = np.bincount(labels[margins.argmax(1) == labels], minlength=self._classes)
        # A class that the probe mostly gets wrong is hard, and its rows are not mislabelled for that.
        self._is_known = right >= _LEAST_RECALL * np.bincount(labels, minlength=self._classes)
        margins, labels = margins[:_CALIBRATION_ROWS], labels[:_CALIBRATION_ROWS]
        seen = margins[np.arange(len(labels)), labels] > _UNSEEN
        margins, labels = margins[seen].astype(np.float64), labels[seen]

        def surprise(guess: Array) -> float:
            self._sharpness, self._noise = np.exp(guess)
            return float(-np.log(sum(self._explanations(margins, labels)[1:])).sum())

        bounds = np.log([(0.1, 100), (1e-4, _MAX_NOISE)])
        surprise(optimize.minimize(surprise, np.log([4, 0.02]), method="Nelder-Mead", bounds=bounds, tol=0.01).x)

    def probabilities(self, margins: Array) -> Array:
        probabilities: Array = special.softmax(self._sharpness * margins.astype(np.float64), axis=1)
        return probabilities

    def doubts(self, margins: Array, labels: Array) -> Array:
        """The chance that each label is wrong, where that is more likely than not. Else 0."""
        own, sound, replaced = self._explanations(margins, labels)
        is_seen = margins[np.arange(len(labels)), labels] > _UNSEEN
        is_contradicted = (replaced > sound) & (own < 0.2 / self._classes) & self._is_known[labels] & is_seen
        return np.where(is_contradicted, replaced / (sound + replaced), 0)

    def _explanations(self, margins: Array, labels: Array) -> tuple[Array, Array, Array]:
        own = self.probabilities(margins)[np.arange(len(labels)), labels]
        return own, (1 - self._noise) * own, self._noise * (1 - own) / (self._classes - 1)
