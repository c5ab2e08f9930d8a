"""Batch selection by expected variance reduction (Cohn, Ghahramani & Jordan 1996).

Each pick updates the covariance, so a near-duplicate of a picked candidate has little left to offer.
"""

from typing import NamedTuple

import numpy as np

from termloop.type_aliases import Floats, Ints


class PoolCovariance(NamedTuple):
    """What a selection needs to know about the posterior of the most uncertain candidates."""

    candidates: Ints
    """The pool, shape (pool_size,)."""
    matrices: Floats
    """Shape (2, pool_size, pool_size): the covariance of the pool's log-odds, and then `C @ diag(w) @ C.T`, where `C`
    is their covariance with all unjudged candidates and `w` is the importance of each of those."""


def select_by_variance_reduction(
    matrices: Floats, probabilities: Floats, bonuses: Floats, pending: Ints, count: int
) -> Ints:
    """Return up to `count` indices into a pool, each the one whose label most reduces the weighted variance.

    `matrices` are those of `PoolCovariance`. `probabilities` and `bonuses`, which multiply the reduction, have shape
    (pool_size,). The labels of the indices `pending` are already on their way, so those are accounted for first.
    """
    covariance, products = matrices.astype(np.float32)
    label_noise = 1 / (probabilities * (1 - probabilities) + 1e-4)
    picks: list[int] = []
    for position in range(min(len(pending) + count, len(probabilities))):
        variances = covariance.diagonal() + label_noise
        reductions = bonuses * products.diagonal() / variances
        reductions[picks] = -np.inf
        pick = int(pending[position] if position < len(pending) else reductions.argmax())
        picks.append(pick)
        gains = covariance[pick] / np.float32(variances[pick])
        covariance -= np.outer(gains, covariance[pick])
        update = np.outer(gains, products[pick] - products[pick, pick] / 2 * gains)
        products -= update + update.T
    return np.array(picks[len(pending) :], np.int64)
