"""`Project`: the documented facade over a project directory."""

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Self, get_args

from filelock import FileLock

from termloop.candidates.index import Attestation
from termloop.constants import DEFAULT_DIRECTORY, DEFAULT_STRATEGY, LEAD, STORE_FILE
from termloop.corpus.document import Document
from termloop.errors import TermloopError, require_choice
from termloop.learning.devices import DEVICES, find_device
from termloop.project.documents import DocumentSet
from termloop.project.encoding import Encoding
from termloop.project.entries import Entry, Scope, iter_entries
from termloop.project.export_log import ExportLog
from termloop.project.ingestion import IngestionManifest, analyze_for_learner
from termloop.project.model_registry import ModelRegistry
from termloop.project.review.questions import Question, plan_table
from termloop.project.review.tagger import TermTagger
from termloop.project.review.task_log import TaskLog
from termloop.project.rounds import ROUND_LOCK_FILE, Round, Trainer
from termloop.project.settings import Settings, Shares
from termloop.project.snapshot import Snapshot
from termloop.project.storage.analysis_cache import AnalysisCache
from termloop.project.storage.cache import CACHE_DIRECTORY
from termloop.project.storage.document_tables import insert_documents
from termloop.project.storage.store import Store, create_store, write_properties
from termloop.project.verdicts.log import VerdictLog
from termloop.project.verdicts.submissions import Answer, SourceKind, Submission, normalize_annotator
lazy from termloop.features.priors.distillation import DistilledModel
lazy from termloop.project.round_inputs import find_encoder


