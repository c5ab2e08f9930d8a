"""The default learner: co-training (Blum & Mitchell 1998) of two views of a candidate.

One view is the candidate model, over corpus statistics and pooled vectors. The other is a CNN and a BiLSTM that read
the candidate's sentences. Unlike in Algorithm 1 of Wang, Liu & McDonald (2016), whose hard pseudo-labels accumulate,
errors included, pseudo-labels are soft and chosen afresh in each round.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from termloop.features.feature_set import FeatureSet
from termloop.features.logits import sigmoid
from termloop.features.sentence_features import SentenceFeatures
from termloop.learning.calibration import calibrate_logits, compute_slip_probabilities, fit_platt_scaling
from termloop.learning.devices import use_single_thread
from termloop.learning.labels import Labels, Prediction
from termloop.learning.models.gaussian_process import GaussianProcess, add_label_noise, select_evenly
from termloop.learning.models.kernel import CandidateKernel
from termloop.learning.models.network_training import DeviceSentences, NetworkSchedule
from termloop.learning.models.networks import create_networks, flatten_weights
from termloop.type_aliases import Bools, Floats, Ints

_BOUNDARY = -0.5
"""In log-odds, about where the predicted list is cut. Confidence is the distance from here."""
# A quick round limits the inducing points and the candidates that are scored exactly. A full round limits the first.
_QUICK_INDUCING_COUNT, _QUICK_EXACT_COUNT, _FULL_INDUCING_COUNT = 1200, 10_000, 3000
_FREQUENCY_BONUS = 0.05
# The number of anchors, the prior log-odds below which they are sampled, and the shift of their targets. Tuned with the
# next two on htfl en, corp fr and corp nl, under `learn` and `harvest`.
_ANCHOR_COUNT, _ANCHOR_MAX_LOGIT, _ANCHOR_SHIFT = 100, -2, -0.9
# An anchor's initial weight, and the number of verdicts on unlikely candidates that halves it.
_ANCHOR_WEIGHT, _ANCHOR_HALF_COUNT = 3, 30


@dataclass(frozen=True)
class CoTrainingConfig:
    """The hyperparameters. The defaults were tuned on ACTER's htfl en, corp fr and corp nl."""

    schedule: NetworkSchedule = field(default_factory=NetworkSchedule)
    pseudo_label_weight: float = 0.3
    """In the networks' loss, relative to a decision."""
    min_confidence: float = 0.25
    """The candidate model labels the candidates whose log-odds are at least this far from the boundary."""
    sharpening: float = 2
    """The inverse temperature of those labels."""
    feedback_count: int = 100
    """The networks label up to this many candidates of each class for the candidate model."""
    feedback_confidence: float = 1
    feedback_weight: float = 0.15
    """How far from the boundary the networks must be, and the weight of their labels relative to a decision."""
    network_share: float = 0.5
    """The two networks' joint weight in the served log-odds."""


SUPERVISED_CONFIG = CoTrainingConfig(
    NetworkSchedule(batch_windows=32, learning_rate=0.001, frequency_exponent=1),
    pseudo_label_weight=0,
    sharpening=1,
    feedback_count=0,
)
"""No pseudo-labels, with a schedule that was tuned for that."""


class _Observations(NamedTuple):
    candidates: Ints
    targets: Floats
    weights: Floats

    def extend(self, candidates: Ints, targets: Floats, weight: float) -> "_Observations":
        additions = candidates, targets, np.full(len(candidates), weight)
        return _Observations(*map(np.concatenate, zip(self, additions, strict=True)))


def cotrain(
    features: FeatureSet, labels: Labels, seed: int, device: str, config: CoTrainingConfig | None = None
) -> Prediction:
    """Return the prediction for `features` from `labels`, with `seed`, on the torch `device` and under `config`.

    Without `features.sentences` this is a quick round, which fits only the candidate model.
    """
    config, is_full = config or CoTrainingConfig(), features.sentences is not None
    with use_single_thread():
        kernel, observations = CandidateKernel(features, device), _anchor_labels(labels, features.prior)
        model = GaussianProcess(kernel, *observations, _FULL_INDUCING_COUNT if is_full else _QUICK_INDUCING_COUNT)
        logits = model.predict_logits(None if is_full else _QUICK_EXACT_COUNT)
        prediction = Prediction(logits)
        if is_full:
            prediction, logits = _exchange_pseudo_labels(features, kernel, labels, observations, logits, seed, config)

        held_out_logits = model.predict_held_out_logits()[: len(labels)]
        is_audited = np.isin(labels.candidates, labels.audited)
        probabilities = sigmoid(calibrate_logits(logits, held_out_logits, labels.accepted, is_audited))
        priorities = _FREQUENCY_BONUS * np.log(features.frequency) - abs(probabilities - 0.48)
        priorities[labels.candidates] = -np.inf
        return replace(
            prediction,
            probabilities=probabilities,
            covariance=model.compute_pool_covariance(probabilities, priorities, seed),
            slip_probabilities=compute_slip_probabilities(held_out_logits, labels.accepted),
        )


