"""Distillation of a project's trained model into a prior that applies to other documents.

The candidate model reads components that are specific to its corpus. So the prediction is distilled into a linear
model over corpus-independent inputs: the candidate statistics, the word table's own space, and character n-grams.
"""

import json
import reprlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
lazy from pydantic import TypeAdapter, ValidationError
lazy from scipy import sparse
lazy from scipy.sparse.linalg import LinearOperator, lsqr

from termloop.candidates.index import CandidateIndex
from termloop.features.feature_set import MAX_LOGIT, MIN_LOGIT, NGRAM_BUCKETS, FeatureSet, align_weights
from termloop.features.logits import logit
from termloop.features.priors.initial_ranking import build_mean_pooling, recompute_prior
from termloop.features.priors.saved_networks import SavedNetworks
from termloop.features.priors.starter import HIDDEN_SIZE, load_starter
from termloop.type_aliases import Floats

_MAX_SAMPLE_SIZE = 60_000
_RIDGE_DAMPING = 1.0


@dataclass(frozen=True)
class DistilledModel:
    """A saved model. The field names are the keys of its JSON file."""

    # A plain dict, so that only `loads` imports pydantic.
    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    settings: dict[str, Any]
    """The settings that a project must share to use the model."""
    level: float
    """The mean log-odds over the candidates."""
    prior: float
    """The weight of the initial ranking's log-odds."""
    evidence: dict[str, float]
    """The weight of each candidate statistic, by column name."""
    hidden: list[float]
    """The weight of each hidden unit of the starter model. Empty if that was off."""
    table: list[list[float]]
    """The weights of the mean and of the last word's embedding, shape (2, table_dimensions)."""
    spelling: list[list[float]]
    """The weights of the mean and of the last word's character n-grams, shape (2, NGRAM_BUCKETS)."""
    accepted: list[str]
    rejected: list[str]
    format: Literal["termloop-model-1", "termloop-model-2"] = "termloop-model-1"
    networks: SavedNetworks | None = None
    """Only in format 2."""

    def add_networks(self, networks: SavedNetworks | None) -> Self:
        """Return the model with the sentence `networks`, if there are any."""
        return replace(self, format="termloop-model-2", networks=networks) if networks else self

    def dumps(self) -> str:
        """Return the model as compact JSON."""
        fields = {name: value for name, value in asdict(self).items() if value is not None}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def loads(cls, text: str | bytes) -> Self:
        """Return the model in the JSON `text`. Raises ValueError, which names the first invalid field and its value."""
        try:
            model = TypeAdapter(cls).validate_python(json.loads(text))
        except ValidationError as error:
            details = error.errors()[0]
            location, value = ".".join(map(str, details["loc"])) or "top level", reprlib.repr(details["input"])
            raise ValueError(f"Invalid model file: {location}: {details['msg']}, got {value}.") from error
        table_shape, hidden_shape = (2, max(map(len, model.table), default=1)), (HIDDEN_SIZE if model.hidden else 0,)
        for name, expected in (("hidden", hidden_shape), ("table", table_shape), ("spelling", (2, NGRAM_BUCKETS))):
            shape = np.array(getattr(model, name), object).shape
            if shape != expected:
                raise ValueError(f"Invalid model file: {name} has shape {shape}, expected {expected}.")
        return model


