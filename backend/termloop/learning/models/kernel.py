"""The candidate model's kernel: RBF terms over blocks of inputs, plus a linear term."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from termloop.features.feature_set import FeatureSet
from termloop.type_aliases import Floats, Ints

BLOCK_SIZES = {"mean": 96, "first": 48, "last": 48, "previous": 16, "next": 16, "networks": 16}
"""The blocks of `FeatureSet.contextual_vectors`, in order. Each has unit length, or is zero."""
_STATISTIC_COMPONENTS = 48
_PLAUSIBLE_COUNT, _PLAUSIBLE_FRACTION = 3000, 0.12
_PRIOR_CENTER = -1


@dataclass(frozen=True)
class RbfTerm:
    """`std ** 2 * exp(-sum(gamma * distance ** 2 / 2))` over blocks, with the `gammas` by block name."""

    std: float
    gammas: dict[str, float]


@dataclass(frozen=True)
class KernelConfig:
    """The hyperparameters, as prior standard deviations of log-odds.

    They were fitted by gradient descent on the log loss of unjudged candidates, on htfl en, corp fr and corp nl.
    """

    rbf_terms: tuple[RbfTerm, ...]
    intercept_std: float = 1.1
    slope_std: float = 0.14
    """Of the weight of the prior log-odds."""
    single_word_std: float = 1.15
    """Of a linear term in the mean vector for single words, which are terms for other reasons than phrases."""
    networks_std: float = 1.3
    """Of a linear term in the pretrained networks' hidden layer."""


CONTEXTUAL_KERNEL = KernelConfig(
    (
        RbfTerm(3.2, {"statistics": 0.65, "mean": 0.7}),
        RbfTerm(3.6, {"first": 1.75, "last": 1.65}),
        RbfTerm(1.2, {"previous": 0.55, "next": 0.9}),
    )
)
STATIC_KERNEL = KernelConfig(
    (RbfTerm(4.7, {"statistics": 0.53, "mean": 0.8}), RbfTerm(3.4, {"first": 3.25, "last": 3.15}))
)
"""Without the encoder, the blocks come from the word vectors."""
SKIP_GRAM_KERNEL = KernelConfig(
    (RbfTerm(3.5, {"statistics": 1}), RbfTerm(2, {"statistics": 0.5, "mean": 1}), RbfTerm(2, {"first": 4, "last": 4})),
    single_word_std=0.3,
)
"""Without a word table, those vectors say less than the statistics. This is the best of six settings on those sets."""


@dataclass(frozen=True)
class KernelInputs:
    """The scaled inputs of some candidates. Every tensor has one row for each."""

    rbf: list[Tensor]
    """For each term. The last two columns make the exponent a dot product: see `CandidateKernel.get_inputs`."""
    linear: Tensor


class Projection:
    """Maps vectors to their leading principal components, normalized to unit length."""

    def __init__(self, sample: Tensor, component_count: int) -> None:
        """Fit `component_count` components to the rows of `sample`, or as many as it has columns."""
        mean = sample.mean(dim=0)
        # On the host, since not every device has this decomposition.
        eigenvectors = torch.linalg.eigh(((sample - mean).T @ (sample - mean)).cpu().double()).eigenvectors
        self._axes = eigenvectors[:, -component_count:].float().to(sample.device)
        self._bias = -mean @ self._axes

    def __call__(self, vectors: Tensor) -> Tensor:
        """Return the components of `vectors`, shape (row_count, dimensions)."""
        return normalize(torch.addmm(self._bias, vectors, self._axes), eps=1e-4)


def split_blocks(vectors: Tensor) -> tuple[Tensor, ...]:
    """Return the columns of `vectors` for each of `BLOCK_SIZES`."""
    return torch.split(vectors, list(BLOCK_SIZES.values()), dim=1)


def select_plausible(prior: Floats) -> Ints:
    """Return a sample of the candidates with the highest `prior`. Components that are fitted to these work best."""
    count = max(_PLAUSIBLE_COUNT, int(_PLAUSIBLE_FRACTION * len(prior)))
    top = np.sort(np.argpartition(-prior, count)[:count]) if count < len(prior) else np.arange(len(prior))
    return top[np.linspace(0, len(top) - 1, min(len(top), _PLAUSIBLE_COUNT)).astype(np.int64)]


