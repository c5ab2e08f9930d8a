"""Rounds: when to retrain, and the record of each."""

import json
import time
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from typing import NamedTuple

from filelock import FileLock

from termloop.learning.devices import find_device
from termloop.learning.labels import Labels
from termloop.learning.models.registry import LEARNERS, load_learner
from termloop.project.documents import DocumentSet
from termloop.project.encoding import Encoding
from termloop.project.model_registry import ModelRegistry, compute_fingerprint
from termloop.project.review.span_verdicts import find_unmarked_candidates
from termloop.project.review.task_log import TaskLog
from termloop.project.settings import Settings
from termloop.project.snapshot import Snapshot
from termloop.project.storage.store import Store
from termloop.project.training import TrainedModel, train_model, update_model
from termloop.project.verdicts.decisions import Decisions
from termloop.project.verdicts.log import VerdictLog
from termloop.project.verdicts.submissions import format_timestamp
from termloop.type_aliases import Ints
lazy from termloop.project.round_inputs import find_encoder

ROUND_LOCK_FILE = ".round.lock"


@dataclass(frozen=True)
class Round:
    """The record of one round."""

    number: int
    at: str
    """The timestamp of its start."""
    seconds: float
    accepted: int
    rejected: int
    """The numbers of accepted and of rejected candidates that it was trained on."""
    pseudo_terms: int = 0
    pseudo_non_terms: int = 0
    """The numbers of positive and of negative pseudo-labels."""
    threshold: float | None = None
    device: str = "cpu"
    settings: dict[str, object] = field(default_factory=dict)
    error: str | None = None
    is_full: bool = True
    """False for a quick round."""


class ProjectState(NamedTuple):
    """Decisions and a model whose candidate indices both refer to `snapshot`."""

    snapshot: Snapshot
    decisions: Decisions
    model: TrainedModel


class _RoundInputs(NamedTuple):
    snapshot: Snapshot
    decisions: Decisions
    settings: Settings
    labels: Labels
    unmarked: Ints
    is_encoded: bool
    """Whether the round reads the encoder's vectors."""

    def compute_fingerprint(self) -> str:
        encoder_name = self.settings.encoder_name if self.is_encoded else ""
        return compute_fingerprint(self.snapshot, self.labels, self.unmarked, encoder_name)


