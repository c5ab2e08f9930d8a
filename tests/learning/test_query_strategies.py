import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloop.learning.query_strategies import STRATEGIES, apply_strategy
from termloop.learning.variance_reduction import PoolCovariance

PROBABILITIES = np.linspace(0, 1, 1001)


def select_probabilities(strategy, count=10, coverage=0 * PROBABILITIES, seed=0):
    return PROBABILITIES[apply_strategy(strategy, PROBABILITIES, coverage, np.array([], int), count, [seed])]


def test_each_strategy_selects_its_probability_range():
    assert select_probabilities("harvest").tolist() == PROBABILITIES[::-1][:10].tolist()
    assert abs(select_probabilities("learn") - 0.5).max() < 0.1
    assert select_probabilities("random", 200).mean() == pytest.approx(0.5, abs=0.05)
    assert select_probabilities("random").tolist() != select_probabilities("random", seed=1).tolist()


def test_every_balanced_sheet_has_probable_and_uncertain_candidates():
    for sheet in select_probabilities("balanced", 50).reshape(5, 10):
        assert (sheet > 0.95).sum() == 2
        assert (abs(sheet - 0.48) < 0.1).sum() == 8


def test_uncertainty_sampling_prefers_higher_coverage():
    assert select_probabilities("learn", 1, coverage=5.0 * (np.arange(1001) == 420)) == [0.42]


@given(st.sampled_from(list(STRATEGIES)), st.sets(st.integers(0, 11)), st.integers(0, 20), st.integers(0, 12))
def test_queries_are_distinct_not_excluded_and_as_many_as_possible(strategy, excluded, count, pool_size):
    excluded_indices, probabilities = np.array(list(excluded), int), np.linspace(0, 1, 12)
    covariance = (
        PoolCovariance(np.arange(12)[::-1][:pool_size], np.stack([np.eye(pool_size)] * 2)) if pool_size else None
    )
    queries = apply_strategy(strategy, probabilities, np.zeros(12), excluded_indices, count, [0], covariance).tolist()
    assert len(set(queries) - excluded) == len(queries) == min(count, 12 - len(excluded))
