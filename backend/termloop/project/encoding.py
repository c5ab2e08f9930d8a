"""A project's encoder: running it once for each set of documents, in the background or on demand, and its cache."""

import json
import logging
import subprocess
import sys
import threading
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from termloop.errors import TermloopError
from termloop.features.feature_set import EncodedCandidates, FeatureSet
from termloop.features.priors.saved_networks import SavedNetworks
from termloop.features.sentence_features import SentenceFeatures
from termloop.io.atomic_write import atomic_write
from termloop.learning.devices import find_device
from termloop.project.documents import DocumentSet
from termloop.project.settings import Settings
from termloop.project.snapshot import Snapshot
from termloop.project.storage.cache import Cache
lazy from termloop.learning.models.encoding import encode_candidates
lazy from termloop.project.round_inputs import attach_encoding, read_sentences, select_initial_weights

log = logging.getLogger(__name__)

_REPORT_INTERVAL_SECONDS = 1
_STATUS_TIMEOUT_SECONDS = 120
"""A background process that has not reported for this long is assumed to have exited, and a failed one is retried."""
_LOG_STEP = 0.25
_PROCESS_MODULE = "termloop.project.encoder_process"
_REMEDY = "`termloop encoder off` works without the encoder, at some cost in quality."


@dataclass(frozen=True)
class EncoderStatus:
    """How far the encoder is with the current documents. The field names are `--json` keys."""

    state: str
    """One of "off", "waiting", "running", "failed" or "ready"."""
    fraction: float = 0
    error: str = ""


class _DocumentsChangedError(Exception):
    """Ends a background run whose result nobody would read."""