def train_supervised(features: FeatureSet, labels: Labels, seed: int, device: str) -> Prediction:
    """Return `cotrain` of `features`, `labels`, `seed` and `device` without pseudo-labels, as an ablation."""
    return cotrain(features, labels, seed, device, SUPERVISED_CONFIG)


def predict_with_networks(sentences: SentenceFeatures, weights: Floats, device: str) -> Floats:
    """Return the log-odds of the candidates of `sentences` by co-trained networks with `weights`, on `device`."""
    inputs = DeviceSentences(sentences, device)
    return inputs.predict_logits(create_networks(inputs.dimensions, weights, 0, device))


def _anchor_labels(labels: Labels, prior: Floats) -> _Observations:
    """Return `labels`, followed by a sample of unlikely candidates with soft targets from their `prior` log-odds.

    Verdicts on likely candidates say little about the far more numerous rest. Without these anchors, a run of accepted
    terms would lift them all. Their weight falls as verdicts on unlikely candidates take over.
    """
    is_unlikely = prior < _ANCHOR_MAX_LOGIT
    weight = _ANCHOR_WEIGHT / (1 + (is_unlikely[labels.candidates].sum() / _ANCHOR_HALF_COUNT) ** 2)
    is_unlikely[labels.candidates] = False
    anchors = select_evenly(np.flatnonzero(is_unlikely), _ANCHOR_COUNT)
    observations = _Observations(labels.candidates, labels.accepted.astype(np.float32), np.ones(len(labels)))
    return observations.extend(anchors, add_label_noise(sigmoid(prior[anchors] + _ANCHOR_SHIFT)), weight)


def _exchange_pseudo_labels(
    features: FeatureSet,
    kernel: CandidateKernel,
    labels: Labels,
    observations: _Observations,
    logits: Floats,
    seed: int,
    config: CoTrainingConfig,
) -> tuple[Prediction, Floats]:
    """Teach the networks from the candidate model's `logits`, and the candidate model from the networks.

    `observations` are those that it was fitted to.
    Returns the networks' part of the prediction, and the ensemble's log-odds.
    """
    assert features.sentences is not None
    inputs, has_spans = DeviceSentences(features.sentences, kernel.device), features.sentences.span_counts > 0
    is_unlabeled = has_spans.copy()
    is_unlabeled[labels.candidates] = False
    weights = config.pseudo_label_weight * (is_unlabeled & (abs(logits - _BOUNDARY) >= config.min_confidence))
    pseudo_logits = [logits[weights > 0]]
    targets = sigmoid(_BOUNDARY + config.sharpening * (logits - _BOUNDARY))
    targets[labels.candidates], weights[labels.candidates] = labels.accepted, 1
    networks = create_networks(inputs.dimensions, features.network_weights, seed, kernel.device)
    inputs.train_networks(networks, targets, weights, config.schedule, seed)
    # Sharpened targets leave the networks on a scale of their own, so they are rescaled to the candidate model's.
    network_logits = inputs.predict_logits(networks)
    shift, slope = fit_platt_scaling(network_logits, sigmoid(logits), has_spans.astype(np.float64), prior_std=1)
    network_logits = shift + slope * network_logits
    for network in networks:
        network.rescale_output(shift, slope)

    feedback, student_logits = _select_feedback(network_logits, logits, is_unlabeled, config), logits
    if len(feedback):
        pseudo_logits.append(network_logits[feedback])
        observations = observations.extend(feedback, sigmoid(network_logits[feedback]), config.feedback_weight)
        student = GaussianProcess(kernel, *observations, _FULL_INDUCING_COUNT)
        student_logits = student.predict_logits()
    ensemble_logits = student_logits + config.network_share * has_spans * (network_logits - student_logits)
    is_positive = np.concatenate(pseudo_logits) > _BOUNDARY
    prediction = Prediction(
        ensemble_logits,
        pseudo_terms=int(is_positive.sum()),
        pseudo_non_terms=int((~is_positive).sum()),
        network_offsets=((ensemble_logits - logits) * is_unlabeled).astype(np.float32),
        network_weights=flatten_weights(networks),
    )
    return prediction, ensemble_logits


def _select_feedback(network_logits: Floats, logits: Floats, is_eligible: Bools, config: CoTrainingConfig) -> Ints:
    """Return, for each class, the candidates on which the networks are confident and the model's `logits` least so."""
    selected = []
    for sign in (1, -1):
        is_confident = is_eligible & (sign * (network_logits - _BOUNDARY) >= config.feedback_confidence)
        candidates = np.flatnonzero(is_confident)
        selected.append(candidates[np.argsort(sign * logits[candidates], kind="stable")[: config.feedback_count]])
    return np.concatenate(selected)
