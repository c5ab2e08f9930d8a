import numpy as np
import pytest

from termloop.features.logits import sigmoid
from termloop.learning.audit import estimate_quality, sample_audit

THRESHOLD = 0.3


def simulate_predictions(seed, logit_shift):
    """Return probabilities that are miscalibrated by `logit_shift`, and the true labels."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(-3.5, 2, 20_000)
    return sigmoid(logits + logit_shift), rng.random(len(logits)) < sigmoid(logits)


def draw_samples(probabilities, count, seed):
    return sample_audit(probabilities, THRESHOLD, np.array([], int), count, seed, queried_count=0, audit_count=0)


def test_the_mean_importance_weight_is_the_stratum_size():
    probabilities, _ = simulate_predictions(0, 0)
    samples = [sample for seed in range(60) for sample in draw_samples(probabilities, 20, seed).values()]
    for side in (True, False):
        weights = [sample.weight for sample in samples if sample.predicted == side]
        assert len(weights) == 600
        assert np.mean(weights) == pytest.approx(((probabilities >= THRESHOLD) == side).sum(), rel=0.1)


@pytest.mark.parametrize("logit_shift", [-0.8, 0, 0.8])
def test_intervals_cover_the_true_value_despite_miscalibration(logit_shift):
    precision_covered, term_count_covered, widths = [], [], []
    for seed in range(25):
        probabilities, is_term = simulate_predictions(seed, logit_shift)
        audit = [(sample, is_term[candidate]) for candidate, sample in draw_samples(probabilities, 100, seed).items()]
        estimate = estimate_quality(probabilities, THRESHOLD, 0, audit)
        precision = is_term[probabilities >= THRESHOLD].mean()
        precision_covered.append(estimate.precision.low <= precision <= estimate.precision.high)
        term_count_covered.append(estimate.unfound.low <= is_term.sum() <= estimate.unfound.high)
        widths.append(estimate.precision.high - estimate.precision.low)
    assert np.mean(widths) < 0.3
    assert np.mean(precision_covered) >= 0.8
    assert np.mean(term_count_covered) >= 0.8


def test_too_few_samples_give_no_estimate_and_no_unlabeled_candidates_give_an_exact_one():
    probabilities, is_term = simulate_predictions(0, 0)
    audit = [(sample, is_term[candidate]) for candidate, sample in draw_samples(probabilities, 20, 0).items()]
    assert estimate_quality(probabilities, THRESHOLD, 5, audit[:19]) is None
    estimate = estimate_quality(probabilities[:0], THRESHOLD, 5, audit)
    assert (estimate.precision.low, estimate.unfound.high, estimate.guess_precision) == (1, 0, None)
