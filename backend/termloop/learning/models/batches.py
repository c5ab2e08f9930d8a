"""Features as tensors on a device, and batches of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from termloop.features.feature_set import FeatureSet
from termloop.features.logits import sigmoid
from termloop.type_aliases import Bools, Floats, Ints

SEQUENCE_LENGTH = 4
"""The linear model reads this many words of a candidate: its first, and its last three."""
# For inference: as many rows as fit a CPU's cache, and enough to saturate a GPU.
_CPU_BATCH_SIZE, _GPU_BATCH_SIZE = 8192, 2**18


@dataclass(frozen=True)
class Batch:
    """The inputs for some candidates. The per-word tensors have one row per distinct word."""

    word_vectors: Tensor
    """Shape (word_count, dimensions)."""
    ngram_ids: Tensor
    ngram_weights: Tensor
    """Both of shape (word_count, ngram_count)."""
    word_ids: Tensor
    """Rows of the per-word tensors, shape (batch_size, SEQUENCE_LENGTH). A short candidate is left-padded."""
    mask: Tensor
    """1 for a word and 0 for padding, shape (batch_size, SEQUENCE_LENGTH)."""
    pooling: Tensor
    """Weights that take the mean, the first and the last word, shape (batch_size, SEQUENCE_LENGTH, 3)."""
    statistics: Tensor
    """Scaled so that a row has about unit length, shape (batch_size, column_count)."""
    contextual_vectors: Tensor
    """Shape (batch_size, dimensions), with 0 dimensions unless the encoder is on."""
    is_single_word: Tensor
    """1 or 0, shape (batch_size,)."""
    prior: Tensor
    """Log-odds, shape (batch_size,)."""


class DeviceFeatures:
    """A `FeatureSet` on a device. The large arrays are transferred once, and a batch transfers only its indices."""

    def __init__(self, features: FeatureSet, device: str) -> None:
        """Transfer `features` to the torch device `device`."""
        self.device, self.starter_layer = device, features.starter_layer
        contextual_vectors = features.contextual_vectors
        if contextual_vectors is None:
            contextual_vectors = np.empty((len(features), 0), np.float16)
        self._word_ids = self.to_tensor(features.word_ids, dtype=None)
        self._word_vectors = self.to_tensor(features.word_vectors, dtype=None)
        self._ngram_ids = self.to_tensor(features.ngram_ids, dtype=None)
        self._ngram_weights = self.to_tensor(features.ngram_weights, dtype=None)
        self._statistics = self.to_tensor(features.statistics, dtype=None)
        self._contextual_vectors = self.to_tensor(contextual_vectors, dtype=None)
        self._prior = self.to_tensor(features.prior, dtype=None)
        self.word_dimensions = features.word_vectors.shape[1]
        self.column_count = features.statistics.shape[1]
        self.context_dimensions = contextual_vectors.shape[1]

    def to_tensor(self, values: Ints | Floats | Bools, dtype: torch.dtype | None = torch.float32) -> Tensor:
        """Return `values` on the device as `dtype`. None keeps their own type."""
        return torch.as_tensor(values, dtype=dtype).to(self.device)

    def get_batch(self, candidates: Ints) -> Batch:
        """Return the batch with one row for each of `candidates`."""
        rows = self.to_tensor(candidates, torch.int64)
        ids = self._word_ids[rows].long()
        lengths = (ids > 0).sum(dim=1, keepdim=True)
        positions = lengths - SEQUENCE_LENGTH + torch.arange(SEQUENCE_LENGTH, device=self.device)
        positions[:, 0].clamp_(max=0)
        mask = positions >= 0
        ids = ids.gather(1, positions.clamp(min=0)) * mask
        # On a GPU, processing the whole vocabulary is faster than the synchronization that `unique` needs.
        words, ids = torch.unique(ids, return_inverse=True) if self.device == "cpu" else (slice(None), ids)
        pooling = [mask / lengths.clamp(max=SEQUENCE_LENGTH), positions == 0, positions == lengths - 1]
        return Batch(
            word_vectors=self._word_vectors[words],
            ngram_ids=self._ngram_ids[words].long(),
            ngram_weights=self._ngram_weights[words],
            word_ids=ids,
            mask=mask.float(),
            pooling=torch.stack(pooling, dim=2),
            statistics=self._statistics[rows].float() / self.column_count**0.5,
            contextual_vectors=self._contextual_vectors[rows].float(),
            is_single_word=(lengths[:, 0] == 1).float(),
            prior=self._prior[rows].float(),
        )

    @torch.no_grad()
    def predict_logits(self, model: Callable[[Batch], Tensor], candidates: Ints) -> Floats:
        """Return the log-odds that `model` gives each of `candidates`."""
        batch_size = _CPU_BATCH_SIZE if self.device == "cpu" else _GPU_BATCH_SIZE
        chunks = np.array_split(candidates, len(candidates) // batch_size + 1)
        return torch.cat([model(self.get_batch(chunk)) for chunk in chunks]).cpu().numpy()

    def predict_probabilities(self, model: Callable[[Batch], Tensor], candidates: Ints) -> Floats:
        """Return the probability that `model` gives each of `candidates`."""
        return sigmoid(self.predict_logits(model, candidates))
