"""Fixtures for the tests that pin the released interface.

These tests use only the documented API, the command line and files on disk, and their expected values are literals.
A failure means that a change breaks users' scripts or stored projects: renaming internal code must not edit them.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import spacy

import termloop

PUMP_TEXT = (
    "The fuel pump feeds the engine through a fuel filter. Two fuel pumps share one fuel pump relay.\n"
    "A worn impeller lowers the flow rate, and cavitation damages the impeller. Check the flow rate weekly.\n"
    "The pressure relief valve (PRV) opens when the discharge pressure is too high. Test each PRV yearly.\n"
    "Air in the suction line causes cavitation. Bleed the suction line, then restart the centrifugal pump."
)
BRAKE_TEXT = (
    "The brake system uses hydraulic fluid. A master cylinder pushes hydraulic fluid to each brake caliper.\n"
    "Worn brake pads score the brake disc. A technician measures the brake disc with a micrometer."
)
TERMS = ["fuel pump", "impeller", "cavitation", "flow rate", "pressure relief valve", "PRV", "brake disc"]
NON_TERMS = ["feeds", "weekly", "high", "pushes hydraulic"]


@pytest.fixture(scope="session")
def documents():
    return [termloop.Document("pumps.pdf", PUMP_TEXT, (0,)), termloop.Document("brakes.txt", BRAKE_TEXT)]


@pytest.fixture(scope="session")
def reviewed_directory(tmp_path_factory, documents):
    """A working directory whose project has two annotators, audits, corrections, an addition and a round."""
    directory = tmp_path_factory.mktemp("released")
    project = termloop.Project.create(
        documents, directory / "termloop-project", termloop.Settings(word_table="none"), device="cpu"
    )
    project.add([termloop.Document("seals.txt", "Replace the shaft seal.")])
    project.shares = termloop.Shares(audit=0.5, second_opinions=0.2)
    project.record(dict.fromkeys(TERMS, True) | dict.fromkeys(NON_TERMS, False), "ann")
    project.record({"fuel pump": True, "high": True}, "bob")
    project.record({question.term: question.probability > 0.5 for question in project.ask(40)}, "ann")
    termloop.rename_term(project, "impeller", "Impeller")
    termloop.merge_terms(project, "brake disc", ["disc"])
    termloop.split_term(project, "fuel pumps")
    termloop.export_questions(project, directory / "review.csv", 4, annotator="bob")
    termloop.save_model(project, directory / "pumps.model")
    (directory / "gold.txt").write_text("\n".join([*TERMS, "suction line", "shaft seal"]), "utf-8")
    return directory


@pytest.fixture
def reviewed_project(reviewed_directory, tmp_path):
    """The project of a copy of `reviewed_directory` in `tmp_path`, where the `cli` fixture runs."""
    shutil.copytree(reviewed_directory, tmp_path, dirs_exist_ok=True)
    return termloop.Project(tmp_path / "termloop-project", device="cpu")


@pytest.fixture(scope="session")
def tagged_project_directory(tmp_path_factory, documents):
    """A project directory with the feature columns and arrays that need a tagger. The tagger is untrained."""
    directory = tmp_path_factory.mktemp("tagged")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("morphologizer").add_label("POS=NOUN")
    pipeline.initialize()
    pipeline.to_disk(directory / "tagger")
    settings = termloop.Settings(word_table="none", tagger=str(directory / "tagger"), learner="nazar2012")
    termloop.Project.create(documents, directory / "project", settings, device="cpu")
    return directory / "project"


@pytest.fixture
def query_store(reviewed_directory):
    """A function that returns the rows of an SQL query on the store in `reviewed_directory`."""
    with closing(sqlite3.connect(reviewed_directory / "termloop-project/termloop.sqlite")) as connection:
        yield lambda query: connection.execute(query).fetchall()


@pytest.fixture(scope="session")
def read_cache():
    """A function that returns the array names, stamp and JSON metadata of the one cache file matching `pattern`."""

    def read_cache_file(project_directory, pattern):
        (path,) = (project_directory / "cache").glob(pattern)
        with np.load(path, allow_pickle=False) as arrays:
            stamp, metadata = json.loads(arrays["json"].tobytes())
            return set(arrays.files), stamp, metadata

    return read_cache_file
