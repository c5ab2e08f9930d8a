import subprocess
import sys

import pytest

from support import OFFLINE_SETTINGS, TERMS, VERDICTS, get_accepted_terms
from termloop import Document, Project
from termloop.constants import STORE_FILE


def test_a_project_of_one_word(tmp_path):
    project = Project.create([Document("a", "pump")], tmp_path / "p", OFFLINE_SETTINGS)
    project.record({"pump": True})
    assert [entry.term for entry in project.entries("all")] == ["pump"]
    assert project.ask(10) == []


def crash_at_write(write_number, code, directory):
    """Run `code`, and kill the process just before atomic rename number `write_number`."""
    script = (
        "import itertools, os, pathlib, termloop\n"
        "count, replace = itertools.count(1), pathlib.Path.replace\n"
        f"pathlib.Path.replace = lambda *paths: os._exit(9) if next(count) == {write_number} else replace(*paths)\n"
    )
    assert subprocess.run([sys.executable, "-c", script + code], cwd=directory, check=False).returncode == 9


def test_a_round_that_crashes_is_run_again(project, tmp_path):
    project.record(VERDICTS)
    crash_at_write(1, "termloop.Project().run_round()", tmp_path)
    assert project.trainer.ensure_trained().model.version == "round-2"
    assert get_accepted_terms(project) == set(TERMS)


@pytest.mark.parametrize("write_number", [1, 3])
def test_an_init_that_crashes_can_be_run_again(tmp_path, cli, write_number):
    (tmp_path / "a.txt").write_text("The fuel pump.")
    create = "termloop.Project.create([termloop.Document('a', 'pump')], settings=termloop.Settings(word_table='none'))"
    crash_at_write(write_number, create, tmp_path)
    assert cli("init", "a.txt", "--word-table", "none")[0] == 0
    assert len(Project().snapshot.index) == 3


def test_create_ignores_the_model_of_a_deleted_store(project):
    project.record(VERDICTS)
    project.run_round()
    documents = project.documents.list_documents()
    (project.folder / STORE_FILE).unlink()
    assert Project.create(documents, project.folder, OFFLINE_SETTINGS).trainer.get_model().version == "round-0"
