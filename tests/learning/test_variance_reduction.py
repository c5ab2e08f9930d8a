import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from termloop.learning.variance_reduction import select_by_variance_reduction


def select(covariance, count, pending=()):
    size = len(covariance)
    matrices, pending = np.stack([covariance, covariance @ covariance]), np.array(pending, int)
    return select_by_variance_reduction(matrices, np.full(size, 0.5), np.ones(size), pending, count).tolist()


def test_a_duplicate_of_a_picked_or_pending_candidate_comes_last():
    covariance = np.array([[20.0, 19, 0], [19, 19, 0], [0, 0, 12]])
    assert select(covariance, 3) == [0, 2, 1]
    assert select(covariance, 1, pending=[1]) == [2]


@given(st.integers(0, 100))
def test_each_pick_minimizes_the_total_variance_that_remains(seed):
    factor = np.random.default_rng(seed).normal(size=(8, 5))
    covariance, expected = factor @ factor.T, []

    def compute_total_variance(picks):
        noisy = covariance[np.ix_(picks, picks)] + np.eye(len(picks)) / 0.2501
        return np.trace(covariance - covariance[:, picks] @ np.linalg.solve(noisy, covariance[picks]))

    for _ in range(4):
        expected.append(min(set(range(8)) - set(expected), key=lambda pick: compute_total_variance([*expected, pick])))
    assert select(covariance, 4) == expected