class Project:
    """The documents, verdicts and model of one term list. Several threads and processes may share a project.

    Other packages reach its stored state only through `documents`, `verdicts`, `tasks`, `exports`, `encoding`
    and `trainer`.
    """

    def __init__(self, folder: str | Path = DEFAULT_DIRECTORY, *, device: str = "auto") -> None:
        """Open the project in `folder`. `device` is where its rounds run: auto, cpu, cuda or mps."""
        if not is_project(folder):
            raise TermloopError(
                f"{folder} is not a Termloop project. Name one with --project, or make one with `termloop init DOCS`."
            )
        self.folder, self.device = Path(folder), _validate_device(device)
        self._store = store = Store(self.folder / STORE_FILE)
        self.id: str = store.get_property("id")
        self.documents = DocumentSet(store, self.device)
        self.verdicts = VerdictLog(store, self.documents)
        self.tasks, self.exports = TaskLog(store), ExportLog(store)
        self.encoding, self.tagger = Encoding(self.folder.resolve(), self.documents), TermTagger(self.device)
        self.trainer = Trainer(store, self.documents, self.verdicts, self.encoding)

    @classmethod
    def create(
        cls,
        documents: Sequence[Document],
        folder: str | Path = DEFAULT_DIRECTORY,
        settings: Settings | None = None,
        *,
        model: DistilledModel | None = None,
        device: str = "auto",
    ) -> Self:
        """Create a project in `folder` from the candidates of `documents`. If that fails, nothing is written.

        `settings` are stored, and only the encoder can change. `model`, from `load_model`, gives the initial ranking.
        `device` is as for `Project`.
        """
        directory, settings = Path(folder), settings or Settings()
        check_directory_available(directory)
        _validate_device(device)
        analysis = analyze_for_learner(documents, settings, model)
        properties = {"settings": asdict(settings), "model": model.dumps() if model else None}
        manifest = IngestionManifest(json.dumps(list(properties.values())), [], []).append_batch(documents)
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / ROUND_LOCK_FILE):
            check_directory_available(directory)
            cache = AnalysisCache(directory, manifest.stamp, lambda: analysis)
            cache.save(analysis)
            snapshot, models = Snapshot(cache), ModelRegistry(directory, settings)
            models.publish_model(snapshot, models.build_initial_model(snapshot))
            # The store comes last, because it is what makes the directory a project.
            with create_store(directory / STORE_FILE) as db:
                insert_documents(db, documents)
                write_properties(db, {"id": secrets.token_hex(6), **properties, "intake": asdict(manifest)})
        project = cls(directory, device=device)
        project.documents.last_snapshot = snapshot
        return project

    @property
    def settings(self) -> Settings:
        """The stored settings."""
        return self.documents.settings

    @property
    def snapshot(self) -> Snapshot:
        """The current candidates."""
        return self.documents.get_snapshot()

    @property
    def shares(self) -> Shares:
        """The fractions of the work that go to audits and second opinions. Assigning stores them."""
        return Shares(**self._store.get_property("shares") or {})

    @shares.setter
    def shares(self, shares: Shares) -> None:
        self._store.set_property("shares", asdict(shares))

    def set_encoder(self, is_on: bool, model: str | None = None) -> None:
        """Switch the encoder on or off, as `is_on` says. `model`, if given, replaces the setting `encoder_model`.

        The model is downloaded first if necessary. Every verdict stays.
        """
        settings = replace(self.settings, encoder=is_on, encoder_model=model or self.settings.encoder_model)
        if is_on:
            find_encoder(settings)
        self._store.set_property("settings", asdict(settings))
        self.encoding.reset_status()

    def add(self, documents: Sequence[Document]) -> list[Document]:
        """Add `documents`, and return those that were new. Every verdict stays, and annotators are not interrupted."""
        with self.documents.lock:
            new_documents = self.documents.filter_new(documents)
            if new_documents:
                self.documents.add_documents(new_documents)
                self.trainer.publish_initial_ranking()
            return new_documents

    def record(self, verdicts: Mapping[str, bool], annotator: str = LEAD) -> int:
        """Store `annotator`'s `verdicts` by term, all or none. Returns how many of them were new.

        A term need not be a candidate. Spellings of one candidate that disagree are split into separate terms.
        """
        answers = tuple(Answer(term, accepted) for term, accepted in verdicts.items())
        return self.verdicts.record_submission(Submission(SourceKind.API, "", annotator, answers))

    def run_round(self) -> Round:
        """Run a full round on the current decisions, and publish the model."""
        return self.trainer.run_round()

    def rounds(self) -> list[Round]:
        """Return the record of every round, oldest first."""
        return self.trainer.list_rounds()

    def ask(self, count: int, strategy: str = DEFAULT_STRATEGY, *, annotator: str | None = None) -> list[Question]:
        """Return the next `count` questions by `strategy`, the most useful first. Runs a quick round if one is due.

        With an `annotator`, disputes and second opinions that this person can answer come first. Audit rows come last.
        """
        return plan_table(self, count, strategy, annotator and normalize_annotator(annotator))

    def reserve(self, annotator: str, terms: Sequence[str]) -> None:
        """Withhold `terms` from sheets and other people's tables, until the next call for this `annotator`."""
        self.tasks.set_reservation(normalize_annotator(annotator), terms)

    def entries(self, scope: Scope = "accepted", *, new: bool = False) -> Iterator[Entry]:
        """Return the term list, best first. The `scope` "predicted" adds the model's positives, and "all" the rest.

        Those two run a full round if one is due; "accepted" never trains. `new` omits imported glossaries' terms.
        """
        require_choice("scope", scope, get_args(Scope))
        snapshot, _, model = (self.snapshot, None, None) if scope == "accepted" else self.trainer.ensure_trained()
        return iter_entries(snapshot, self.verdicts.get_decisions(snapshot), model, scope, new=new)

    def attest(self, terms: Sequence[str]) -> list[Attestation | None]:
        """Return the forms, counts and contexts of each of `terms`; None for one that no document contains."""
        return self.snapshot.attest_terms(terms)


def is_project(directory: str | Path) -> bool:
    """Return whether `directory` holds a project."""
    return Path(directory, STORE_FILE).is_file()


def check_directory_available(directory: Path) -> None:
    """Raise `TermloopError` unless a project can be created in `directory`."""
    if is_project(directory):
        raise TermloopError(
            f"{directory} already holds a project, which is left as it is. Resume it with `termloop start`, or "
            "name a new directory with --project."
        )
    if directory.exists() and (not directory.is_dir() or any(map(_is_user_file, directory.iterdir()))):
        raise TermloopError(f"{directory} is not a project and not an empty directory. Name a new one with --project.")


def _is_user_file(path: Path) -> bool:
    """Return whether `path` is the user's, and not left over from an interrupted `Project.create`."""
    if path.name == CACHE_DIRECTORY and path.is_dir():
        return any(file.suffix not in (".npz", ".draft") for file in path.iterdir())
    return not path.name.startswith(".")


def _validate_device(name: str) -> str:
    """Return the device `name`, or raise if that GPU is missing. torch is imported only if a GPU is named."""
    require_choice("device", name, DEVICES)
    return name if name in ("auto", "cpu") else find_device(name).type
