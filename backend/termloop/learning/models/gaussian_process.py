"""The candidate model: a Gaussian-process classifier whose mean function is the prior log-odds.

The posterior is the Laplace approximation (Rasmussen & Williams 2006, chapter 3). Past a limit on the labels, a subset
of them are inducing points (the deterministic training conditional of Quiñonero-Candela & Rasmussen 2005), so that time
grows linearly with the labels.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from termloop.learning.models.kernel import CandidateKernel, KernelInputs, apply_kernel, compute_covariance
from termloop.learning.variance_reduction import PoolCovariance
from termloop.type_aliases import Floats, Ints

_LABEL_NOISE_RATE = 0.04
_TEMPERATURE = 1.15
"""The likelihood divides the log-odds by this, since the posterior mode is less confident than the mean."""
_JITTER = 0.01
_MAX_NEWTON_STEPS, _NEWTON_TOLERANCE, _MAX_NEWTON_STEP_SIZE, _CG_STEPS = 12, 0.02, 4, 16
# In candidates. A chunk of the kernel matrix fits a CPU's cache, or saturates a GPU.
_CPU_CHUNK_SIZES, _GPU_CHUNK_SIZES = (8192, 256), (2**18, 2**16)
_SURROGATE_SAMPLE_SIZE = 2000
_POOL_SIZE, _REFERENCE_SIZE = 400, 1000


class GaussianProcess:
    """The posterior over all candidates' log-odds."""

    def __init__(
        self, kernel: CandidateKernel, candidates: Ints, targets: Floats, weights: Floats, max_inducing: int
    ) -> None:
        """Condition `kernel` on `candidates`, which have these target probabilities `targets` and loss `weights`.

        At most `max_inducing` of them are inducing points.
        """
        self._kernel = kernel
        self._inducing = kernel.get_inputs(select_evenly(candidates, max_inducing))
        inducing_covariance = compute_covariance(self._inducing, self._inducing)
        self._identity = torch.eye(len(inducing_covariance), device=kernel.device)
        self._factor = cholesky(inducing_covariance + _JITTER * self._identity)
        # The log-odds of the labeled candidates are `prior + design @ coefficients`, with standard normal coefficients.
        is_exact = len(candidates) <= max_inducing
        self._design = self._factor if is_exact else self._whiten(kernel.get_inputs(candidates)).T
        self._targets, self._weights = (
            torch.as_tensor(a, dtype=torch.float32).to(kernel.device) for a in (targets, weights)
        )
        coefficients, self._logits = self._find_mode(kernel.prior[torch.as_tensor(candidates).to(kernel.device)])
        self._kernel_weights = solve_triangular(self._factor.T, coefficients[:, None], upper=True)[:, 0]

    def predict_logits(self, max_exact: int | None = None) -> Floats:
        """Return the posterior mode of the log-odds, shape (candidate_count,).

        With more than `max_exact` candidates, a linear surrogate scores them all, and only so many, the nearest to the
        decision boundary, are then scored exactly.
        """
        prior, candidates = self._kernel.prior.cpu().numpy(), np.arange(len(self._kernel.prior))
        if max_exact is None or len(prior) <= max_exact:
            return np.asarray(prior + self._predict_offsets(candidates))
        sample = self._kernel.get_inputs(select_evenly(candidates, _SURROGATE_SAMPLE_SIZE))
        design = _concatenate(sample)
        gram = design.T @ design + torch.eye(design.shape[1], device=design.device)
        slopes = torch.linalg.solve(gram, self._apply_weights(sample) @ design)
        chunks = map(self._kernel.get_inputs, self._split_chunks(candidates))
        logits = prior + torch.cat([_concatenate(chunk) @ slopes for chunk in chunks]).cpu().numpy()
        # Positives are few, and their order matters to `harvest`.
        nearest = np.argpartition(np.where(logits < 0, -logits, logits / 2), max_exact)[:max_exact]
        logits[nearest] = prior[nearest] + self._predict_offsets(nearest)
        return np.asarray(logits)

    def predict_held_out_logits(self) -> Floats:
        """Return the log-odds of each labeled candidate given all other labels, by one Newton step from the mode."""
        variances = solve_triangular(self._precision_factor, self._design.T, upper=False).square().sum(dim=0)
        gradient, curvature = self._differentiate_likelihood(self._logits)
        logits: Tensor = self._logits - variances * gradient / (1 - curvature * variances).clamp(min=0.01)
        return logits.cpu().numpy()

    def compute_pool_covariance(self, probabilities: Floats, priorities: Floats, seed: int) -> PoolCovariance:
        """Return the posterior covariance of the candidates with the highest finite `priorities`.

        The variance to reduce is that of all candidates with a finite priority, weighted by the square of
        `p * (1 - p)` under `probabilities`. It is estimated from an importance sample that `seed` determines.
        """
        eligible = np.flatnonzero(np.isfinite(priorities))
        pool = eligible[np.argsort(-priorities[eligible], kind="stable")[:_POOL_SIZE]]
        importance = (probabilities * (1 - probabilities))[eligible].astype(np.float64) ** 2 + 1e-12
        rates = (_REFERENCE_SIZE * importance / importance.sum()).clip(max=1)
        is_sampled = np.random.default_rng(seed).random(len(eligible)) < rates
        columns = self._kernel.get_inputs(np.r_[pool, eligible[is_sampled]])
        whitened = self._whiten(columns)
        conditioned = solve_triangular(self._precision_factor, whitened, upper=False)
        covariance = compute_covariance(self._kernel.get_inputs(pool), columns)
        covariance += conditioned[:, : len(pool)].T @ conditioned - whitened[:, : len(pool)].T @ whitened
        within, across = np.split(covariance.cpu().numpy(), [len(pool)], axis=1)
        weights = (importance / rates)[is_sampled].astype(np.float32)
        return PoolCovariance(pool, np.stack([within, (across * weights) @ across.T]))

    def _find_mode(self, prior: Tensor) -> tuple[Tensor, Tensor]:
        """Return the MAP coefficients and the labels' log-odds, by Fisher scoring with conjugate gradients."""
        design, logits = self._design, prior
        coefficients = design.new_zeros(design.shape[1])
        for _ in range(_MAX_NEWTON_STEPS):
            gradient, curvature = self._differentiate_likelihood(logits)
            step, residual = torch.zeros_like(coefficients), gradient @ design - coefficients
            direction, residual_norm = residual, residual @ residual
            for _ in range(_CG_STEPS):
                product = direction + (curvature * (design @ direction)) @ design
                rate = residual_norm / (direction @ product + 1e-20)
                step, residual, previous_norm = step + rate * direction, residual - rate * product, residual_norm
                residual_norm = residual @ residual
                direction = residual + residual_norm / (previous_norm + 1e-20) * direction
            # The likelihood is not concave, so a full step from far away can overshoot.
            change = design @ step
            step_size = float(change.abs().max())
            damping = _MAX_NEWTON_STEP_SIZE / max(step_size, _MAX_NEWTON_STEP_SIZE)
            coefficients, logits = coefficients + damping * step, logits + damping * change
            if step_size < _NEWTON_TOLERANCE:
                break
        return coefficients, logits

    def _differentiate_likelihood(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Return the gradient of each label's log likelihood at `logits`, and its Fisher information."""
        clean = (logits / _TEMPERATURE).sigmoid()
        noisy = add_label_noise(clean)
        slope = (1 - 2 * _LABEL_NOISE_RATE) * clean * (1 - clean) / _TEMPERATURE
        scale = self._weights * slope / (noisy * (1 - noisy))
        return scale * (self._targets - noisy), scale * slope

    @cached_property
    def _precision_factor(self) -> Tensor:
        """The Cholesky factor of the posterior precision of the coefficients."""
        scaled = self._design * self._differentiate_likelihood(self._logits)[1].sqrt()[:, None]
        factor: Tensor = cholesky(self._identity + scaled.T @ scaled)
        return factor

    def _whiten(self, inputs: KernelInputs) -> Tensor:
        """Return the rows of the design matrix for `inputs`, transposed."""
        whitened: Tensor = solve_triangular(self._factor, compute_covariance(self._inducing, inputs), upper=False)
        return whitened

    def _predict_offsets(self, candidates: Ints) -> Floats:
        chunks = map(self._kernel.get_inputs, self._split_chunks(candidates))
        return torch.cat(list(map(self._apply_weights, chunks))).cpu().numpy()

    def _apply_weights(self, inputs: KernelInputs) -> Tensor:
        return apply_kernel(inputs, self._inducing, self._kernel_weights, self._chunk_sizes[1])

    def _split_chunks(self, candidates: Ints) -> list[Ints]:
        return np.array_split(candidates, len(candidates) // self._chunk_sizes[0] + 1)

    @property
    def _chunk_sizes(self) -> tuple[int, int]:
        return _CPU_CHUNK_SIZES if self._kernel.device == "cpu" else _GPU_CHUNK_SIZES


def add_label_noise[T: (Tensor, Floats)](probabilities: T) -> T:
    """Return the probability of a yes, slips included, for candidates that are terms with `probabilities`."""
    return _LABEL_NOISE_RATE + (1 - 2 * _LABEL_NOISE_RATE) * probabilities


def select_evenly(candidates: Ints, count: int) -> Ints:
    """Return up to `count` evenly spaced `candidates`. That is a random sample, since they are ordered by hash."""
    return candidates[np.linspace(0, len(candidates) - 1, min(len(candidates), count)).round().astype(np.int64)]


def _concatenate(inputs: KernelInputs) -> Tensor:
    return torch.cat([*inputs.rbf, inputs.linear], dim=1)
