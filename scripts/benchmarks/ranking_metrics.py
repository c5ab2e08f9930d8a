"""Ranking metrics, from 0 to 1."""

import numpy as np


def score_ranking(is_term, scores):
    """Return the average precision and the precision at 1,000 of descending `scores`, against `is_term`."""
    hits = is_term[np.argsort(-scores)]
    return (np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean(), hits[:1000].mean()