class StaticBlocks:
    """The mean, first and last word vector of candidates, on a device."""

    def __init__(self, features: FeatureSet, device: str) -> None:
        """Transfer the words of `features` to the torch device `device`."""
        self._word_ids = torch.as_tensor(features.word_ids).to(device)
        self._word_vectors = torch.as_tensor(features.word_vectors, dtype=torch.float32).to(device)

    def get_blocks(self, rows: Tensor) -> dict[str, Tensor]:
        """Return the vectors of the candidates `rows`, by block name."""
        ids = self._word_ids[rows].long()
        last_ids = ids.gather(1, (ids > 0).sum(dim=1, keepdim=True) - 1)[:, 0]
        mean = embedding_bag(ids, self._word_vectors, mode="mean", padding_idx=0)
        return {"mean": mean, "first": self._word_vectors[ids[:, 0]], "last": self._word_vectors[last_ids]}


class CandidateKernel:
    """The prior covariance of candidates' log-odds."""

    def __init__(self, features: FeatureSet, device: str) -> None:
        """Transfer `features` to the torch device `device`, and fit the projections of its blocks."""
        self.device = device
        self.prior = torch.as_tensor(features.prior, dtype=torch.float32).to(device)
        self._statistics = torch.as_tensor(features.statistics).to(device)
        self._is_single_word = torch.as_tensor((features.word_ids[:, :2] > 0).sum(axis=1) == 1).to(device)
        self._vectors: Tensor | StaticBlocks
        if features.contextual_vectors is None:
            self._config = STATIC_KERNEL if len(features.table_projection) > 1 else SKIP_GRAM_KERNEL
            self._vectors = StaticBlocks(features, device)
        else:
            self._config, self._vectors = CONTEXTUAL_KERNEL, torch.as_tensor(features.contextual_vectors).to(device)
        sample = self._get_raw_blocks(torch.as_tensor(select_plausible(features.prior)).to(device))
        sizes = BLOCK_SIZES | {"statistics": _STATISTIC_COMPONENTS}
        self._projections = {name: Projection(block, sizes[name]) for name, block in sample.items()}

    def get_inputs(self, candidates: Ints) -> KernelInputs:
        """Return the inputs of `candidates`."""
        rows, config = torch.as_tensor(candidates, dtype=torch.int64).to(self.device), self._config
        blocks = {name: self._projections[name](block) for name, block in self._get_raw_blocks(rows).items()}
        if isinstance(self._vectors, Tensor):
            blocks |= zip(BLOCK_SIZES, split_blocks(self._vectors[rows].float()), strict=True)
        ones, rbf = self.prior.new_ones(len(rows), 1), []
        for term in config.rbf_terms:
            scaled = torch.cat([gamma**0.5 * blocks[name] for name, gamma in term.gammas.items()], dim=1)
            # log k(a, b) = a . b + offset(a) + offset(b)
            offsets = np.log(term.std) - scaled.square().sum(dim=1, keepdim=True) / 2
            rbf.append(torch.cat([scaled, offsets, ones], dim=1))
        linear = [
            config.intercept_std * ones,
            config.slope_std * (self.prior[rows, None] - _PRIOR_CENTER),
            config.single_word_std * self._is_single_word[rows, None] * blocks["mean"],
            config.networks_std * blocks.get("networks", ones[:, :0]),
        ]
        return KernelInputs(rbf, torch.cat(linear, dim=1))

    def _get_raw_blocks(self, rows: Tensor) -> dict[str, Tensor]:
        """Return the blocks that need a projection."""
        word_blocks = self._vectors.get_blocks(rows) if isinstance(self._vectors, StaticBlocks) else {}
        return word_blocks | {"statistics": self._statistics[rows].float()}


def compute_covariance(left: KernelInputs, right: KernelInputs) -> Tensor:
    """Return the kernel matrix, with a row for each candidate of `left` and a column for each of `right`."""
    covariance = left.linear @ right.linear.T
    for left_term, right_term in zip(left.rbf, right.rbf, strict=True):
        covariance += _compute_rbf(left_term, right_term)
    return covariance


def apply_kernel(left: KernelInputs, right: KernelInputs, weights: Tensor, chunk_rows: int) -> Tensor:
    """Return `compute_covariance(left, right) @ weights`, holding only `chunk_rows` rows of the matrix at a time."""
    products = left.linear @ (weights @ right.linear)
    for left_term, right_term in zip(left.rbf, right.rbf, strict=True):
        products += torch.cat(
            [_compute_rbf(chunk, right_term) @ weights for chunk in torch.split(left_term, chunk_rows)]
        )
    return products


def _compute_rbf(left: Tensor, right: Tensor) -> Tensor:
    return (left @ torch.cat([right[:, :-2], right[:, -2:].flip(1)], dim=1).T).exp_()
