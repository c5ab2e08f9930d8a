from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from termloop.features.feature_set import NGRAM_BUCKETS, FeatureSet
from termloop.features.sentence_features import SentenceFeatures, TokenStatistics
from termloop.learning.labels import Labels


class Dataset(NamedTuple):
    features: FeatureSet
    labels: Labels
    is_term: np.ndarray


@pytest.fixture(scope="session")
def sentence_dataset(dataset):
    """`dataset` with a sentence for each candidate: a cue token that shows its first statistic, then its words."""
    features, rng = dataset.features, np.random.default_rng(1)
    lengths = (features.word_ids > 0).sum(axis=1)
    cues = rng.normal(0, 0.05, (len(features), 16)).astype(np.float32)
    cues[:, 0] += np.where(features.statistics[:, 0] > -0.5, 1, -1)
    rows = zip(cues, features.word_ids, strict=True)
    vectors = np.vstack([*(np.vstack([cue, features.word_vectors[ids[ids > 0]]]) for cue, ids in rows), cues[0]])
    statistics = TokenStatistics.from_vectors(vectors)
    sentences = SentenceFeatures(
        token_vectors=statistics.quantize(vectors),
        token_mean=statistics.mean,
        token_std=statistics.std,
        span_first=np.cumsum(lengths + 1) - lengths,
        span_length=lengths,
        span_counts=np.ones(len(features), int),
    )
    return dataset._replace(features=replace(features, sentences=sentences))


@pytest.fixture(scope="session")
def dataset():
    """Synthetic data: a candidate is a term if its last word has an odd ID and its first statistic is over -0.5."""
    rng = np.random.default_rng(0)
    candidate_count, word_count = 3000, 200
    lengths = rng.integers(1, 7, candidate_count)
    word_ids = np.where(np.arange(6) < lengths[:, None], rng.integers(1, word_count, (candidate_count, 6)), 0)
    is_technical = np.arange(word_count) % 2 == 1
    vectors = (rng.normal(0, 0.1, (word_count, 300)) + 0.15 * (is_technical[:, None] - 0.5)).astype(np.float32)
    vectors[0] = 0
    statistics = rng.normal(size=(candidate_count, 6)).astype(np.float16)
    features = FeatureSet(
        word_ids=word_ids,
        frequency=np.ones(candidate_count, int),
        word_vectors=2 * vectors[:, :16],
        ngram_ids=rng.integers(NGRAM_BUCKETS, size=(word_count, 3)),
        ngram_weights=np.full((word_count, 3), 0.5, np.float32),
        statistics=statistics,
        statistic_names=list("abcdef"),
        prior=np.full(candidate_count, -1, np.float32),
        table_projection=np.eye(16, dtype=np.float32),
        skip_gram_300=vectors,
    )
    is_term = is_technical[word_ids[np.arange(candidate_count), lengths - 1]] & (statistics[:, 0] > -0.5)
    return Dataset(features, Labels(np.arange(300), is_term[:300]), is_term)
