"""Matrix operations that several features share."""

from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from termloop.type_aliases import Floats, Ints


def fit_pca(vectors: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """Return the first `dimensions` principal components of `vectors`, scaled so that a row has about unit length.

    Also returns the projection from a centered row to its components, shape (column_count, dimensions).
    """
    centered = vectors - vectors.mean(axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh((centered.T @ centered).astype(np.float64))
    rms_norm = np.sqrt(eigenvalues[-dimensions:].sum().clip(min=0) / len(vectors))
    projection = (eigenvectors[:, ::-1][:, :dimensions] / (rms_norm + 1e-9)).astype(np.float32)
    return centered @ projection, projection


def normalize_rows(vectors: Floats) -> Floats:
    """Return `vectors` scaled to unit length along the last axis. A zero vector stays zero."""
    return np.asarray(vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9))


def build_mean_matrix(ids: Ints, lengths: Ints, id_count: int) -> Any:
    """Return the sparse matrix that averages over each group of `ids`, shape (len(lengths), `id_count`).

    `ids` holds the groups concatenated, and `lengths` their sizes. An empty group gives a zero row.
    """
    weights = np.repeat(1 / lengths.clip(min=1), lengths).astype(np.float32)
    return csr_array((weights, ids, np.r_[0, np.cumsum(lengths)]), shape=(len(lengths), id_count))