def distill_model(
    features: FeatureSet, probabilities: Floats, settings: Mapping[str, Any], accepted: list[str], rejected: list[str]
) -> DistilledModel:
    """Return a ridge regression on `features` of the log-odds of `probabilities`, shape (candidate_count,).

    Uncertain candidates get the most weight. `settings` and the `accepted` and `rejected` terms are stored as given.
    """
    use_starter = features.starter_layer is not None
    rows = np.random.default_rng(0).permutation(len(features))[:_MAX_SAMPLE_SIZE]
    sample = recompute_prior(features, use_starter).select_rows(rows)
    targets = logit(probabilities).clip(MIN_LOGIT, MAX_LOGIT)[rows]
    clipped = probabilities[rows].astype(np.float64).clip(1e-6, 1 - 1e-6)
    weights = np.sqrt(0.1 + 4 * clipped * (1 - clipped))

    poolings, ngrams = _build_poolings(sample), _build_ngram_matrix(sample)
    component_count = features.table_projection.shape[1]
    vectors = [pooling @ sample.word_vectors[:, :component_count] for pooling in poolings]
    intercept = np.full((len(rows), 1), 10, np.float32)
    dense = np.hstack([_build_dense_inputs(sample, use_starter), *vectors, intercept])
    pooled_ngrams = sparse.hstack([pooling @ ngrams for pooling in poolings], format="csr")
    # With whitened columns the solver converges in a few dozen iterations.
    eigenvalues, eigenvectors = np.linalg.eigh((dense.T @ dense).astype(np.float64))
    whitening = eigenvectors / np.sqrt(eigenvalues.clip(min=0) / 100 + 1)
    whitened, dense_count = dense @ whitening.astype(np.float32), dense.shape[1]
    design = LinearOperator(
        shape=(len(rows), dense_count + pooled_ngrams.shape[1]),
        matvec=lambda x: weights * (whitened @ x[:dense_count].astype(np.float32) + pooled_ngrams @ x[dense_count:]),
        rmatvec=lambda y: np.r_[(weights * y).astype(np.float32) @ whitened, pooled_ngrams.T @ (weights * y)],
    )
    solution = lsqr(design, weights * targets, damp=_RIDGE_DAMPING, iter_lim=60)[0]
    whitened_weights, ngram_weights = np.split(solution, [dense_count])
    offsets = [1, 1 + len(features.statistic_names), -2 * component_count - 1, -1]
    (prior_weight,), column_weights, hidden_weights, vector_weights, _ = np.split(whitening @ whitened_weights, offsets)
    return DistilledModel(
        settings=dict(settings),
        level=float((whitened @ whitened_weights + pooled_ngrams @ ngram_weights).mean()),
        prior=float(prior_weight),
        evidence=dict(zip(features.statistic_names, column_weights.round(5).tolist(), strict=True)),
        hidden=hidden_weights.round(5).tolist(),
        table=(vector_weights.reshape(2, -1) @ features.table_projection.T).round(5).tolist(),
        spelling=ngram_weights.reshape(2, -1).round(3).tolist(),
        accepted=accepted,
        rejected=rejected,
    )


def apply_distilled_model(features: FeatureSet, index: CandidateIndex, model: DistilledModel) -> FeatureSet:
    """Return `features`, which belong to `index`, with the prior that `model` predicts.

    The model's accepted and rejected terms get extreme log-odds, but remain predictions and not decisions.
    """
    weights = np.array([model.prior, *align_weights(model.evidence, features.statistic_names, 0), *model.hidden])
    chunks = map(features.select_rows, np.array_split(np.arange(len(features)), len(features) // 2**14 + 1))
    prior = np.concatenate([_build_dense_inputs(chunk, bool(model.hidden)) @ weights for chunk in chunks])
    vector_weights = np.array(model.table) @ np.linalg.pinv(features.table_projection).T
    vector_scores = features.word_vectors[:, : vector_weights.shape[1]] @ vector_weights.T
    word_scores = vector_scores + _build_ngram_matrix(features) @ np.array(model.spelling).T
    for pooling, scores in zip(_build_poolings(features), word_scores.T, strict=True):
        prior += pooling @ scores
    prior += model.level - prior.mean()
    for terms, clamp, bound in ((model.accepted, np.maximum, MAX_LOGIT), (model.rejected, np.minimum, MIN_LOGIT)):
        candidates = np.setdiff1d(index.find_candidates(terms), [-1])
        prior[candidates] = clamp(prior[candidates], bound)
    return replace(features, prior=prior.astype(np.float32))


def _build_dense_inputs(features: FeatureSet, use_starter: bool) -> Floats:
    """Return the prior, the statistics and, if `use_starter`, the starter model's activations, as columns."""
    statistics = features.statistics.astype(np.float32)
    hidden = [load_starter(features.statistic_names).compute_hidden(statistics)] if use_starter else []
    return np.hstack([features.prior[:, None], statistics, *hidden])


def _build_poolings(features: FeatureSet) -> tuple[Any, Any]:
    """Return sparse matrices for each candidate's mean word and last word, shape (candidate_count, word_count)."""
    word_ids, word_count = features.word_ids, len(features.word_vectors)
    last_ids = word_ids[np.arange(len(word_ids)), (word_ids > 0).sum(axis=1) - 1]
    return build_mean_pooling(word_ids, word_count), build_mean_pooling(last_ids[:, None], word_count)


def _build_ngram_matrix(features: FeatureSet) -> Any:
    """Return the n-gram weights as a sparse matrix, shape (word_count, NGRAM_BUCKETS)."""
    rows, columns = np.nonzero(features.ngram_weights)
    coordinates, shape = (rows, features.ngram_ids[rows, columns]), (len(features.ngram_ids), NGRAM_BUCKETS)
    return sparse.csr_array((features.ngram_weights[rows, columns], coordinates), shape)
