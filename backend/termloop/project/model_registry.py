"""The published model: the one that ranks candidates until the next round replaces it."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from termloop.features.logits import sigmoid
from termloop.learning.labels import Labels
from termloop.nlp.spans import find_sorted
from termloop.project.settings import Settings
from termloop.project.snapshot import Snapshot
from termloop.project.storage.cache import CACHE_DIRECTORY, Cache
from termloop.project.training import TrainedModel, train_model
from termloop.type_aliases import Ints

_NO_LABELS = Labels(np.empty(0, np.int64), np.empty(0, bool))


class ModelRegistry:
    """Reads and replaces the model file, which other processes share."""

    def __init__(self, project_directory: Path, settings: Settings) -> None:
        """Use the cache of `project_directory`. `settings` determine the initial ranking."""
        self._cache, self._settings = Cache(project_directory / CACHE_DIRECTORY, "", "published"), settings
        self._loaded: dict[tuple[Snapshot, int], TrainedModel] = {}  # at most one entry

    def get_model(self, snapshot: Snapshot) -> TrainedModel:
        """Return the last round's model, or else the initial ranking, over the candidates of `snapshot`."""
        path = self._cache.get_path(TrainedModel)
        cache_key = snapshot, path.stat().st_mtime_ns if path.exists() else 0
        model = self._loaded.get(cache_key)
        if model is None:
            model = self._load_model(snapshot)
            self._loaded = {cache_key: model}
        return model

    def publish_model(self, snapshot: Snapshot, model: TrainedModel) -> None:
        """Replace the published model with `model`, which covers the candidates of `snapshot`."""
        self._cache.save(replace(model, keys=snapshot.index.keys))
        self._loaded = {}

    def build_initial_model(self, snapshot: Snapshot) -> TrainedModel:
        """Return the ranking of the candidates of `snapshot` before any verdict."""
        model = train_model(snapshot.features, _NO_LABELS, self._settings, "cpu")
        return replace(model, fingerprint=compute_fingerprint(snapshot, _NO_LABELS))

    def _load_model(self, snapshot: Snapshot) -> TrainedModel:
        model = self._cache.load(TrainedModel)
        if model is None or (not model.round and model.fingerprint != compute_fingerprint(snapshot, _NO_LABELS)):
            return self.build_initial_model(snapshot)
        if np.array_equal(model.keys, snapshot.index.keys):
            return model
        # Another snapshot's model serves until the next round, with the prior for new candidates.
        old_rows = find_sorted(model.keys, snapshot.index.keys)
        probabilities = np.where(old_rows >= 0, model.probabilities[old_rows], sigmoid(snapshot.features.prior))
        offsets = None if model.network_offsets is None else model.network_offsets[old_rows] * (old_rows >= 0)
        model = replace(model, pool=None, pool_matrices=None, slip_probabilities=None, network_offsets=offsets)
        return replace(model, probabilities=probabilities, fingerprint="")


def compute_fingerprint(
    snapshot: Snapshot, labels: Labels, unmarked: Ints | None = None, encoder_name: str = ""
) -> str:
    """Return a digest of all that a round reads: `snapshot`, `labels` and the `unmarked` candidates of passages.

    `encoder_name` is that of the encoder whose vectors it reads, if any. `labels.audited` is left out: a candidate
    is sampled before it is judged, so it changes only together with the labels.
    """
    parts = [labels.candidates.tobytes(), labels.accepted.tobytes(), labels.unqueried.tobytes()]
    if unmarked is not None and len(unmarked):
        parts += [b"unmarked", unmarked.tobytes()]
    parts.append(encoder_name.encode())
    return hashlib.sha256(snapshot.digest.encode() + b"".join(parts)).hexdigest()
