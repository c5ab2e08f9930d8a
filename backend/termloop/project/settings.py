"""A project's settings, and its adjustable shares of audits and second opinions."""

from dataclasses import dataclass

from termloop.errors import TermloopError, require_choice
from termloop.features.feature_set import OptionalFeature
from termloop.learning.models.registry import LEARNERS
from termloop.pipeline.settings import CandidateSettings


@dataclass(frozen=True, kw_only=True)
class Settings(CandidateSettings):
    """The options that determine a project's candidates and rounds. Stored with the project and with each round."""

    learner: str = "cotrain"
    """A key of `LEARNERS`."""

    def __post_init__(self) -> None:
        require_choice("learner", self.learner, LEARNERS)
        if "affixes" in self.optional_features and not self.tagger:
            raise TermloopError(f"The learner {self.learner} learns patterns of tags. Add --tagger.")
        super().__post_init__()

    def resolve_identifier(self) -> str:
        """Return the identifier's name. For a learner that learns its own tag patterns, "auto" means all n-grams."""
        needs_all_ngrams = self.identifier == "auto" and "affixes" in self.optional_features
        return "ngram" if needs_all_ngrams else super().resolve_identifier()

    @property
    def uses_encoder(self) -> bool:
        """Whether the encoder is on, and the learner reads its vectors."""
        return bool(self.encoder) and LEARNERS[self.learner].uses_encoder

    @property
    def optional_features(self) -> tuple[OptionalFeature, ...]:
        """The optional features that the learner reads. One that reads "affixes" learns its own tag patterns."""
        return LEARNERS[self.learner].optional_features


@dataclass(frozen=True, kw_only=True)
class Shares:
    """The fractions of the annotation work that go to quality control. Unlike `Settings`, they can change."""

    audit: float = 0.1
    """The fraction of queried candidates that are sampled at random, to estimate precision and the remaining terms."""
    second_opinions: float = 0.1
    """The fraction of answered candidates that go to a second annotator, if there is one."""

    def __post_init__(self) -> None:
        if not 0 <= self.audit <= 0.5:
            raise TermloopError(f"The audit's share must be from 0 to 0.5, got {self.audit}.")
        if not 0 <= self.second_opinions <= 1:
            raise TermloopError(f"The share of second opinions must be from 0 to 1, got {self.second_opinions}.")
