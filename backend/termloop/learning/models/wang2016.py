"""Wang, Liu & McDonald (2016), "Featureless Domain-Specific Term Extraction with Minimal Labelled Data".

As published, with these choices where the paper does not use batches or gives no detail:

- It trains on one example at a time. Here a step takes a batch and sums its losses, so each example still updates the
  weights at the paper's learning rate.
- The networks train for 20 epochs on the seed labels, and then for one epoch on all labels in each iteration.
- The LSTM's state is as wide as the word vectors, and each network updates its own copy of those.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.nn.utils.rnn import pack_padded_sequence

from termloop.features.feature_set import FeatureSet
from termloop.learning.devices import deterministic_torch
from termloop.learning.labels import Labels, Prediction
from termloop.type_aliases import Floats, Ints

POOL_SIZE = 500
FILTER_COUNT = 100
LEARNING_RATE = 0.01
BATCH_SIZE = 20  # at 50, the summed gradient steps overshoot
SEED_EPOCHS = 20
# The paper's curves run to 100 iterations and beyond, which takes minutes: too long for a live round.
LIVE_ITERATIONS = 20


class Classifier(nn.Module):
    """Trainable word vectors, a composition function, and a logistic output (Equation 8)."""

    def __init__(self, features: FeatureSet, composed_size: int) -> None:
        """Copy the word vectors from `features.skip_gram_300`. `composed_size` is the width of a phrase's vector."""
        super().__init__()
        assert features.skip_gram_300 is not None
        vectors = torch.tensor(features.skip_gram_300)
        vectors[0] = 0
        self.embedding = nn.Embedding(len(vectors), vectors.shape[1], padding_idx=0, sparse=True, _weight=vectors)
        self.output = nn.Linear(composed_size, 1)
        self._word_ids = features.word_ids

    def compose_words(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return one vector per phrase from `vectors`, shape (batch_size, max_length, 300), and their `lengths`."""
        raise NotImplementedError

    def forward(self, candidates: Ints) -> Tensor:
        """Return the log-odds of each of `candidates`."""
        word_ids = torch.as_tensor(self._word_ids[candidates], dtype=torch.int64)
        lengths = (word_ids > 0).sum(dim=1)
        vectors = self.embedding(word_ids[:, : int(lengths.max())].to(self.output.weight.device))
        logits: Tensor = self.output(self.compose_words(vectors, lengths))
        return logits[:, 0]

    def train_epoch(self, labels: Labels, rng: np.random.Generator) -> None:
        """Run one epoch of SGD over `labels`, shuffled by `rng`."""
        optimizer = torch.optim.SGD(self.parameters(), LEARNING_RATE)
        targets = torch.as_tensor(labels.accepted, dtype=torch.float32, device=self.output.weight.device)
        for rows in np.array_split(rng.permutation(len(labels)), math.ceil(len(labels) / BATCH_SIZE)):
            optimizer.zero_grad()
            logits = self(labels.candidates[rows])
            loss = binary_cross_entropy_with_logits(logits, targets[torch.as_tensor(rows)], reduction="sum")
            torch.autograd.backward(loss)
            optimizer.step()

    @torch.no_grad()
    def predict_probabilities(self, candidates: Ints) -> Floats:
        """Return the probability of each of `candidates`. They are batched by length, to minimize padding."""
        order = np.argsort((self._word_ids[candidates] > 0).sum(axis=1), kind="stable")
        logits = [self(batch) for batch in np.array_split(candidates[order], len(candidates) // 1024 + 1)]
        return np.asarray(torch.cat(logits).sigmoid().cpu().numpy()[np.argsort(order)])


class CNN(Classifier):
    """Regions of 2 to 6 words, or 2 to 4 where no candidate has over 5; tanh; 1-max pooling (Equations 1 and 2)."""

    def __init__(self, features: FeatureSet) -> None:
        """Create the network for the candidates of `features`."""
        region_sizes = range(2, 7 if features.word_ids.shape[1] > 5 else 5)
        super().__init__(features, FILTER_COUNT * len(region_sizes))
        self.region_sizes, dimensions = region_sizes, self.embedding.embedding_dim
        self.filters = nn.ModuleList(nn.Linear(size * dimensions, FILTER_COUNT) for size in region_sizes)

    def compose_words(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return the max-pooled feature maps of `vectors`, over the windows that start within `lengths`."""
        # Equivalent to padding all phrases with zeros to one large length.
        padded = pad(vectors, (0, 0, 0, self.region_sizes[-1] - 1))
        mask = torch.arange(vectors.shape[1]) < lengths[:, None]
        windows = padded.unfold(1, self.region_sizes[-1], 1).transpose(2, 3)[mask].flatten(start_dim=1)
        maps = torch.cat([filters(windows[:, : filters.in_features]) for filters in self.filters], dim=1)
        padded_maps = maps.new_full((*mask.shape, maps.shape[1]), -torch.inf)
        padded_maps[mask] = maps
        return padded_maps.amax(dim=1).tanh()


class LSTM(Classifier):
    """An LSTM whose last hidden state represents the phrase (Equations 3 to 7)."""

    def __init__(self, features: FeatureSet) -> None:
        """Create the network for the candidates of `features`."""
        super().__init__(features, 300)
        self.lstm = nn.LSTM(300, 300, batch_first=True)

    def compose_words(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return the hidden state after the first `lengths` of `vectors`."""
        _, (hidden, _) = self.lstm(pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False))
        last_state: Tensor = hidden[0]
        return last_state


def run_algorithm_1(
    classifiers: list[Classifier], labels: Labels, unlabeled: Ints, growth_size: int, rng: np.random.Generator
) -> Iterator[Labels]:
    """Co-train `classifiers` in place, indefinitely. After each iteration, yield `labels` plus all pseudo-labels.

    Each classifier adds its `growth_size` most confident predictions from a pool of `POOL_SIZE`, which is then refilled
    from `unlabeled`. `rng` shuffles the pool and the epochs.
    """
    queue = rng.permutation(unlabeled)
    for classifier in classifiers * (SEED_EPOCHS - 1):  # the first iteration runs the last seed epoch
        classifier.train_epoch(labels, rng)
    while True:
        for classifier in classifiers:
            classifier.train_epoch(labels, rng)
        for classifier in classifiers:
            if len(queue) and growth_size:
                probabilities = classifier.predict_probabilities(queue[:POOL_SIZE])
                top = np.argsort(-abs(probabilities - 0.5), kind="stable")[:growth_size]
                labels = Labels(np.r_[labels.candidates, queue[top]], np.r_[labels.accepted, probabilities[top] > 0.5])
                queue = np.delete(queue, top)
        yield labels


def train_wang2016(features: FeatureSet, labels: Labels, seed: int, device: str) -> Prediction:
    """Co-train on `labels` with `seed` on `device`, and return the CNN's prediction for `features`.

    The CNN is the network that the paper reports, with a threshold of 0.5.
    """
    with deterministic_torch(seed):
        cnn, lstm = CNN(features).to(device), LSTM(features).to(device)
        unlabeled, rng = labels.get_unlabeled(len(features)), np.random.default_rng(seed)
        iterations = run_algorithm_1([cnn, lstm], labels, unlabeled, growth_size=20, rng=rng)
        pseudo_labels = next(islice(iterations, LIVE_ITERATIONS - 1, None)).accepted[len(labels) :]
        probabilities = cnn.predict_probabilities(np.arange(len(features)))
    return Prediction(probabilities, int(pseudo_labels.sum()), int((~pseudo_labels).sum()), threshold=0.5)
