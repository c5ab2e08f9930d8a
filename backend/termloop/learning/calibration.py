"""Calibration of log-odds, and the probability that a decision is a slip."""

import numpy as np

from termloop.features.logits import sigmoid
from termloop.type_aliases import Bools, Floats

# The prior standard deviation of the shift and of the relative change in slope. A wider prior makes the predicted
# list's length swing with each audit sheet. This and the next were tuned on
# htfl en, corp fr, corp nl, ACL RD-TEC 2.0 and GENIA.
_PRIOR_STD = 0.15
# Other labels were selected for being uncertain, by a model that had seen some of the rest.
_SELECTED_LABEL_WEIGHT = 0.2
_NEWTON_STEPS, _MIN_SLOPE = 10, 0.1
_SLIP_RATE = 0.1
_EM_STEPS, _PRIOR_SLIP_RATE, _PRIOR_SLIP_COUNT = 8, 0.04, 1


def calibrate_logits(logits: Floats, held_out_logits: Floats, accepted: Bools, is_audited: Bools) -> Floats:
    """Return `logits` with the shift and slope that best fit `held_out_logits` to the labels `accepted`.

    Those two and `is_audited`, which marks the random samples, have shape (label_count,).
    """
    weights = np.where(is_audited, 1, _SELECTED_LABEL_WEIGHT)
    shift, slope, slip_rate = 0.0, 1.0, _SLIP_RATE
    # Expectation maximization over which labels are slips. Otherwise a few slips in the audit flatten the slope.
    for _ in range(_EM_STEPS):
        slips = compute_slip_probabilities(shift + slope * held_out_logits, accepted, slip_rate)
        slip_rate = float(
            (weights @ slips + _PRIOR_SLIP_COUNT) / (weights.sum() + _PRIOR_SLIP_COUNT / _PRIOR_SLIP_RATE)
        )
        shift, slope = fit_platt_scaling(held_out_logits, abs(accepted - slips), weights, _PRIOR_STD)
    return np.asarray(shift + slope * logits, np.float32)


def fit_platt_scaling(
    logits: Floats, targets: Floats | Bools, weights: Floats, prior_std: float
) -> tuple[float, float]:
    """Return the shift and the positive slope (Platt 1999) that best fit `logits` to the probabilities `targets`.

    Those and the loss `weights` have shape (row_count,). The prior around the identity has the deviation `prior_std`.
    """
    design, parameters, precision = np.c_[np.ones(len(logits)), logits], np.zeros(2), prior_std**-2
    for _ in range(_NEWTON_STEPS):
        fitted = sigmoid(design @ parameters)
        gradient = weights * (targets - fitted) @ design - precision * (parameters - [0, 1])
        hessian = design.T * (weights * fitted * (1 - fitted)) @ design + precision * np.eye(2)
        parameters += np.linalg.solve(hessian, gradient)
    return parameters.item(0), max(parameters.item(1), _MIN_SLOPE)


def compute_slip_probabilities(held_out_logits: Floats, accepted: Bools, slip_rate: float = _SLIP_RATE) -> Floats:
    """Return the probability that each label of `accepted` is a slip, given `held_out_logits` and `slip_rate`."""
    return sigmoid(np.log(slip_rate / (1 - slip_rate)) + np.where(accepted, -held_out_logits, held_out_logits))
