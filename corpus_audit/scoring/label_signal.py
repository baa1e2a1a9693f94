"""Whether texts say anything about their labels, by a permutation test on character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from corpus_audit.scoring.tallies import SEED, Array

_ORDERS = (3, 4, 5)
_SHUFFLES = 40
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def signal_strength(texts: Sequence[str], labels: Array) -> float:
    """Return by how many standard deviations texts with one label are more alike than when the labels are shuffled.

    `labels` are numbers from 0. The result is about 0 for random labels, and else grows with the number of texts.
    """
    rows, grams, weights = _weighted_grams(texts)
    if not len(rows):
        return 0.0
    features = sparse.csr_array((weights, (rows, grams)), (len(texts), grams.max() + 1))
    sizes, own_likeness = np.bincount(labels), np.bincount(rows, weights**2, len(texts))
    toward_mean = features @ features.mean(0)

    def likeness(assigned: Array) -> float:
        """Return the summed likeness of each two texts with one label, beyond what all texts share."""
        members = sparse.csr_array((np.ones(len(texts)), (assigned, np.arange(len(texts)))))
        sums = members @ features
        pairs = (sums * sums).sum(1) - np.bincount(assigned, own_likeness)
        return float(((pairs - 2 * (sizes - 1) * np.bincount(assigned, toward_mean)) / np.maximum(sizes, 1)).sum())

    chance = np.random.default_rng(SEED)
    shuffled = np.array([likeness(chance.permutation(labels)) for _ in range(_SHUFFLES)])
    return float((likeness(labels) - shuffled.mean()) / max(shuffled.std(), 1e-9))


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
