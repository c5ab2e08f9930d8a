import numpy as np
import pytest

from termloop.features.logits import sigmoid
from termloop.learning.models.gaussian_process import GaussianProcess
from termloop.learning.models.kernel import STATIC_KERNEL, CandidateKernel, compute_covariance


@pytest.fixture(scope="module")
def kernel(dataset):
    return CandidateKernel(dataset.features, "cpu")


def fit_model(kernel, dataset, candidates, max_inducing=1000):
    return GaussianProcess(kernel, candidates, dataset.is_term[candidates], np.ones(len(candidates)), max_inducing)


def test_the_kernel_is_positive_definite_with_the_configured_variance(kernel, dataset):
    inputs = kernel.get_inputs(np.flatnonzero(dataset.features.word_ids[:200, 1]))
    covariance = compute_covariance(inputs, inputs).numpy()
    expected = STATIC_KERNEL.intercept_std**2 + sum(term.std**2 for term in STATIC_KERNEL.rbf_terms)
    assert covariance.diagonal() == pytest.approx(expected, rel=1e-4)
    assert np.linalg.eigvalsh(covariance).min() > 0


def test_held_out_logits_approximate_refitting_without_each_label(kernel, dataset):
    candidates = np.arange(100)
    expected = [fit_model(kernel, dataset, np.delete(candidates, i)).predict_logits()[i] for i in range(8)]
    assert fit_model(kernel, dataset, candidates).predict_held_out_logits()[:8] == pytest.approx(expected, abs=0.25)


def test_inducing_points_use_all_labels(kernel, dataset):
    accuracies = [
        ((fit_model(kernel, dataset, np.arange(count), 150).predict_logits() > 0) == dataset.is_term)[2000:].mean()
        for count in (150, 2000)
    ]
    assert accuracies[1] > accuracies[0] + 0.01


def test_the_surrogate_changes_almost_no_decision(kernel, dataset):
    model = fit_model(kernel, dataset, np.arange(300))
    exact, approximate = model.predict_logits(), model.predict_logits(max_exact=1500)
    assert 1500 <= (abs(exact - approximate) < 1e-3).sum() < 1600
    assert ((exact > 0) != (approximate > 0)).mean() < 0.005


def test_labels_reduce_the_posterior_variance_of_the_pool(kernel, dataset):
    priorities = np.where(np.arange(3000) >= 2950, 0, -np.inf)
    variances = []
    for count in (1, 30, 300):
        model = fit_model(kernel, dataset, np.arange(count))
        pool, matrices = model.compute_pool_covariance(sigmoid(model.predict_logits()), priorities, 0)
        assert pool.tolist() == list(range(2950, 3000))
        variances.append(matrices[0].diagonal())
    assert (np.diff(variances, axis=0) < 0).all() and variances[-1].min() > 0
