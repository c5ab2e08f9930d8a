"""Nazar & Cabré (2012), "Supervised Learning Algorithms Applied to Terminology Extraction".

Their Equation 1 is T(c) = f_a(c) * prod_i f_o(c_i) / (f_e(c_i) + 1): the candidate's frequency, times each feature's
rate among known terms over its rate in general language. These choices fill in what the paper leaves open:

- Rates are per million words. With relative frequencies, the "+ 1" would dominate the denominator.
- The numerator has add-one smoothing too, or a single unseen affix would make T zero.
- The product runs over four levels: tag pattern, form, lemma and affixes. Each level is the geometric mean over the
  candidate's words, so that length alone does not raise the score.
- The pattern has no rate in general language, since the reference is a word list and not a tagged corpus.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termloop.features.feature_set import PRIOR_MEAN, PRIOR_STD, FeatureSet
from termloop.features.logits import sigmoid
from termloop.learning.labels import Labels, Prediction
from termloop.nlp.spans import find_sorted
from termloop.type_aliases import Floats, Hashes, Ints

# The rarest pattern in the paper's Table 2 has 3 of its 800 terms.
_MIN_PATTERN_SHARE = 3 / 800


@dataclass(frozen=True)
class RateTable:
    """Rates per million, by sorted key."""

    keys: Hashes
    rates: Floats

    @classmethod
    def from_keys(cls, keys: Hashes) -> Self:
        """Return the rates of the values in `keys`, per million of its rows."""
        distinct, counts = np.unique(keys, return_counts=True)
        return cls(distinct, 1e6 * counts / len(keys))

    def get_rates(self, keys: Hashes) -> Floats:
        """Return the rate of each of `keys`, in the same shape; 0 for an unseen key."""
        positions = find_sorted(self.keys, keys.ravel()).reshape(keys.shape)
        return np.where(positions >= 0, self.rates[positions], 0)


@dataclass(frozen=True)
class TermProfile:
    """The rates of tag patterns and affix features among known terms. It holds no index, so it fits any corpus."""

    patterns: RateTable
    affixes: RateTable

    @classmethod
    def from_terms(cls, features: FeatureSet, terms: Ints) -> Self:
        """Return the profile of the candidates `terms` in `features`."""
        assert features.affix_hashes is not None
        word_ids = features.word_ids[terms]
        affix_hashes = features.affix_hashes[word_ids[word_ids > 0]]
        return cls(RateTable.from_keys(_encode_patterns(features)[terms]), RateTable.from_keys(affix_hashes))

    def compute_log_scores(self, features: FeatureSet) -> Floats:
        """Return log T for each candidate of `features`, or -inf if its tag pattern is too rare among the terms."""
        assert features.affix_hashes is not None and features.affix_rates is not None
        log_ratios = np.log((self.affixes.get_rates(features.affix_hashes) + 1) / (features.affix_rates + 1))
        word_scores = log_ratios[:, :2].sum(axis=1) + log_ratios[:, 2:].mean(axis=1)
        mask = features.word_ids > 0
        mean_word_scores = (word_scores[features.word_ids] * mask).sum(axis=1) / mask.sum(axis=1)
        pattern_rates = self.patterns.get_rates(_encode_patterns(features))
        scores = mean_word_scores + np.log(pattern_rates + 1) + np.log(features.frequency)
        return np.asarray(np.where(pattern_rates >= 1e6 * _MIN_PATTERN_SHARE, scores, -np.inf))


def train_nazar2012(features: FeatureSet, labels: Labels, seed: int, device: str) -> Prediction:
    """Return the prediction for `features` from the accepted `labels`. `seed` and `device` are unused.

    The method gives only a ranking, so its scores are standardized to the scale of the prior log-odds.
    """
    if not labels.accepted.any():
        return Prediction(sigmoid(features.prior))
    scores = TermProfile.from_terms(features, labels.candidates[labels.accepted]).compute_log_scores(features)
    finite = scores[np.isfinite(scores)]
    return Prediction(sigmoid(PRIOR_MEAN + PRIOR_STD * (1 + (scores - finite.mean()) / (finite.std() + 1e-6))))


def _encode_patterns(features: FeatureSet) -> Hashes:
    """Return each candidate's tags as the digits of one base-16 number, shape (candidate_count,)."""
    assert features.tags is not None
    digit_weights = np.uint64(16) ** np.arange(features.tags.shape[1], dtype=np.uint64)
    return np.asarray(features.tags.astype(np.uint64) @ digit_weights)