class Trainer:
    """Runs rounds at two speeds. Across all threads and processes, one of each speed runs at a time.

    A quick round refits the candidate model, and never waits for the encoder or for a full round. A full round also
    trains the networks, and its result depends only on the project's documents, verdicts and settings.
    """

    def __init__(self, store: Store, documents: DocumentSet, verdicts: VerdictLog, encoding: Encoding) -> None:
        """Train on `verdicts` with `encoding` and the settings and device of `documents`. Rounds go into `store`."""
        self._store, self._documents, self._verdicts, self._encoding = store, documents, verdicts, encoding
        self._models, self._tasks = ModelRegistry(store.path.parent, documents.settings), TaskLog(store)
        self._lock = FileLock(store.path.with_name(ROUND_LOCK_FILE))
        """Held for a quick round, and to publish any."""
        self._full_round_lock = FileLock(store.path.with_name(".full-round.lock"))
        self._examples: tuple[Decisions, Labels, Ints] | None = None

    def get_model(self, snapshot: Snapshot | None = None) -> TrainedModel:
        """Return the published model over `snapshot` (by default the current one). Never trains."""
        return self._models.get_model(snapshot or self._documents.get_snapshot())

    def get_state(self) -> ProjectState:
        """Return the current snapshot, decisions and published model. Never trains."""
        snapshot = self._documents.get_snapshot()
        return ProjectState(snapshot, self._verdicts.get_decisions(snapshot), self.get_model(snapshot))

    def is_round_due(self, *, is_full: bool = False) -> bool:
        """Return whether a quick round would change the published model, or with `is_full` a full round."""
        return self._find_current_state(is_full) is None

    def ensure_updated(self) -> Round | None:
        """Run a quick round if one is due, and return its record."""
        with self._lock:
            return self._run_round(is_full=False)[0] if self.is_round_due() else None

    def ensure_trained(self) -> ProjectState:
        """Run a full round if one is due, and return a state whose model is the full result of its decisions."""
        with self._full_round_lock:
            return self._find_current_state(is_full=True) or self._run_round(is_full=True)[1]

    def run_round(self) -> Round:
        """Run a full round, due or not, and return its record."""
        with self._full_round_lock:
            return self._run_round(is_full=True)[0]

    def publish_initial_ranking(self) -> None:
        """Publish the ranking of the current candidates before any verdict, unless a round's model is published."""
        with self._lock:
            snapshot = self._documents.get_snapshot()
            model = self.get_model(snapshot)
            if not model.round:
                self._models.publish_model(snapshot, model)

    def preload_learner(self) -> None:
        """Load the modules and features that the first round would otherwise load."""
        load_learner(self._documents.settings.learner)
        import_module("torch._dynamo")  # which torch's optimizers load on first use
        _ = self._documents.get_snapshot().features

    def list_rounds(self) -> list[Round]:
        """Return the record of every round, oldest first."""
        rows = self._store.query("SELECT number, record FROM rounds ORDER BY number")
        return [replace(Round(**json.loads(record)), number=number) for number, record in rows]

    def _find_current_state(self, is_full: bool) -> ProjectState | None:
        """Return the current state, unless a round of this speed is due."""
        inputs = self._collect_inputs(is_full)
        model = self.get_model(inputs.snapshot)
        is_current = model.fingerprint == inputs.compute_fingerprint() and (model.is_full or not is_full)
        return ProjectState(inputs.snapshot, inputs.decisions, model) if is_current else None

    def _collect_inputs(self, is_full: bool) -> _RoundInputs:
        snapshot, settings, examples = self._documents.get_snapshot(), self._documents.settings, self._examples
        decisions = self._verdicts.get_decisions(snapshot)
        if examples is None or examples[0] is not decisions:
            # A candidate is sampled before it is judged, so both of these change only together with the decisions.
            sampled = snapshot.index.find_candidates(list(self._tasks.get_audit_samples()))
            unmarked = find_unmarked_candidates(self._tasks.list_tasks(), snapshot.index, decisions)
            examples = self._examples = decisions, decisions.labels.mark_audited(sampled), unmarked
        _, labels, unmarked = examples
        # With nothing to learn from, the initial ranking serves, and nobody waits for the encoder.
        is_encoded = settings.uses_encoder and bool(len(labels) or len(unmarked) or self._encoding.saved_networks)
        is_encoded = is_encoded and (is_full or self._encoding.is_ready(snapshot, settings))
        return _RoundInputs(snapshot, decisions, settings, labels, unmarked, is_encoded)

    def _run_round(self, is_full: bool) -> tuple[Round, ProjectState]:
        """Train on the current decisions and publish the model. A failure is recorded, and the last model stays."""
        inputs, start_time = self._collect_inputs(is_full), time.perf_counter()
        accepted = int(inputs.labels.accepted.sum())
        record = Round(
            0, format_timestamp(), 0, accepted, len(inputs.labels) - accepted, settings=asdict(inputs.settings)
        )
        try:
            record = replace(record, device=find_device(self._documents.device).type)
            if inputs.is_encoded:
                self._encoding.ensure_encoded(inputs.snapshot, inputs.settings)
                start_time = time.perf_counter()
            model = self._train_model(inputs, is_full, record.device)
        except Exception as error:
            self._insert_round(replace(record, error=f"{type(error).__name__}: {error}"), start_time)
            raise
        record = replace(record, pseudo_terms=model.pseudo_terms, pseudo_non_terms=model.pseudo_non_terms)
        with self._lock:
            record = self._insert_round(replace(record, threshold=model.threshold, is_full=model.is_full), start_time)
            model = replace(model, round=record.number, fingerprint=inputs.compute_fingerprint())
            self._models.publish_model(inputs.snapshot, model)
        return record, ProjectState(inputs.snapshot, inputs.decisions, model)

    def _train_model(self, inputs: _RoundInputs, is_full: bool, device: str) -> TrainedModel:
        snapshot, _, settings, labels, unmarked, is_encoded = inputs
        has_networks = is_full and LEARNERS[settings.learner].uses_sentences and bool(len(labels) or len(unmarked))
        features = self._encoding.get_features(snapshot, settings, is_encoded=is_encoded, is_full=has_networks)
        if not is_full:
            return update_model(self.get_model(snapshot), features, labels, settings, device, unmarked)
        model = train_model(features, labels, settings, device, unmarked)
        return replace(model, encoder=find_encoder(settings).identify()) if has_networks and is_encoded else model

    def _insert_round(self, record: Round, start_time: float) -> Round:
        record = replace(record, seconds=round(time.perf_counter() - start_time, 3))
        with self._store.open_transaction() as db:
            cursor = db.execute("INSERT INTO rounds (record) VALUES (?)", (json.dumps(asdict(record)),))
        return replace(record, number=cursor.lastrowid or 0)
