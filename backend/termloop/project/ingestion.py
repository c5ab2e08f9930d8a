"""The analysis of a project's documents, in full or incrementally, and the record that reproduces it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from termloop.corpus.document import Document
from termloop.errors import TermloopError
from termloop.project.settings import Settings
lazy from termloop.features.priors.distillation import DistilledModel, apply_distilled_model
lazy from termloop.pipeline.build import Analysis, analyze_documents
lazy from termloop.pipeline.incremental import can_extend, extend_analysis


@dataclass(frozen=True)
class IngestionManifest:
    """The stored record of how the documents were analyzed, so that a lost cache is rebuilt identically.

    It is the store's property "intake".
    """

    stamp: str
    """A digest of the settings, the initial model and the documents."""
    batches: list[int]
    """Document counts: of the last full analysis, and then of each incremental one."""
    characters: list[int]
    """The text length of each batch."""

    def append_batch(self, documents: Sequence[Document]) -> IngestionManifest:
        """Return a manifest with `documents` as one more batch."""
        digest = hashlib.sha256(self.stamp.encode())
        for document in documents:
            digest.update(f"{document.source!r}{document.pages}{document.text}\n\n".encode())
        length = sum(len(document.text) for document in documents)
        return IngestionManifest(digest.hexdigest(), [*self.batches, len(documents)], [*self.characters, length])

    def merge_batches(self) -> IngestionManifest:
        """Return the manifest of a full analysis of the same documents."""
        return replace(self, batches=[sum(self.batches)], characters=[sum(self.characters)])

    def can_keep_batches(self, settings: Settings) -> bool:
        """Return whether the batches after the first may be analyzed incrementally under `settings`."""
        return can_extend(self.characters[0], sum(self.characters[1:]), settings.optional_features)

    def rebuild_analysis(
        self, documents: Sequence[Document], settings: Settings, model: DistilledModel | None
    ) -> Analysis:
        """Analyze `documents` batch by batch. `settings` and `model` are as for `analyze_for_learner`."""
        remaining = iter(documents)
        first_batch, *later_batches = (list(islice(remaining, count)) for count in self.batches)
        analysis = analyze_for_learner(first_batch, settings, model)
        for batch in later_batches:
            analysis = extend_for_learner(analysis, batch, settings, model)
        return analysis


def analyze_for_learner(
    documents: Sequence[Document], settings: Settings, model: DistilledModel | None = None
) -> Analysis:
    """Return the candidates of `documents`, with the features that the learner of `settings` reads.

    A saved `model` supplies the prior.
    """
    if model:
        _check_compatibility(model, settings)
    analysis = analyze_documents(documents, settings, optional=settings.optional_features)
    return _apply_model(analysis, model) if model else analysis


def extend_for_learner(
    analysis: Analysis, documents: Sequence[Document], settings: Settings, model: DistilledModel | None
) -> Analysis:
    """Return `analysis` extended incrementally by `documents`. `settings` and `model` are those it was built with."""
    extended = extend_analysis(analysis, documents, settings)
    return _apply_model(extended, model) if model and extended.features is not analysis.features else extended


def _apply_model(analysis: Analysis, model: DistilledModel) -> Analysis:
    if len(model.table[0]) != len(analysis.features.table_projection):
        raise TermloopError("The model was made with another word table. Give the same one with --word-table.")
    return replace(analysis, features=apply_distilled_model(analysis.features, analysis.index, model))


def _check_compatibility(model: DistilledModel, settings: Settings) -> None:
    lang, word_table = model.settings.get("lang"), model.settings.get("word_table")
    if lang != settings.lang:
        raise TermloopError(f"The model was made for the language {lang}, and these documents are in {settings.lang}.")
    # A local directory, which a model file records as "folder", may hold a copy of any word table.
    if word_table not in (settings.word_table, "folder") and not Path(settings.word_table).is_dir():
        raise TermloopError(f"The model was made with another word table. Give `--word-table {word_table}`.")
