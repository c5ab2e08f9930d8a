"""The decision threshold of the predicted term list."""

import numpy as np

from termloop.type_aliases import Floats


def find_f1_threshold(probabilities: Floats, accepted_count: int) -> float:
    """Return the threshold that maximizes the list's expected F1, taking `probabilities` as calibrated.

    `probabilities` are those of the unlabeled candidates; the `accepted_count` accepted terms are always on the list.
    A candidate is on the list if its probability is at least the threshold.
    """
    ranked = np.sort(probabilities)[::-1].astype(np.float64)
    true_positives = accepted_count + np.r_[0, np.cumsum(ranked)]
    list_lengths = accepted_count + np.arange(len(true_positives))
    predicted_count = int(np.argmax(2 * true_positives / np.maximum(list_lengths + true_positives[-1], 1e-9)))
    return float(ranked[predicted_count - 1]) if predicted_count else 1.0
