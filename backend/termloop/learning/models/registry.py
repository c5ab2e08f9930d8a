"""The learners by name. Each is imported on first use, since torch is slow to import."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import cast

from termloop.features.feature_set import OptionalFeature
from termloop.learning.labels import Learner


@dataclass(frozen=True)
class LearnerSpec:
    """What is known about a learner without importing it."""

    path: str
    """As "module:function", relative to this package."""
    optional_features: tuple[OptionalFeature, ...] = ()
    """The optional features that it needs."""
    uses_prior: bool = True
    """Whether it builds on `FeatureSet.prior`, so that positive-unlabeled learning can adapt that first."""
    uses_encoder: bool = True
    uses_sentences: bool = False
    """Whether a full round trains sentence networks, which a quick round does not."""


LEARNERS = {
    "cotrain": LearnerSpec("cotraining:cotrain", uses_sentences=True),
    "networks": LearnerSpec("cotraining:train_supervised", uses_sentences=True),
    "logistic": LearnerSpec("logistic:train_logistic"),
    "wang2016": LearnerSpec("wang2016:train_wang2016", ("skip-gram",), uses_prior=False, uses_encoder=False),
    "nazar2012": LearnerSpec("nazar2012:train_nazar2012", ("affixes",), uses_prior=False, uses_encoder=False),
}


def load_learner(name: str) -> Learner:
    """Import and return the learner `name`, a key of `LEARNERS`."""
    return cast(Learner, resolve_name(f"{__package__}.{LEARNERS[name].path}"))
