"""Positive-unlabeled learning from a glossary, and its mirror image for a stop list.

Such a list has examples of one class and says nothing about the class prior. Taken as ordinary labels, 200 known terms
would teach that nearly every candidate is a term.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import logsigmoid

from termloop.features.feature_set import FeatureSet
from termloop.features.logits import sigmoid
from termloop.learning.devices import deterministic_torch
from termloop.learning.models.batches import DeviceFeatures
from termloop.learning.models.logistic import LinearModel, minimize_map_loss
from termloop.type_aliases import Ints

_BACKGROUND_SIZE = 4000
_MAX_EXAMPLES = 3000
# A list is a biased sample of its class, so it counts as at most this many labels. Tuned on ACTER.
_MAX_EFFECTIVE_LABELS = 100
# On the squared change in the log of the expected number of terms.
_DRIFT_PENALTY = 100


def adapt_prior(features: FeatureSet, examples: Ints, accepted: bool, seed: int, device: str) -> FeatureSet:
    """Return `features` with a prior under which the candidates `examples` are a likely sample of their class.

    The class is terms if `accepted`, and non-terms otherwise. The expected number of terms among the other candidates
    is preserved. `seed` determines the sampling, and `device` is the torch device.
    """
    rng, sign = np.random.default_rng(seed), 1 if accepted else -1
    unlabeled = np.delete(np.arange(len(features)), examples)
    if not len(unlabeled):
        return features
    # Lists favor frequent phrases. That is selection bias, so the background is sampled with the same propensity,
    # frequency ** exponent. The exponent reproduces the list's mean log frequency.
    log_frequency, class_probabilities = np.log(features.frequency), sigmoid(sign * features.prior)

    def compute_mean_log_frequency(exponent: float) -> float:
        return float(np.average(log_frequency, weights=class_probabilities * np.exp(exponent * log_frequency)))

    propensity = np.exp(_bisect(compute_mean_log_frequency, log_frequency[examples].mean(), 0, 1.5) * log_frequency)
    sample = rng.choice(len(features), _BACKGROUND_SIZE, p=propensity / propensity.sum())
    with deterministic_torch(seed):
        inputs = DeviceFeatures(features, device)
        model = LinearModel(inputs).to(device)
        labeled, background = inputs.get_batch(rng.permutation(examples)[:_MAX_EXAMPLES]), inputs.get_batch(sample)
        importance_weights = inputs.to_tensor(1 / propensity[sample])
        initial_log_count = (background.prior.sigmoid() @ importance_weights).log()

        def compute_negative_log_likelihood() -> torch.Tensor:
            logits: torch.Tensor = model(background)
            log_likelihood = logsigmoid(sign * model(labeled)).mean() - logsigmoid(sign * logits).logsumexp(0)
            drift = (logits.sigmoid() @ importance_weights).log() - initial_log_count
            return _DRIFT_PENALTY * drift.square() - min(len(examples), _MAX_EFFECTIVE_LABELS) * log_likelihood

        minimize_map_loss(compute_negative_log_likelihood, list(model.parameters()))
        prior = inputs.predict_logits(model, np.arange(len(features)))
    expected_count = float(sigmoid(features.prior[unlabeled]).sum())
    intercept = _bisect(lambda shift: float(sigmoid(prior[unlabeled] + shift).sum()), expected_count, -20, 20)
    return replace(features, prior=prior + intercept)


def _bisect(function: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Return the point in [`low`, `high`] at which the increasing `function` reaches `target`, or the nearer bound."""
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) < target else (low, middle)
    return low
