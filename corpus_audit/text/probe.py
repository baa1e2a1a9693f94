"""A linear probe on character n-grams."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from corpus_audit.text.code_points import Array
from corpus_audit.text.label_noise import UNSEEN

FOLDS = 5


class Probe:
    """A linear SVM, or with `folds` one for each fold, trained on the others. Classes are numbers from 0."""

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
        margins = np.full((len(folds), self._classes), UNSEEN, np.float32)
        for fold, model in enumerate(self._models):
            if model and len(rows := np.flatnonzero(folds == fold)):
                found = model.decision_function(features[rows])
                margins[np.ix_(rows, model.classes_)] = found if found.ndim > 1 else np.column_stack([-found, found])
        return margins
