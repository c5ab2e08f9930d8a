from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from termloop.learning.devices import deterministic_torch
from termloop.learning.models import wang2016
from termloop.learning.models.wang2016 import CNN, LSTM, run_algorithm_1


def test_region_sizes_depend_on_the_longest_candidate(dataset):
    features = dataset.features
    assert list(CNN(features).region_sizes) == [2, 3, 4, 5, 6]
    assert CNN(replace(features, word_ids=features.word_ids[:, :5])).output.in_features == 3 * 100


def test_the_cnn_implements_equations_1_and_2(dataset):
    cnn, vectors = CNN(dataset.features), torch.randn(1, 3, 300)
    padded = torch.cat([vectors[0], torch.zeros(5, 300)])
    expected = [
        torch.stack([filters(padded[start : start + size].flatten()).tanh() for start in range(3)]).amax(dim=0)
        for size, filters in zip(cnn.region_sizes, cnn.filters, strict=True)
    ]
    assert torch.allclose(cnn.compose_words(vectors, torch.tensor([3]))[0], torch.cat(expected), atol=1e-5)


@pytest.mark.parametrize("classifier_class", [CNN, LSTM])
def test_a_score_does_not_depend_on_the_rest_of_the_batch(dataset, classifier_class):
    classifier = classifier_class(dataset.features)
    unbatched = [classifier.predict_probabilities(np.array([candidate]))[0] for candidate in range(8)]
    assert classifier.predict_probabilities(np.arange(8)) == pytest.approx(unbatched, abs=1e-5)


def test_algorithm_1_accumulates_pseudo_labels_and_updates_the_word_vectors(dataset):
    features, labels, _ = dataset
    cnn = CNN(features)
    iterations = run_algorithm_1(
        [cnn, LSTM(features)], labels, labels.get_unlabeled(len(features)), 20, np.random.default_rng(0)
    )
    with deterministic_torch(0):
        first, second = islice(iterations, 2)
    assert [len(set(result.candidates.tolist())) for result in (first, second)] == [340, 380]
    assert second.accepted[:340].tolist() == first.accepted.tolist()
    assert first.accepted[:300].tolist() == labels.accepted.tolist()
    assert not np.allclose(cnn.embedding.weight.detach(), features.skip_gram_300)


def test_the_learner_separates_classes_by_their_word_vectors(dataset):
    features, labels, is_term = dataset
    prediction = wang2016.train_wang2016(features, labels, 0, "cpu")
    assert prediction.probabilities[is_term].mean() > prediction.probabilities[~is_term].mean() + 0.1
    assert (prediction.threshold, prediction.pseudo_terms + prediction.pseudo_non_terms) == (0.5, 20 * 2 * 20)
