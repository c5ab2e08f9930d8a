"""Conversion between probabilities, log-odds and standard scores."""

import numpy as np

from termloop.type_aliases import Floats


def logit(probabilities: Floats) -> Floats:
    """Return the log-odds of `probabilities`, which are clipped to [1e-6, 1 - 1e-6]."""
    clipped = probabilities.astype(np.float64).clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def sigmoid(logits: Floats) -> Floats:
    """Return the probabilities for `logits`, which are clipped to [-30, 30]."""
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))


def standardize(values: Floats) -> Floats:
    """Return `values` shifted and scaled to mean 0 and standard deviation 1."""
    return np.asarray((values - values.mean()) / (values.std() + 1e-6))
