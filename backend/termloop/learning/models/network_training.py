"""Training the sentence networks on a target for each candidate, and scoring candidates with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag, pad

from termloop.features.sentence_features import QUANTIZATION_SCALE, SentenceFeatures
from termloop.learning.models.networks import SpanNetwork
from termloop.type_aliases import Floats, Ints

WINDOW_TOKENS = 64
"""The text is cut into windows of this length, so that no batch needs padding."""
# In windows and spans, for inference: as many as fit a CPU's cache, and enough to saturate a GPU.
_CPU_CHUNK_SIZES, _GPU_CHUNK_SIZES = (32, 2**14), (2**12, 2**20)
_WARMUP_STEPS = 5


@dataclass(frozen=True)
class NetworkSchedule:
    """The hyperparameters of one training run."""

    epochs: float = 2
    min_steps: int = 24
    max_steps: int = 300
    batch_windows: int = 16
    learning_rate: float = 0.008
    dropout: float = 0.5
    """The fraction of input dimensions that are zeroed, alike for all tokens of a window."""
    frequency_exponent: float = 0.5
    """An occurrence weighs its candidate's number of occurrences to the negative of this power."""


class _SpanBatch(NamedTuple):
    windows: Tensor
    dropout_mask: Tensor
    """Shape (window_count, 1, dimensions). It also undoes the quantization."""
    spans: Tensor
    """Indices into the spans of the corpus."""
    first: Tensor
    """The first token of each span, counted within `windows`."""


class DeviceSentences:
    """`SentenceFeatures` on a device. Training sends it only indices and dropout masks, and reads nothing back."""

    def __init__(self, sentences: SentenceFeatures, device: str) -> None:
        """Transfer `sentences` to the torch device `device`."""
        self._sentences, self._device = sentences, device
        vectors = self._to_tensor(sentences.token_vectors)
        self.dimensions = vectors.shape[1]
        self._windows = pad(vectors, (0, 0, 0, -len(vectors) % WINDOW_TOKENS)).view(-1, WINDOW_TOKENS, self.dimensions)
        self._first, self._length = (self._to_tensor(a).long() for a in (sentences.span_first, sentences.span_length))
        self._max_length = int(sentences.span_length.max(initial=1))

    def train_networks(
        self, networks: Sequence[SpanNetwork], targets: Floats, weights: Floats, schedule: NetworkSchedule, seed: int
    ) -> None:
        """Train `networks` in place under `schedule`, in an order that `seed` determines.

        `targets` are probabilities and `weights` are loss weights, both of shape (candidate_count,).
        """
        counts, first, length = self._sentences.span_counts, self._sentences.span_first, self._sentences.span_length
        span_weights = np.repeat(weights / counts.clip(min=1) ** schedule.frequency_exponent, counts)
        # A span's neighbors must be in its window too.
        spans = np.flatnonzero((span_weights > 0) & ((first - 1) // WINDOW_TOKENS == (first + length) // WINDOW_TOKENS))
        if not len(spans):
            return
        batch_count = len(np.unique(first[spans] // WINDOW_TOKENS)) / schedule.batch_windows
        step_count = int(np.clip(schedule.epochs * batch_count, schedule.min_steps, schedule.max_steps))
        loss_weights = self._to_tensor((span_weights * max(batch_count, 1) / span_weights.sum()).astype(np.float32))
        span_targets = self._to_tensor(np.repeat(targets, counts).astype(np.float32))
        parameters = [parameter for network in networks for parameter in network.parameters()]
        optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.99), foreach=True)
        for step, batch in enumerate(islice(self._iter_batches(spans, schedule, seed), step_count)):
            decay = min((step + 1) / _WARMUP_STEPS, 1, 1.5 * (1 - step / step_count))
            optimizer.param_groups[0]["lr"] = schedule.learning_rate * decay
            optimizer.zero_grad()
            inputs, lengths = self._windows[batch.windows] * batch.dropout_mask, self._length[batch.spans]
            batch_targets, batch_weights, losses = span_targets[batch.spans], loss_weights[batch.spans], []
            for network in networks:
                hidden = network.embed_spans(network.read_windows(inputs), batch.first, lengths, self._max_length)
                logits = network.output(hidden)[:, 0]
                losses.append(binary_cross_entropy_with_logits(logits, batch_targets, batch_weights, reduction="sum"))
            torch.autograd.backward(losses)
            optimizer.step()

    @torch.no_grad()
    def embed_candidates(self, network: SpanNetwork) -> Tensor:
        """Return the mean hidden layer of `network` over each candidate's spans, or zeros if it has none."""
        window_count, span_count = _CPU_CHUNK_SIZES if self._device == "cpu" else _GPU_CHUNK_SIZES
        chunks = torch.split(self._windows, window_count)
        contributions = torch.cat([network.read_windows(chunk / QUANTIZATION_SCALE) for chunk in chunks])
        spans = zip(torch.split(self._first, span_count), torch.split(self._length, span_count), strict=True)
        hidden = torch.cat([network.embed_spans(contributions, *chunk, self._max_length) for chunk in spans])
        return average_rows(hidden, np.arange(len(hidden)), self._sentences.span_counts)

    @torch.no_grad()
    def predict_logits(self, networks: Sequence[SpanNetwork]) -> Floats:
        """Return each candidate's mean log-odds over its spans and `networks`. It is arbitrary for one with no span."""
        logits = torch.cat([network.output(self.embed_candidates(network)) for network in networks], dim=1)
        return logits.mean(dim=1).cpu().numpy()

    def _iter_batches(self, spans: Ints, schedule: NetworkSchedule, seed: int) -> Iterator[_SpanBatch]:
        """Yield batches of the windows that have any of `spans`, shuffled anew in each epoch, without end."""
        rng, size, first = np.random.default_rng(seed), schedule.batch_windows, self._sentences.span_first[spans]
        windows, span_windows = np.unique(first // WINDOW_TOKENS, return_inverse=True)
        keep_rate = 1 - schedule.dropout
        while True:
            order = rng.permutation(len(windows))
            batch_ids, rows = np.divmod(np.argsort(order)[span_windows], size)
            by_batch, sizes = np.argsort(batch_ids, kind="stable"), np.bincount(batch_ids).tolist()
            is_kept = self._to_tensor(rng.random((len(windows), 1, self.dimensions), np.float32) < keep_rate)
            yield from map(
                _SpanBatch,
                torch.split(self._to_tensor(windows[order]), size),
                torch.split(is_kept / (keep_rate * QUANTIZATION_SCALE), size),
                torch.split(self._to_tensor(spans[by_batch]), sizes),
                torch.split(self._to_tensor((rows * WINDOW_TOKENS + first % WINDOW_TOKENS)[by_batch]), sizes),
            )

    def _to_tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values).to(self._device)


def average_rows(matrix: Tensor, rows: Ints, group_sizes: Ints) -> Tensor:
    """Return the mean of `matrix` over each group of `rows`, which holds groups of `group_sizes`, concatenated.

    An empty group gives zeros. Unlike `index_add`, this is deterministic on a GPU.
    """
    indices = (torch.as_tensor(a).long().to(matrix.device) for a in (rows, np.cumsum(group_sizes) - group_sizes))
    return embedding_bag(next(indices), matrix, next(indices), mode="mean")
