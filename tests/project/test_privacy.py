"""Which documents a project ingests, and who can read them."""

import os
import shutil

import pytest

from support import MANUAL, OFFLINE_SETTINGS, VERDICTS, mirror_sheet
from termloop import Document, Project, look_up, rename_term, undo
from termloop.project.review.tasks import TaskRecord, TaskState

FRENCH_TEXT = (
    "Le contrôle de l’étanchéité précède la mise en œuvre. La pompe à chaleur coûte très cher, mais elle dure."
)


def test_add_skips_documents_in_another_language(project, cli, tmp_path):
    (tmp_path / "late").mkdir()
    (tmp_path / "late/french.txt").write_text(FRENCH_TEXT)
    (tmp_path / "late/valves.txt").write_text("The check valve closes when the flow stops.")
    assert "french.txt is in fr" in cli("add", "late")[2]
    assert project.documents.list_sources()[2:] == ["late/valves.txt"]
    assert "must be the project's language" in cli("add", "late", "--lang", "fr")[2]
    assert cli("add", "late", "--lang", "EN")[0] == 0
    assert project.documents.list_sources()[3:] == ["late/french.txt"]


def test_outputs_in_a_directory_of_documents_are_skipped(project, cli, tmp_path):
    project.record(VERDICTS)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/valves.txt").write_text("The check valve closes when the flow stops.")
    commands = {"a.txt": "export", "a.csv": "export", "a.jsonl": "export", "b.tsv": "next", "a.html": "report"}
    for name, command in commands.items():
        assert cli(command, "-o", f"docs/{name}")[0] == 0
        if name != "a.txt":
            shutil.copy(tmp_path / "docs" / name, tmp_path / "docs" / f"copy of {name}")
    assert cli("add", "docs")[2].count("was written by Termloop") == 9
    assert project.documents.list_sources()[2:] == ["docs/valves.txt"]
    assert "1 new document" in cli("add", "docs/a.txt")[1]


@pytest.mark.parametrize("has_edits", [False, True])
def test_undoing_an_addition_erases_its_text(project, has_edits):
    if has_edits:
        rename_term(project, "flow rate", "rate of flow")
    secret = "The zyzzogeton merger is announced in spring."
    project.add([Document("zyzzogeton.txt", secret)])
    assert look_up(project, "zyzzogeton").entry.frequency == 1
    project.ask(10_000)
    mirror_sheet(project, TaskRecord("sheet:a", ("zyzzogeton",), TaskState.OPEN, passage=secret))
    undo(project)
    for _ in range(2):
        files = [path for path in project.folder.rglob("*") if path.is_file()]
        assert [path.name for path in files if b"zyzzogeton" in path.read_bytes()] == []
        project.run_round()


@pytest.mark.parametrize("directory_exists", [False, True])
def test_only_the_owner_can_read_a_projects_text(tmp_path, directory_exists):
    umask = os.umask(0o022)
    try:
        if directory_exists:
            (tmp_path / "p").mkdir()
        project = Project.create([Document("a", MANUAL["pumps.txt"])], tmp_path / "p", OFFLINE_SETTINGS)
        project.add([Document("b", MANUAL["brakes.txt"])])
    finally:
        os.umask(umask)
    paths = [path for path in project.folder.rglob("*") if path.stat().st_size]
    assert len(paths) > 5
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []
