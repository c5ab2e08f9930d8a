import numpy as np
import pytest

from benchmarks.baselines import compute_bigram_scores, compute_c_values
from support import index_text


def test_c_values_match_manual_calculation():
    index = index_text("fuel pump relay\n" * 2 + "fuel pump\n" * 3)
    values = compute_c_values(index)[index.find_candidates(["fuel pump relay", "fuel pump", "pump relay", "fuel"])]
    assert values == pytest.approx([2 * 2, np.log2(3) * (5 - 2), 0, 5 - (5 + 2) / 2])


def test_bigram_measures_match_manual_calculation():
    index = index_text("fuel pump\n" * 5 + "fuel tank\n" * 3 + "valve\n" * 4)
    candidates = index.find_candidates(["fuel pump", "fuel tank", "valve"])
    scores = {name: values[candidates].tolist() for name, values in compute_bigram_scores(index).items()}
    assert scores["frequency"] == [5, 3, -np.inf]
    assert scores["mutual information"] == pytest.approx([np.log2(5 * 20 / (8 * 5)), -np.inf, -np.inf])
    # The contingency table is 5, 3, 0 and 12.
    assert scores["chi-squared"][0] == pytest.approx(20 * (5 * 12 - 3 * 0) ** 2 / (8 * 12 * 5 * 15))
