"""Whether texts say anything about their labels, by a Mantel test on character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from corpus_audit.scoring.tallies import SEED, Array

_ORDERS = (3, 4, 5)
_PROBES = 8
"""How many random vectors estimate the norm of the texts' likeness, by Hutchinson's method."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def signal_strength(texts: Sequence[str], labels: Array) -> float:
    """Return by how many standard deviations texts with one label are more alike than when the labels are shuffled.

    `labels` are numbers from 0. The result is about 0 for random labels, and else grows with the number of texts.
    """
    rows, grams, weights = _weighted_grams(texts)
    if not len(rows):
        return 0.0
    count, features = len(texts), sparse.csr_array((weights, (rows, grams)), (len(texts), grams.max() + 1))
    own_likeness, sizes = np.bincount(rows, weights**2, count), np.maximum(np.bincount(labels), 1)

    def likeness_times(columns: Array) -> Array:
        """Return the product with the matrix of each two different texts' cosine, which is never built."""
        product: Array = features @ (features.T @ columns) - own_likeness[:, None] * columns
        return product

    # Two texts with the same label weigh one over the size of its class, and other pairs nothing.
    by_class = sparse.csr_array((np.ones(count), (labels, np.arange(count)))) @ features
    within = ((by_class * by_class).sum(1) - np.bincount(labels, own_likeness)) @ (1 / sizes)
    text_sums, label_sums = likeness_times(np.ones((count, 1)))[:, 0], 1 - 1 / sizes[labels]
    agreement = _centred(within, text_sums, label_sums)

    # Over all shuffles the agreement has mean 0, and a variance that follows from the two matrices' norms.
    probes = np.random.default_rng(SEED).choice([-1.0, 1.0], (count, _PROBES))
    text_norm = count * likeness_times(probes - probes.mean(0)).var(0).mean()
    label_norm = _centred((1 - 1 / sizes).sum(), label_sums, label_sums)
    variance = 2 * text_norm * label_norm / (count * (count - 3))
    return float(agreement / np.sqrt(variance)) if variance > 1e-12 else 0.0


def _centred(product: float, one: Array, other: Array) -> float:
    """Return the inner product of two symmetric matrices with empty diagonals, without what their row sums explain."""
    count = len(one)
    return float(product - 2 * one @ other / (count - 2) + one.sum() * other.sum() / ((count - 1) * (count - 2)))


def _weighted_grams(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """Return the text, number and TF-IDF weight of each n-gram that two texts or more have."""
    padded = [f" {text} " for text in texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(text) for text in padded])
    hashes, found = points * _MIXER, []
    for order in range(2, max(_ORDERS) + 1):
        hashes = (hashes[:-1] ^ points[order - 1 :]) * _MIXER
        if order in _ORDERS:
            is_inside = owners[: len(hashes)] == owners[order - 1 :]
            # The hash takes the upper half of a number, and the text the lower.
            found.append((hashes >> np.uint64(32) << np.uint64(32) | owners[: len(hashes)])[is_inside])
    pairs = np.sort(np.concatenate(found))
    pairs = pairs[np.diff(pairs, prepend=pairs[:1] + np.uint64(1)) != 0]
    rows = (pairs & np.uint64(0xFFFFFFFF)).astype(np.int64)
    _, grams, frequencies = np.unique(pairs >> np.uint64(32), return_inverse=True, return_counts=True)
    weights = np.log((1 + len(texts)) / frequencies)[grams]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    is_shared = frequencies[grams] > 1
    return rows[is_shared], grams[is_shared], weights[is_shared]
