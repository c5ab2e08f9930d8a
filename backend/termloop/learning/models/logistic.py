"""Logistic regression on all features: the baseline learner, and the model that a glossary adapts the prior with."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding
from torch.optim import LBFGS

from termloop.features.feature_set import NGRAM_BUCKETS, PRIOR_MEAN, SKIP_GRAM_DIMENSIONS, FeatureSet
from termloop.learning.devices import deterministic_torch
from termloop.learning.labels import Labels, Prediction
from termloop.learning.models.batches import Batch, DeviceFeatures

LABEL_NOISE_RATE = 0.05
"""The assumed fraction of wrong decisions."""


class LinearModel(nn.Module):
    """The prior log-odds plus linear terms in the statistics, word vectors, character n-grams and contextual vectors.

    Every weight has a standard normal prior, so the constant that multiplies it is its effective prior standard
    deviation. The constants were tuned on ACTER, GENIA and ACL RD-TEC 1.0, where the optimum is broad.
    """

    def __init__(self, inputs: DeviceFeatures) -> None:
        """Create zero weights with the dimensions of `inputs`."""
        super().__init__()
        self.statistic_weights = nn.Parameter(torch.zeros(inputs.column_count, 2))
        self.context_weights = nn.Parameter(torch.zeros(inputs.context_dimensions))
        self.word_weights = nn.Parameter(torch.zeros(inputs.word_dimensions, 3))
        self.ngram_weights = nn.Parameter(torch.zeros(NGRAM_BUCKETS, 2))
        self.calibration = nn.Parameter(torch.zeros(2))
        # Without the starter model, the prior log-odds capture far less of the statistics.
        self._statistic_std = 3.0 if inputs.starter_layer is None else 1.4
        # For the mean, the first and the last word. Skip-gram is most informative for the last, which is the head.
        word_stds = np.tile([1.8, 0.6, 0.7], (inputs.word_dimensions, 1))
        word_stds[-SKIP_GRAM_DIMENSIONS:, 2] = 3
        self._word_stds = inputs.to_tensor(word_stds)

    def forward(self, batch: Batch) -> Tensor:
        """Return the log-odds for `batch`, shape (batch_size,)."""

        def pool_words(word_scores: Tensor, pooling: Tensor) -> tuple[Tensor, ...]:
            return (embedding(batch.word_ids, word_scores) * pooling).sum(dim=1).unbind(1)

        # Single words and phrases are terms for different reasons, so single words get a second set of weights.
        shared_score, single_word_score = (batch.statistics @ self.statistic_weights).unbind(1)
        mean, first, last = pool_words(batch.word_vectors @ (self.word_weights * self._word_stds), batch.pooling)
        ngram_scores = (embedding(batch.ngram_ids, self.ngram_weights) * batch.ngram_weights[:, :, None]).sum(dim=1)
        mean_ngrams, last_ngrams = pool_words(ngram_scores, batch.pooling[:, :, ::2])
        intercept, slope = self.calibration.unbind()
        return (
            batch.prior + 2 * intercept + 0.35 * slope * (batch.prior - PRIOR_MEAN)
            + self._statistic_std * shared_score + 1.1 * single_word_score * batch.is_single_word
            + mean + first + last
            + 1.6 * mean_ngrams + 1.2 * last_ngrams
            + 1.1 * batch.contextual_vectors @ self.context_weights
        )  # fmt: skip


def compute_cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | None, noise_rate: float) -> Tensor:
    """Return the binary cross-entropy of `logits` against `targets`, summed with optional per-row `weights`.

    `noise_rate` is the probability that a target is flipped (symmetric label noise), which bounds each row's loss.
    """
    if noise_rate:
        logits = (noise_rate + (1 - 2 * noise_rate) * logits.sigmoid()).logit()
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def fit_map_estimate(
    model: Callable[[Batch], Tensor], parameters: list[nn.Parameter], batch: Batch, targets: Tensor
) -> None:
    """Set `parameters` of `model` to their MAP estimate, given the noisy binary `targets` of `batch`."""
    minimize_map_loss(lambda: compute_cross_entropy(model(batch), targets, None, LABEL_NOISE_RATE), parameters)


def minimize_map_loss(negative_log_likelihood: Callable[[], Tensor], parameters: list[nn.Parameter]) -> None:
    """Set `parameters` to their MAP estimate under `negative_log_likelihood` and a standard normal prior, by L-BFGS."""
    optimizer = LBFGS(parameters, max_iter=40, history_size=8, tolerance_change=1e-3, line_search_fn="strong_wolfe")

    def compute_loss() -> Tensor:
        optimizer.zero_grad()
        loss = negative_log_likelihood() + sum(parameter.square().sum() for parameter in parameters) / 2
        torch.autograd.backward(loss, inputs=parameters)
        return loss.detach()

    optimizer.step(compute_loss)  # type: ignore[no-untyped-call]


def train_logistic(features: FeatureSet, labels: Labels, seed: int, device: str) -> Prediction:
    """Return the prediction for `features` of a `LinearModel` fitted to `labels`, with `seed` on `device`."""
    with deterministic_torch(seed):
        inputs = DeviceFeatures(features, device)
        model = LinearModel(inputs).to(device)
        batch, targets = inputs.get_batch(labels.candidates), inputs.to_tensor(labels.accepted)
        fit_map_estimate(model, list(model.parameters()), batch, targets)
        return Prediction(inputs.predict_probabilities(model, np.arange(len(features))))
