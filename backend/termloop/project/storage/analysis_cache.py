"""The cached analysis of one set of documents."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from termloop.candidates.concordance import Concordance
from termloop.candidates.index import CandidateIndex
from termloop.features.feature_set import EncodedCandidates, FeatureSet
from termloop.project.storage.cache import CACHE_DIRECTORY, Cache
lazy from termloop.features.lexicon import Lexicon
lazy from termloop.pipeline.build import Analysis

log = logging.getLogger(__name__)


class AnalysisCache:
    """Loads the parts of an `Analysis` one at a time, and rebuilds them all if one is missing."""

    def __init__(self, project_directory: Path, stamp: str, rebuild: Callable[[], Analysis]) -> None:
        """Open the cache of `project_directory`. `stamp` identifies the documents, and `rebuild` analyzes them."""
        self.stamp, self._rebuild, self._cache = stamp, rebuild, Cache(project_directory / CACHE_DIRECTORY, stamp)
        self._saved_parts: dict[type, Any] = {}

    def save(self, analysis: Analysis) -> None:
        """Write `analysis`. Each part but the seldom used lexicon also stays in memory until it is first loaded."""
        for part in vars(analysis).values():
            self._cache.save(part)
        self._saved_parts = {type(part): part for part in (analysis.index, analysis.concordance, analysis.features)}

    def load[T: (CandidateIndex, Concordance, FeatureSet, Lexicon)](self, kind: type[T]) -> T:
        """Return the part that has the type `kind`."""
        part: T | None = self._saved_parts.pop(kind, None) or self._cache.load(kind)
        if part is not None:
            return part
        log.warning("The cache is missing, damaged or out of date: rebuilding it. No verdict is affected.")
        analysis = self._rebuild()
        # A newer dictionary or tokenizer may have found other candidates than the edits or the encoder were applied to.
        self._remove_edited()
        self._cache.get_path(EncodedCandidates).unlink(missing_ok=True)
        self.save(analysis)
        self._saved_parts.pop(kind, None)
        return next(part for part in vars(analysis).values() if isinstance(part, kind))

    def open_edited(self, digest: str) -> Cache:
        """Return the cache for the index after edits. It holds one index, for the snapshot with this `digest`."""
        return Cache(self._cache.directory, digest, "edited")

    def open_derived(self, name: str) -> Cache:
        """Return a cache for what the method `name` computes from the analysis. Its files are deleted with those."""
        return Cache(self._cache.directory, f"{self.stamp}:{name}")

    def remove_stale_files(self) -> None:
        """Delete the files of other stamps, and the index after edits."""
        self._cache.remove_other_stamps()
        self._remove_edited()

    def _remove_edited(self) -> None:
        self.open_edited("").get_path(CandidateIndex).unlink(missing_ok=True)
