"""The text files and projects that the sections time."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpora import load_corpus
from benchmarks.speed.timing import measure_termloop
from termloop import Project
from termloop.evaluation.simulation import Oracle

CORPORA = ("htfl en", "GENIA")


def write_texts(workspace, name):
    """Return a directory in `workspace` with a text file for each document of the corpus `name`, written once."""
    directory = workspace.scratch_directory / name
    if not directory.exists():
        directory.mkdir()
        for number, document in enumerate(load_corpus(workspace.data_directory, name).documents):
            (directory / f"{number:04}.txt").write_text(document.text + "\n", "utf-8")
    return directory


def create_project(workspace, name, verdict_count) -> Project:
    """Return a new project in `workspace` on the corpus `name`, with `verdict_count` verdicts from its gold list."""
    template = workspace.scratch_directory / f"{name} project"
    if not template.exists():
        measure_termloop("init", write_texts(workspace, name), "--project", template)
        wait_for_encoder(Project(template))
    project = Project(shutil.copytree(template, Path(tempfile.mkdtemp(dir=workspace.scratch_directory), "project")))
    record_gold_verdicts(project, load_corpus(workspace.data_directory, name), verdict_count)
    return project


def wait_for_encoder(project: Project):
    """Return once the encoder has read the documents of `project`, so that it takes no core from what is timed."""
    project.encoding.ensure_encoded(project.snapshot, project.settings)


def record_gold_verdicts(project: Project, gold, verdict_count):
    """Record in `project` the verdicts of `gold` on `verdict_count` candidates, sampled from the top of the ranking."""
    index = project.snapshot.index
    is_term = Oracle(index, gold).is_term
    top_candidates = np.argsort(-project.snapshot.features.prior)[: max(3 * verdict_count, 5000)]
    sample = np.random.default_rng(0).permutation(top_candidates)[:verdict_count].tolist()
    project.record({index.get_term(candidate): is_term[candidate] for candidate in sample})
