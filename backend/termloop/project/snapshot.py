"""A project's candidates at one moment. Adding documents or editing terms makes a new snapshot."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from termloop.candidates.concordance import Concordance
from termloop.candidates.edits import Edit, apply_edits
from termloop.candidates.index import Attestation, CandidateIndex
from termloop.features.feature_set import EncodedCandidates, FeatureSet
from termloop.features.sentence_features import SentenceFeatures
from termloop.project.storage.analysis_cache import AnalysisCache
from termloop.project.storage.cache import Cache
from termloop.project.verdicts.submissions import MAX_TERM_LENGTH
lazy from termloop.features.lexicon import Lexicon
lazy from termloop.pipeline.build import Analysis


class Snapshot:
    """Immutable, and loaded on demand. Candidate indices are valid only within one snapshot, so a job uses one."""

    def __init__(self, cache: AnalysisCache, edits: tuple[Edit, ...] = ()) -> None:
        """`cache` holds the analysis of the documents. `edits` are applied to it, oldest first."""
        self._cache, self.stamp, self.edits = cache, cache.stamp, edits
        self.digest = hashlib.sha256(repr((cache.stamp, edits)).encode()).hexdigest()
        """Identifies the documents, the settings and the edits."""
        self._edited_cache = cache.open_edited(self.digest)

    @cached_property
    def index(self) -> CandidateIndex:
        """The candidates, after the edits."""
        index = self._edited_cache.load(CandidateIndex) if self.edits else self._cache.load(CandidateIndex)
        if index is None:
            index = apply_edits(self._cache.load(CandidateIndex), self.concordance, self.edits)
            self._edited_cache.save(index)
        return index

    @cached_property
    def concordance(self) -> Concordance:
        """The tokenized documents, for terms that are not candidates."""
        return self._cache.load(Concordance)

    @cached_property
    def features(self) -> FeatureSet:
        """The features, with one row for each candidate of `index`."""
        return self.select_rows(self._cache.load(FeatureSet))

    def select_rows[T: (FeatureSet, EncodedCandidates, SentenceFeatures)](self, unedited: T) -> T:
        """Return `unedited`, which covers the candidates before the edits, with a row for each candidate of `index`."""
        rows = self.index.original_rows if self.edits else None
        return unedited if rows is None else unedited.select_rows(rows)

    def open_derived_cache(self, name: str) -> Cache:
        """Return a cache for what the method `name` computes from the analysis without the edits."""
        return self._cache.open_derived(name)

    def load_analysis(self) -> Analysis:
        """Return the analysis of the documents, without the edits."""
        unedited = Snapshot(self._cache) if self.edits else self
        return Analysis(unedited.index, self.concordance, unedited.features, self._cache.load(Lexicon))

    def attest_terms(self, terms: Sequence[str]) -> list[Attestation | None]:
        """Return the attestation of each of `terms`, candidate or not; None for one that no document contains."""
        candidates = self.index.find_candidates(terms)
        others = [term[:MAX_TERM_LENGTH] for term, candidate in zip(terms, candidates, strict=True) if candidate < 0]
        searched = iter(self.concordance.attest_terms(others, self.index) if others else ())
        indexed = iter(self.index.get_attestations(candidates[candidates >= 0]))
        return [next(searched if candidate < 0 else indexed) for candidate in candidates.tolist()]

    def remove_stale_caches(self) -> None:
        """Delete the cached text and candidates of other snapshots."""
        self._cache.remove_stale_files()
