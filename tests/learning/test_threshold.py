import numpy as np

from termloop.learning.threshold import find_f1_threshold


def test_the_threshold_matches_hand_computed_values():
    # 1.4 terms are expected. Listing one gives 2 * 0.9 / 2.4 = 0.75; two, 2 * 1.3 / 3.4 = 0.76; three, 2.8 / 4.4.
    assert find_f1_threshold(np.array([0.1, 0.9, 0.4]), accepted_count=0) == 0.4
    # With 10 accepted terms, the second candidate lowers F1 from 21.8 / 22.4 = 0.973 to 22.6 / 23.4 = 0.966.
    assert find_f1_threshold(np.array([0.1, 0.9, 0.4]), accepted_count=10) == 0.9
    assert find_f1_threshold(np.array([0.1]), accepted_count=10) == 1
    assert find_f1_threshold(np.array([]), accepted_count=0) == 1
