"""The learner protocol, with its labels and its prediction."""

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from termloop.features.feature_set import FeatureSet
from termloop.learning.variance_reduction import PoolCovariance
from termloop.type_aliases import Bools, Floats, Ints


@dataclass(frozen=True)
class Labels:
    """Decisions as training labels."""

    candidates: Ints
    """Shape (label_count,)."""
    accepted: Bools
    """Whether each of `candidates` is a term."""
    unqueried: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The subset of `candidates` that was imported from a glossary or a stop list, and not queried."""
    audited: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The subset of `candidates` that the audit sampled."""

    def __len__(self) -> int:
        return len(self.candidates)

    def find_class_surplus(self) -> tuple[Ints, bool]:
        """Return the `unqueried` candidates by which one class outnumbers the other, and True if they are positive."""
        mask = np.isin(self.candidates, self.unqueried)
        positives, negatives = self.candidates[mask & self.accepted], self.candidates[mask & ~self.accepted]
        if len(positives) > len(negatives):
            return positives[len(negatives) :], True
        return negatives[len(positives) :], False

    def exclude_candidates(self, candidates: Ints) -> "Labels":
        """Return the labels without those of `candidates`, and with `unqueried` empty."""
        mask = ~np.isin(self.candidates, candidates)
        return Labels(self.candidates[mask], self.accepted[mask], audited=self.audited)

    def mark_audited(self, sampled: Ints) -> "Labels":
        """Return the labels with `audited` set to those of the candidates `sampled` that have one."""
        return replace(self, audited=np.intersect1d(self.candidates, sampled))

    def get_unlabeled(self, candidate_count: int) -> Ints:
        """Return the indices below `candidate_count` that have no label."""
        return np.delete(np.arange(candidate_count), self.candidates)


@dataclass(frozen=True)
class Prediction:
    """A learner's output."""

    probabilities: Floats
    """Of being a term, shape (candidate_count,)."""
    pseudo_terms: int = 0
    """The number of positive pseudo-labels that the two views gave each other."""
    pseudo_non_terms: int = 0
    """The number of negative ones."""
    threshold: float | None = None
    """Set only by a method that prescribes its own threshold."""

    # The remaining fields are set only by co-training, and the last two only in a full round.
    covariance: PoolCovariance | None = None
    slip_probabilities: Floats | None = None
    """That each label is wrong, shape (label_count,)."""
    network_offsets: Floats | None = None
    """The ensemble's log-odds less the candidate model's, or 0 where labeled, shape (candidate_count,)."""
    network_weights: Floats | None = None


class Learner(Protocol):
    """A training function."""

    def __call__(self, features: FeatureSet, labels: Labels, seed: int, device: str) -> Prediction:
        """Train from scratch on `labels` with `seed` on the torch `device`, and score every row of `features`."""
