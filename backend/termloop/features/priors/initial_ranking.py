"""The initial ranking: prior log-odds from a heuristic and the starter model."""

from dataclasses import replace
from typing import Any

import numpy as np

from termloop.features.feature_set import PRIOR_MEAN, PRIOR_STD, FeatureSet, align_weights
from termloop.features.logits import sigmoid, standardize
from termloop.features.matrices import build_mean_matrix
from termloop.features.priors.starter import load_starter
from termloop.type_aliases import Floats, Ints

# They favor short phrases of domain-specific words that recur and occur without adjacent words. Round numbers, set by
# judgment and checked on ACTER and ACL RD-TEC 2.0; not fitted.
HEURISTIC_WEIGHTS = {
    "least_weirdness": 0.5,
    "most_commonness": -0.25,
    "most_table_centrality": 0.5,
    "frequency": 0.3,
    "alone": 0.5,
    "words": -0.7,
    "linked": -0.7,
    "most_conjugated": -0.3,
}
_SIMILARITY_WEIGHT = 0.1


def compute_prior(
    statistics: Floats, statistic_names: list[str], word_ids: Ints, word_vectors: Floats, use_starter: bool
) -> tuple[Floats, Floats | None]:
    """Return `FeatureSet.prior` and `FeatureSet.starter_layer`, which is None unless `use_starter`.

    `statistics`, `statistic_names`, `word_ids` and `word_vectors` are the fields of `FeatureSet`.
    """
    starter = load_starter(statistic_names) if use_starter else None
    weights = np.array(align_weights(HEURISTIC_WEIGHTS, statistic_names, 0), np.float32)
    chunks = (rows.astype(np.float32) for rows in np.array_split(statistics, len(statistics) // 2**12 + 1))
    chunk_scores = [rows @ weights + (starter.compute_logits(rows) if starter else 0) for rows in chunks]
    scores = standardize(np.concatenate(chunk_scores))
    similarity = _compute_term_similarity(sigmoid(PRIOR_MEAN + PRIOR_STD * scores), word_ids, word_vectors)
    scores = standardize(scores + _SIMILARITY_WEIGHT * standardize(similarity))
    return PRIOR_MEAN + PRIOR_STD * scores, starter.hidden_layer if starter else None


def recompute_prior(features: FeatureSet, use_starter: bool) -> FeatureSet:
    """Return `features` with `prior` and `starter_layer` recomputed, with the starter model if `use_starter`."""
    inputs = features.statistics, features.statistic_names, features.word_ids, features.word_vectors
    prior, starter_layer = compute_prior(*inputs, use_starter)
    return replace(features, prior=prior, starter_layer=starter_layer)


def build_mean_pooling(word_ids: Ints, word_count: int) -> Any:
    """Return the sparse matrix that averages over each row of `word_ids`, shape (candidate_count, `word_count`)."""
    mask = word_ids > 0
    return build_mean_matrix(word_ids[mask], mask.sum(axis=1), word_count)


def _compute_term_similarity(probabilities: Floats, word_ids: Ints, word_vectors: Floats) -> Floats:
    """Return the fitted values of a ridge regression of `probabilities` on each candidate's mean word vector."""
    pooling = build_mean_pooling(word_ids, len(word_vectors))
    centered = word_vectors - pooling.mean(axis=0).astype(np.float32) @ word_vectors
    gram = centered.T @ (pooling.T @ pooling @ centered) + 10 * np.eye(word_vectors.shape[1])
    coefficients = np.linalg.solve(gram, centered.T @ (pooling.T @ (probabilities - probabilities.mean())))
    return np.asarray(pooling @ (centered @ coefficients).astype(np.float32))
