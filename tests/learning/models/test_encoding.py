from dataclasses import replace

import numpy as np
import pytest

from termloop.learning.models.cotraining import cotrain
from termloop.learning.models.encoding import encode_candidates


def test_candidates_outside_the_sample_get_vectors_from_their_words(sentence_dataset):
    features = sentence_dataset.features
    sample = features.sentences.select_rows(np.arange(2000))
    sample = replace(sample, span_counts=np.r_[sample.span_counts, [0] * 1000])
    vectors = encode_candidates(features, sample, None, "cpu").vectors.astype(float)
    last_ids = features.word_ids[np.arange(3000), (features.word_ids > 0).sum(axis=1) - 1]
    last_blocks = vectors[:, 144:192]
    twins = [np.flatnonzero(last_ids == last_id)[0] for last_id in last_ids[2000:]]
    assert max(twins) < 2000
    assert (last_blocks[2000:] * last_blocks[twins]).sum(axis=1).mean() > 0.95


def test_initial_networks_improve_the_prior_but_keep_its_scale_and_its_decided_terms(sentence_dataset):
    features, labels, is_term = sentence_dataset
    weights = cotrain(features, labels, 0, "cpu").network_weights
    prior = np.r_[5, -7, np.random.default_rng(0).normal(-1, 1, 2998)].astype(np.float32)
    blended = encode_candidates(replace(features, prior=prior), features.sentences, weights, "cpu").prior
    assert blended[:2].tolist() == [5, -7]
    assert (blended.mean(), blended.std()) == pytest.approx((prior.mean(), prior.std()), abs=0.02)
    assert np.corrcoef(blended, is_term)[0, 1] > 0.4
