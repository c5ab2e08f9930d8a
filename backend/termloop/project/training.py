"""Training and query selection, shared by Label Studio, review tables and the simulation."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from termloop.features.feature_set import FeatureSet
from termloop.features.logits import sigmoid
from termloop.features.priors.saved_networks import SavedNetworks
from termloop.features.sentence_features import TokenStatistics
from termloop.learning.labels import Labels, Prediction
from termloop.learning.models.registry import LEARNERS, load_learner
from termloop.learning.threshold import find_f1_threshold
from termloop.learning.variance_reduction import PoolCovariance
from termloop.project.settings import Settings
from termloop.type_aliases import Floats, Hashes, Ints
lazy from termloop.learning.models.positive_unlabeled import adapt_prior

PRE_TICK_THRESHOLD = 0.5
"""A row is pre-ticked from this probability up. The term list's threshold, `TrainedModel.threshold`, is lower."""
_NETWORK_FIELDS = ("network_offsets", "network_weights", "token_statistics", "encoder")


@dataclass(frozen=True)
class TrainedModel:
    """The predictions that a round publishes."""

    probabilities: Floats
    """Shape (candidate_count,)."""
    threshold: float
    """An unjudged candidate is predicted from this probability up."""
    pseudo_terms: int = 0
    """The number of positive pseudo-labels."""
    pseudo_non_terms: int = 0
    """The number of negative pseudo-labels."""
    round: int = 0
    """The round's number; 0 for the initial ranking."""
    fingerprint: str = ""
    """`compute_fingerprint` of the training inputs."""
    keys: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))
    """The candidate keys of the snapshot that it was trained on, shape (candidate_count,)."""
    is_full: bool = False
    """False if a full round on the same inputs could give other predictions."""
    pool: Ints | None = None
    pool_matrices: Floats | None = None
    """The fields of `covariance`."""
    slip_probabilities: Floats | None = None
    """That the decision is wrong, or 0 for an unjudged candidate, shape (candidate_count,)."""

    # From the last full round, which may be an earlier one.
    network_offsets: Floats | None = None
    network_weights: Floats | None = None
    """As in `Prediction`."""
    token_statistics: Floats | None = None
    """The mean and the standard deviation of the networks' input, shape (2, dimensions)."""
    encoder: str = ""
    """`WordTable.identify` of the encoder that supplied that input; empty if the word vectors did."""

    @property
    def covariance(self) -> PoolCovariance | None:
        """The posterior covariance, for a learner that has one."""
        if self.pool is None or self.pool_matrices is None:
            return None
        return PoolCovariance(self.pool, self.pool_matrices)

    @cached_property
    def networks(self) -> SavedNetworks | None:
        """The sentence networks, if they read an encoder's vectors and so apply to any text."""
        if not self.encoder or self.network_weights is None or self.token_statistics is None:
            return None
        return SavedNetworks.from_arrays(self.encoder, TokenStatistics(*self.token_statistics), self.network_weights)

    @property
    def version(self) -> str:
        """The name under which Label Studio and the reports show this model."""
        return f"round-{self.round}"

    def get_probabilities(self, candidates: Ints) -> list[float]:
        """Return the probability of each of `candidates`; 0 for the index -1, which is no candidate."""
        return list(np.where(candidates >= 0, self.probabilities[candidates], 0).tolist())


def train_model(
    features: FeatureSet, labels: Labels, settings: Settings, device: str, unmarked: Ints | None = None
) -> TrainedModel:
    """Train the learner of `settings` on `features` and `labels`, on `device`, and return its predictions.

    The round is a full one if `features` have sentences. Training starts from scratch, so the result does not depend on
    the order in which the labels arrived. The `unmarked` candidates of passages are negative examples, but they stay
    unjudged and get the model's probability.
    """
    examples = labels
    unbalanced, are_accepted = labels.find_class_surplus()
    if len(unbalanced) and LEARNERS[settings.learner].uses_prior:
        features = adapt_prior(features, unbalanced, are_accepted, settings.seed, device)
        examples = labels.exclude_candidates(unbalanced)
    if unmarked is not None:
        accepted = np.r_[examples.accepted, np.zeros(len(unmarked), bool)]
        examples = replace(examples, candidates=np.r_[examples.candidates, unmarked], accepted=accepted)
    if len(examples):
        prediction = load_learner(settings.learner)(features, examples, settings.seed, device)
    else:
        prediction = Prediction(sigmoid(features.prior))
    # Labels override predictions, also in the pre-ticks of a sheet that was queued before the verdict.
    prediction.probabilities[labels.candidates] = labels.accepted
    unjudged = prediction.probabilities[labels.get_unlabeled(len(features))]
    threshold = prediction.threshold or find_f1_threshold(unjudged, int(labels.accepted.sum()))
    pool, pool_matrices = prediction.covariance or (None, None)
    slip_probabilities, sentences = None, features.sentences
    if prediction.slip_probabilities is not None:
        slip_probabilities = np.zeros(len(features), np.float16)
        slip_probabilities[examples.candidates] = prediction.slip_probabilities
    return TrainedModel(
        probabilities=prediction.probabilities,
        threshold=threshold,
        pseudo_terms=prediction.pseudo_terms,
        pseudo_non_terms=prediction.pseudo_non_terms,
        is_full=sentences is not None or not (len(examples) and LEARNERS[settings.learner].uses_sentences),
        pool=pool,
        pool_matrices=pool_matrices,
        slip_probabilities=slip_probabilities,
        network_offsets=prediction.network_offsets,
        network_weights=prediction.network_weights,
        token_statistics=np.stack([sentences.token_mean, sentences.token_std]) if sentences else None,
    )


def update_model(
    previous: TrainedModel, features: FeatureSet, labels: Labels, settings: Settings, device: str, unmarked: Ints | None
) -> TrainedModel:
    """Return a quick round that keeps the networks of `previous`. The other parameters are those of `train_model`.

    Their offsets go into the candidate model's prior, so that later verdicts can correct them.
    """
    if previous.network_offsets is None or not len(labels):
        return train_model(features, labels, settings, device, unmarked)
    features = replace(features, prior=features.prior + previous.network_offsets)
    kept = {name: getattr(previous, name) for name in _NETWORK_FIELDS}
    return replace(train_model(features, labels, settings, device, unmarked), is_full=False, **kept)
