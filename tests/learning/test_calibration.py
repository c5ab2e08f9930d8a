import numpy as np
import pytest

from termloop.features.logits import sigmoid
from termloop.learning.calibration import calibrate_logits, compute_slip_probabilities, fit_platt_scaling

LOGITS = np.linspace(-4, 4, 200)


@pytest.mark.parametrize(("shift", "slope"), [(1, 0.5), (-2, 3), (0, 0.2)])
def test_platt_scaling_recovers_the_shift_and_slope(shift, slope):
    fitted = fit_platt_scaling(LOGITS, sigmoid(shift + slope * LOGITS), np.ones(200), prior_std=100)
    assert fitted == pytest.approx((shift, slope), abs=0.01)


def test_contrary_labels_never_reverse_the_ranking():
    assert fit_platt_scaling(LOGITS, LOGITS < 0, np.ones(200), prior_std=100)[1] > 0


def test_an_audit_that_finds_more_terms_than_predicted_raises_the_odds_more_than_other_labels_do():
    accepted = np.random.default_rng(0).random(200) < sigmoid(LOGITS + 1.5)
    audited, selected = (calibrate_logits(np.zeros(1), LOGITS, accepted, np.full(200, flag)) for flag in (True, False))
    assert 0 < 2 * selected < audited < 1.5


def test_slip_probability_follows_bayes_rule():
    # With a slip rate of 0.1, a no against odds of 9 to 1 is a slip half of the time.
    probabilities = compute_slip_probabilities(np.log([9, 9, 1]), np.array([False, True, True]))
    assert probabilities == pytest.approx([0.5, 1 / 82, 0.1])