class Encoding:
    """Supplies a round's features, with the encoder's vectors once they are cached."""

    def __init__(self, directory: Path, documents: DocumentSet) -> None:
        """Encode `documents`, with their settings and device, for the project in `directory`."""
        self._directory, self._documents = directory, documents
        self._lock, self._status_path = FileLock(directory / ".encoder.lock"), directory / ".encoder.json"
        self._loaded: dict[tuple[Snapshot, str], FeatureSet] = {}  # at most one entry
        self._logged_step: tuple[str, int] | None = None

    @property
    def saved_networks(self) -> SavedNetworks | None:
        """The networks of the saved model that the project was created with."""
        model = self._documents.initial_model
        return model.networks if model else None

    def is_ready(self, snapshot: Snapshot, settings: Settings) -> bool:
        """Return whether `settings` use an encoder, and its vectors for `snapshot` are cached."""
        return settings.uses_encoder and _open_cache(snapshot, settings).contains(EncodedCandidates)

    def get_status(self) -> EncoderStatus:
        """Return the status for the current documents, whichever process is encoding them."""
        snapshot, settings = self._documents.get_snapshot(), self._documents.settings
        if not settings.uses_encoder:
            return EncoderStatus("off")
        if self.is_ready(snapshot, settings):
            return EncoderStatus("ready", 1)
        try:
            stamp, reported_at, fields = json.loads(self._status_path.read_bytes())
        except OSError, ValueError:
            return EncoderStatus("waiting")
        status = EncoderStatus(**fields)
        is_current = stamp == _open_cache(snapshot, settings).stamp
        if is_current and abs(time.time() - reported_at) < _STATUS_TIMEOUT_SECONDS:
            return status
        return EncoderStatus("waiting", error=status.error if is_current else "")

    def start_background(self) -> None:
        """Start a low-priority process that encodes the documents, if one is needed. It outlives this process."""
        if self.get_status().state != "waiting":
            return
        self._write_status(self._open_current_cache(), EncoderStatus("running"))
        command = [sys.executable, "-P", "-m", _PROCESS_MODULE, str(self._directory), self._documents.device]
        streams = subprocess.DEVNULL
        # A separate process group gets no SIGINT. In a session of its own, Linux would ignore its low priority.
        process = subprocess.Popen(command, stdin=streams, stdout=streams, stderr=streams, process_group=0)
        threading.Thread(target=process.wait, name="encoder", daemon=True).start()

    def reset_status(self) -> None:
        """Forget the last report of progress or failure, so that `start_background` tries at once."""
        self._status_path.unlink(missing_ok=True)

    def log_progress(self) -> None:
        """Log the status, unless it has changed too little since it was last logged."""
        status = self.get_status()
        step = status.state, int(status.fraction / _LOG_STEP)
        if step != self._logged_step and (self._logged_step or status.state in ("running", "failed")):
            log.log(logging.WARNING if status.error else logging.INFO, "Encoder: %s", format_encoder_status(status))
            self._logged_step = step

    def ensure_encoded(self, snapshot: Snapshot, settings: Settings, *, is_background: bool = False) -> None:
        """Encode `snapshot` under `settings` unless that is cached, or wait for the process that is doing so.

        With `is_background`, it stops without a result once the documents or the settings have changed.
        """
        while not self.is_ready(snapshot, settings):
            try:
                with self._lock.acquire(timeout=_REPORT_INTERVAL_SECONDS):
                    if not self.is_ready(snapshot, settings):
                        self._encode_snapshot(snapshot, settings, is_background)
                    return
            except Timeout:
                self.log_progress()

    def get_features(self, snapshot: Snapshot, settings: Settings, *, is_encoded: bool, is_full: bool) -> FeatureSet:
        """Return the features of `snapshot` under `settings`, with the encoder's vectors if `is_encoded`.

        With `is_full` they have the networks' inputs too. What is not cached is computed.
        """
        if not is_encoded:
            features = attach_encoding(snapshot.features, None)
            # Looking up word vectors is about as quick as loading them, so those are not cached.
            sentences = read_sentences(snapshot.load_analysis(), settings, "cpu") if is_full else None
            return replace(features, sentences=sentences and snapshot.select_rows(sentences))
        cache_key = snapshot, settings.encoder_name
        encoded_features = self._loaded.get(cache_key)
        if encoded_features is None:
            encoded = self._load_encoded(snapshot, settings, EncodedCandidates)
            encoded_features = attach_encoding(snapshot.features, snapshot.select_rows(encoded))
            self._loaded = {cache_key: encoded_features}
        if not is_full:
            return encoded_features
        sentences = snapshot.select_rows(self._load_encoded(snapshot, settings, SentenceFeatures))
        weights = select_initial_weights(settings, self.saved_networks)
        return replace(encoded_features, sentences=sentences, network_weights=weights)

    def _load_encoded[T: (EncodedCandidates, SentenceFeatures)](
        self, snapshot: Snapshot, settings: Settings, kind: type[T]
    ) -> T:
        cache = _open_cache(snapshot, settings)
        self.ensure_encoded(snapshot, settings)
        part = cache.load(kind)
        if part is None:  # damaged
            cache.get_path(EncodedCandidates).unlink(missing_ok=True)
            self.ensure_encoded(snapshot, settings)
            part = cache.load(kind)
        if part is None:
            raise TermloopError("The documents or the encoder changed while the sentences were being read. Try again.")
        return part

    def _encode_snapshot(self, snapshot: Snapshot, settings: Settings, is_background: bool) -> None:
        cache, report_time = _open_cache(snapshot, settings), 0.0

        def is_outdated() -> bool:
            return self._open_current_cache().stamp != cache.stamp

        def report_progress(fraction: float) -> None:
            nonlocal report_time
            if time.monotonic() - report_time > _REPORT_INTERVAL_SECONDS:
                if is_background and (is_outdated() or not self._documents.settings.uses_encoder):
                    raise _DocumentsChangedError
                report_time = time.monotonic()
                self._write_status(cache, EncoderStatus("running", round(fraction, 2)))
                self.log_progress()

        try:
            report_progress(0)
            analysis, device = snapshot.load_analysis(), find_device(self._documents.device).type
            sentences = read_sentences(analysis, settings, device, report_progress)
            weights = select_initial_weights(settings, self.saved_networks)
            encoded = encode_candidates(analysis.features, sentences, weights, device)
        except _DocumentsChangedError:
            return
        except Exception as error:
            self._write_status(cache, EncoderStatus("failed", error=f"{str(error) or repr(error)} {_REMEDY}"))
            if isinstance(error, TermloopError):
                raise TermloopError(f"{error} {_REMEDY}") from error
            raise
        cache.save(sentences)
        cache.save(encoded)  # last, because it marks the encoding as ready
        self.reset_status()
        # The vectors reveal the text, so those of documents that were taken back meanwhile must not stay.
        if is_outdated():
            for kind in (EncodedCandidates, SentenceFeatures):
                cache.get_path(kind).unlink(missing_ok=True)

    def _open_current_cache(self) -> Cache:
        return _open_cache(self._documents.get_snapshot(), self._documents.settings)

    def _write_status(self, cache: Cache, status: EncoderStatus) -> None:
        with atomic_write(self._status_path) as temporary_path:
            temporary_path.write_text(json.dumps([cache.stamp, time.time(), asdict(status)]))


def format_encoder_status(status: EncoderStatus) -> str:
    """Return `status` as a phrase for a person."""
    if status.error:
        return f"failed. {status.error}"
    phrases = {
        "waiting": "will read the documents at the next `next`, `round` or `start`",
        "running": f"reading the documents, {status.fraction:.0%} done",
        "ready": "has read the documents",
    }
    return phrases.get(status.state, status.state)


def _open_cache(snapshot: Snapshot, settings: Settings) -> Cache:
    return snapshot.open_derived_cache(settings.encoder_name)
