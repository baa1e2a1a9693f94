"""An exact search for each row's closest vector among others.

A few principal components and the length of what they leave out give an upper bound on each cosine. That bound is a
narrow matrix product, and only the pairs that it cannot rule out are computed in full.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_COMPONENTS, _SAMPLE_ROWS = 95, 4096
_QUERY_ROWS, _POOL_ROWS = 512, 4096
_ROUNDING = 1e-5
_DENSE_SHARE = 0.02


class Points(NamedTuple):
    """Rows to compare. Two can be partners if their scopes are equal and their groups are not."""

    vectors: Array
    """Unit vectors, by row and then by text column."""
    scopes: Array
    groups: Array | None = None


class Closest(NamedTuple):
    """The queries that have a partner, each with its closest, or the first of several as close."""

    rows: Array
    partners: Array
    cosines: Array
    """With several text columns, the lowest of their cosines."""


def closest(queries: Points, pool: Points | None, threshold: float) -> Closest:
    """Return each query's closest row of the pool at `threshold` or more. With no pool, of the queries before it."""
    others = queries if pool is None else pool
    best, partners = np.zeros(len(queries.vectors), np.float32), np.full(len(queries.vectors), -1)
    if len(queries.vectors) and len(others.vectors):
        axes = _principal_axes(others.vectors)
        other_bounds = _bounding_vectors(others.vectors, axes)
        query_bounds = other_bounds if pool is None else _bounding_vectors(queries.vectors, axes)
        for top in range(0, len(best), _QUERY_ROWS):
            rows = slice(top, top + _QUERY_ROWS)
            for left in range(0, min(rows.stop, len(best)) if pool is None else len(other_bounds), _POOL_ROWS):
                columns = slice(left, left + _POOL_ROWS)
                possible = query_bounds[rows] @ other_bounds[columns].T >= threshold - 10 * _ROUNDING
                if pool is None and columns.stop > top:
                    possible = np.tril(possible, top - left - 1)
                row, column, cosine = _pairs(queries.vectors[rows], others.vectors[columns], possible, threshold)
                row, column = row + top, column + left
                allowed = queries.scopes[row] == others.scopes[column]
                if queries.groups is not None and others.groups is not None:
                    allowed &= queries.groups[row] != others.groups[column]
                _keep_closest(best, partners, row[allowed], column[allowed], cosine[allowed])
    found = np.flatnonzero(partners >= 0)
    return Closest(found, partners[found], best[found])


def _principal_axes(vectors: Array) -> Array:
    sample = vectors[:: 1 + len(vectors) // _SAMPLE_ROWS]
    sample = sample.reshape(len(sample), -1).astype(np.float64)
    _, axes = np.linalg.eigh(sample.T @ sample)
    return axes[:, -_COMPONENTS:].astype(np.float32)


def _bounding_vectors(vectors: Array, axes: Array) -> Array:
    """Return short vectors whose dot product is never below the mean cosine of the rows' text columns."""
    projected = vectors.reshape(len(vectors), -1) @ axes / np.float32(np.sqrt(vectors.shape[1]))
    left_out = np.sqrt(np.maximum(1 - np.square(projected).sum(axis=1), 0) + np.float32(_ROUNDING))
    return np.column_stack([projected, left_out])


def _pairs(queries: Array, pool: Array, possible: Array, threshold: float) -> tuple[Array, Array, Array]:
    """Return the row, column and cosine of the possible pairs that reach the threshold."""
    if np.count_nonzero(possible) > _DENSE_SHARE * possible.size:
        every = np.min([queries[:, text] @ pool[:, text].T for text in range(queries.shape[1])], axis=0)
        row, column = np.divmod(np.flatnonzero(possible & (every >= threshold - _ROUNDING)), possible.shape[1])
        return row, column, every[row, column]
    row, column = np.divmod(np.flatnonzero(possible), possible.shape[1])
    cosine = np.einsum("ntd,ntd->nt", queries[row], pool[column]).min(axis=1)
    reached = cosine >= threshold - _ROUNDING
    return row[reached], column[reached], cosine[reached]


def _keep_closest(best: Array, partners: Array, row: Array, column: Array, cosine: Array) -> None:
    """Update each row's partner from pairs in the order of their rows, and then of their columns."""
    before = best[row]
    np.maximum.at(best, row, cosine)
    is_better = (cosine == best[row]) & (cosine > before)
    improved, first = np.unique(row[is_better], return_index=True)
    partners[improved] = column[is_better][first]
