"""Query strategies: which candidates to send for annotation next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from termloop.errors import require_choice
from termloop.learning.variance_reduction import PoolCovariance, select_by_variance_reduction
from termloop.type_aliases import Floats, Ints


@dataclass(frozen=True)
class CandidatePool:
    """The candidates that may be queried. Each array has shape (pool_size,)."""

    probabilities: Floats
    log_impact: Floats
    """How many occurrences and forms a verdict applies to, on a log scale: 0 for a candidate that occurs once."""
    noise: Floats
    """Uniform random numbers in [0, 1)."""
    select_informative: Callable[[int], Ints]
    """Returns up to that many indices by variance reduction. It returns none for a model without a covariance."""


Strategy = Callable[[CandidatePool, int], Ints]
"""Returns up to the given number of indices into the pool, in order of priority."""

_MOST_PROBABLE_INTERVAL = 5
_MAX_INFORMATIVE_COUNT = 200
_IMPACT_EXPONENT = 0.15
"""Variance reduction is multiplied by the impact to this power. Tuned on htfl en, corp fr and corp nl."""


def _select_uncertain(pool: CandidatePool, count: int) -> Ints:
    """Variance reduction as far as the model's covariance reaches, and then uncertainty sampling.

    That ranks by the distance from the most uncertain probability, less a bonus for impact, less noise, which keeps
    near-duplicates from filling a sheet. The two weights and that probability were tuned on ACTER.
    """
    informative = pool.select_informative(min(count, _MAX_INFORMATIVE_COUNT))
    scores = 0.03 * pool.log_impact + 0.05 * pool.noise - abs(pool.probabilities - 0.48)
    scores[informative] = np.inf
    ranked = _find_top_k(scores, count)
    return np.r_[informative, ranked[len(informative) :]]


def _select_balanced(pool: CandidatePool, count: int) -> Ints:
    """Uncertainty sampling with a most probable candidate in every fifth row, so that no sheet has only hard cases."""
    uncertain, probable = iter(_select_uncertain(pool, count)), iter(_find_top_k(pool.probabilities, count))
    selected: dict[int, None] = {}  # an ordered set
    for row in range(min(count, len(pool.noise))):
        ranking = uncertain if row % _MOST_PROBABLE_INTERVAL else probable
        selected[next(candidate for candidate in ranking if candidate not in selected)] = None
    return np.array(list(selected), np.int64)


STRATEGIES: dict[str, Strategy] = {
    "learn": _select_uncertain,
    "balanced": _select_balanced,
    "harvest": lambda pool, count: _find_top_k(pool.probabilities, count),
    "random": lambda pool, count: _find_top_k(pool.noise, count),
}


def apply_strategy(
    strategy: str,
    probabilities: Floats,
    log_impact: Floats,
    excluded_indices: Ints,
    count: int,
    seed: list[int],
    covariance: PoolCovariance | None = None,
) -> Ints:
    """Return up to `count` candidates outside `excluded_indices`, in order of priority under the named `strategy`.

    `probabilities` and `log_impact` are as in `CandidatePool`, but with shape (candidate_count,).
    `seed` determines the noise. The excluded candidates that are in `covariance` count as about to be labeled.
    """
    require_choice("strategy", strategy, STRATEGIES)
    noise = np.random.default_rng(seed).random(len(probabilities))
    eligible = np.delete(np.arange(len(probabilities)), excluded_indices)

    def select_informative(limit: int) -> Ints:
        if covariance is None:
            return eligible[:0]
        candidates, matrices = covariance
        pending = np.flatnonzero(np.isin(candidates, excluded_indices))
        bonuses = np.exp(_IMPACT_EXPONENT * log_impact[candidates])
        picks = select_by_variance_reduction(matrices, probabilities[candidates], bonuses, pending, limit)
        return eligible.searchsorted(candidates[picks])

    pool = CandidatePool(probabilities[eligible], log_impact[eligible], noise[eligible], select_informative)
    return eligible[STRATEGIES[strategy](pool, count)]


def _find_top_k(scores: Floats, count: int) -> Ints:
    indices = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return indices[np.argsort(-scores[indices], kind="stable")]
