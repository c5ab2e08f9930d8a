"""The audit: a stratified random sample of candidates, and the estimates of precision and remaining terms from it.

The two strata are the candidates at or above the threshold and those below it. In each, the model is assumed to be
miscalibrated by one unknown shift in log-odds. The audit's verdicts give a posterior over that shift, and Monte Carlo
draws from the posterior give the intervals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloop.features.logits import logit, sigmoid
from termloop.type_aliases import Floats, Ints

MIN_AUDIT_COUNT = 20
# Below the threshold, a candidate is sampled in proportion to (probability + floor) ** exponent. The floor bounds the
# importance weights.
_SAMPLING_EXPONENT, _SAMPLING_FLOOR = 0.7, 0.003
_SHIFT_GRID = np.linspace(-5, 5, 201)
_DRAW_COUNT = 4000
# In log-odds: of the shift before any audit, and of its change between an audit sample and now. Tuned on ACTER.
_SHIFT_PRIOR_STD, _SHIFT_DRIFT_STD = 0.7, 0.3


@dataclass(frozen=True)
class AuditSample:
    """The state of a candidate when it was sampled. The field names are stored keys."""

    probability: float
    predicted: bool
    """The stratum: whether `probability` was at least the threshold."""
    weight: float
    """The importance weight: the inverse of the candidate's sampling probability within its stratum."""
    after: int
    """The number of candidates queried by then."""


@dataclass(frozen=True)
class Interval:
    """A posterior median, and the central 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """The estimated quality of the predicted list. The field names are `--json` keys."""

    precision: Interval
    """Of the whole list: the accepted terms together with the model's predictions."""
    guess_precision: Interval | None
    """Of the model's predictions alone, if there are any."""
    unfound: Interval
    """The number of terms among the unlabeled candidates."""
    found: int
    """The number of accepted candidates. Glossary terms that are absent from the documents do not count."""
    audited: int
    """The number of audit samples that have a decision."""


def count_due_audits(share: float, strategy: str, queried_count: int, audit_count: int) -> int:
    """Return how many samples to add to `audit_count` so that they are the fraction `share` of `queried_count`.

    Returns 0 for the `strategy` "harvest", whose user has chosen finding terms over measuring the model.
    """
    return 0 if strategy == "harvest" else max(int(share * queried_count + 1e-9) - audit_count, 0)


def sample_audit(
    probabilities: Floats,
    threshold: float,
    excluded_indices: Ints,
    count: int,
    seed: int,
    queried_count: int,
    audit_count: int,
) -> dict[int, AuditSample]:
    """Return up to `count` samples by candidate, in random order, half from each side of `threshold`.

    `probabilities` has shape (candidate_count,), and `excluded_indices` are never sampled. `queried_count`: candidates
    queried so far. `audit_count`: how many of those were audit samples. It seeds the generator together with `seed`.
    """
    if count <= 0:
        return {}
    rng, is_predicted = np.random.default_rng([seed, audit_count]), probabilities >= threshold
    weights = np.where(is_predicted, 1, (probabilities.astype(np.float64) + _SAMPLING_FLOOR) ** _SAMPLING_EXPONENT)
    weights[excluded_indices] = 0
    above, below = (np.flatnonzero((is_predicted == side) & (weights > 0)) for side in (True, False))
    # The strata alternate across calls. If one is exhausted, the other supplies the rest.
    above_count = min(max((count + 1 - audit_count % 2) // 2, count - len(below)), len(above))
    samples = {}
    for side, stratum, size in ((True, above, above_count), (False, below, min(count - above_count, len(below)))):
        if size:
            distribution = weights[stratum] / weights[stratum].sum()
            for position in rng.choice(len(stratum), size, replace=False, p=distribution).tolist():
                candidate, weight = int(stratum[position]), float(1 / distribution[position])
                samples[candidate] = AuditSample(float(probabilities[candidate]), side, weight, queried_count)
    return {candidate: samples[candidate] for candidate in rng.permutation(list(samples)).tolist()}


def estimate_quality(
    probabilities: Floats, threshold: float, accepted_count: int, audit: Sequence[tuple[AuditSample, bool]]
) -> Estimate | None:
    """Return the estimate for the list of `accepted_count` accepted terms and the predictions at `threshold`.

    `probabilities` are those of the unlabeled candidates. `audit` pairs each sample with whether it was accepted.
    Returns None for fewer than `MIN_AUDIT_COUNT` pairs.
    """
    if len(audit) < MIN_AUDIT_COUNT:
        return None
    rng, is_predicted = np.random.default_rng(0), probabilities >= threshold
    audits = {side: [(sample, label) for sample, label in audit if sample.predicted == side] for side in (True, False)}
    true_positives = _draw_term_counts(probabilities[is_predicted], audits[True], rng)
    false_negatives = _draw_term_counts(probabilities[~is_predicted], audits[False], rng)
    predicted_count = int(is_predicted.sum())
    return Estimate(
        precision=_compute_interval((accepted_count + true_positives) / max(accepted_count + predicted_count, 1)),
        guess_precision=_compute_interval(true_positives / predicted_count) if predicted_count else None,
        unfound=_compute_interval(true_positives + false_negatives),
        found=accepted_count,
        audited=len(audit),
    )


def _draw_term_counts(probabilities: Floats, audit: list[tuple[AuditSample, bool]], rng: np.random.Generator) -> Floats:
    """Return posterior draws of the number of terms in the stratum with `probabilities`, shape (_DRAW_COUNT,)."""
    log_posterior = -0.5 * (_SHIFT_GRID / _SHIFT_PRIOR_STD) ** 2
    if audit:
        rows = [(sample.probability, sample.weight, sample.after, label) for sample, label in audit]
        sample_probabilities, weights, queried_counts, labels = np.array(rows).T
        # A later sample came from a model that is closer to the current one.
        weights *= queried_counts + 100
        shifted = sigmoid(logit(sample_probabilities) + _SHIFT_GRID[:, None])
        variances = (shifted * (1 - shifted))[len(_SHIFT_GRID) // 2]
        # Rescale to the effective sample size, which unequal weights reduce.
        weights *= weights @ variances / (weights**2 @ variances)
        log_posterior += np.log(np.where(labels, shifted, 1 - shifted).clip(min=1e-12)) @ weights
    posterior = np.exp(log_posterior - log_posterior.max())
    shifts = rng.choice(_SHIFT_GRID, _DRAW_COUNT, p=posterior / posterior.sum())
    shifts += rng.normal(0, _SHIFT_DRIFT_STD, _DRAW_COUNT)
    counts, edges = np.histogram(logit(probabilities), 300)
    expected = np.interp(shifts, _SHIFT_GRID, sigmoid((edges[1:] + edges[:-1]) / 2 + _SHIFT_GRID[:, None]) @ counts)
    return np.asarray(rng.binomial(len(probabilities), (expected / max(len(probabilities), 1)).clip(max=1)), float)


def _compute_interval(draws: Floats) -> Interval:
    return Interval(*np.quantile(draws, [0.5, 0.05, 0.95]).tolist())
