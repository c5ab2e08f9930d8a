from dataclasses import replace

import numpy as np
import pytest
import torch

from termloop.errors import TermloopError
from termloop.learning.models.network_training import DeviceSentences, NetworkSchedule, average_rows
from termloop.learning.models.networks import create_networks, flatten_weights


@pytest.mark.parametrize("network_index", [0, 1])
def test_each_network_learns_from_the_token_before_a_span(sentence_dataset, network_index):
    features = sentence_dataset.features
    targets, weights = features.statistics[:, 0] > -0.5, np.arange(len(features)) < 2000
    inputs, networks = (
        DeviceSentences(features.sentences, "cpu"),
        create_networks(16, None, 0, "cpu")[network_index:][:1],
    )
    inputs.train_networks(networks, targets, weights, NetworkSchedule(dropout=0, min_steps=60), seed=0)
    assert ((inputs.predict_logits(networks) > 0) == targets)[2000:].mean() > 0.95


def test_both_networks_are_sensitive_to_the_order_of_a_spans_inner_tokens(sentence_dataset):
    sentences = replace(
        sentence_dataset.features.sentences,
        span_first=np.array([1]),
        span_length=np.array([6]),
        span_counts=np.array([1]),
    )
    swapped = replace(sentences, token_vectors=sentences.token_vectors[[0, 1, 2, 4, 3, *range(5, 64)]])
    for network in create_networks(16, None, 0, "cpu"):
        logit, swapped_logit = (DeviceSentences(item, "cpu").predict_logits([network]) for item in (sentences, swapped))
        assert abs(logit - swapped_logit) > 1e-5


def test_weights_round_trip_and_another_size_is_refused():
    weights = flatten_weights(create_networks(16, None, 0, "cpu"))
    assert np.array_equal(flatten_weights(create_networks(16, weights, 1, "cpu")), weights)
    with pytest.raises(TermloopError, match=f"have {len(weights):,} weights, expected"):
        create_networks(17, weights, 0, "cpu")


def test_training_stays_on_the_device(sentence_dataset):
    """A meta tensor has no data, so combining it with a host tensor, or reading it back, is an error."""
    features, _, is_term = sentence_dataset
    networks, schedule = create_networks(16, None, 0, "meta"), NetworkSchedule(min_steps=1, max_steps=1)
    DeviceSentences(features.sentences, "meta").train_networks(networks, is_term, np.ones(len(features)), schedule, 0)
    assert {parameter.grad.device.type for network in networks for parameter in network.parameters()} == {"meta"}


def test_gpu_chunking_gives_the_same_logits_as_cpu_chunking(sentence_dataset):
    sentences, networks = sentence_dataset.features.sentences, create_networks(16, None, 0, "cpu")
    # Any name but "cpu" selects the GPU's chunk sizes.
    expected, actual = (DeviceSentences(sentences, name).predict_logits(networks) for name in ("cpu", "cpu:0"))
    assert actual == pytest.approx(expected, abs=1e-4)


def test_average_rows_gives_zero_for_an_empty_group():
    means = average_rows(torch.tensor([[1.0], [2], [6]]), np.array([0, 2, 1]), np.array([2, 0, 1, 0]))
    assert means[:, 0].tolist() == [3.5, 0, 2, 0]
