"""Overwrite protection, for every command that writes a file."""

import shutil

import openpyxl
import pytest
from openpyxl.comments import Comment

from support import MANUAL, VERDICTS, import_text, read_rows, write_table
from termloop import TermloopError, export_questions, export_terms, import_verdicts, undo
from termloop.io.output_guard import write_output

COMMANDS = {
    "a.csv": "export -o",
    "a.tbx": "export -o",
    "a.xlsx": "next -o",
    "a.model": "save -o",
    "a.html": "report -o",
    "a.txt": "extract pumps.txt --word-table none -o",
    "a.svg": "simulate --gold gold.txt --budget 10 --seeds 1 --learner logistic --plot",
}


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_every_command_replaces_only_its_unchanged_output_unless_forced(project, cli, tmp_path, name, command):
    project.record(VERDICTS)
    (tmp_path / "pumps.txt").write_text(MANUAL["pumps.txt"])
    (tmp_path / "gold.txt").write_text("impeller\nfuel pump\n")
    arguments, path = [*command.split(), name], tmp_path / name
    assert [cli(*arguments)[0] for _ in range(2)] == [0, 0]
    edited = path.read_bytes() + b" "
    path.write_bytes(edited)
    exit_code, _, stderr = cli(*arguments)
    assert (exit_code, "--force" in stderr, path.read_bytes()) == (1, True, edited)
    assert cli(*arguments, "--force")[0] == 0
    assert path.read_bytes() != edited


@pytest.mark.parametrize(
    "name", ["termloop.sqlite", "termloop.sqlite-journal", "backend.json", "cache/a.npz", "label-studio/login.json"]
)
def test_a_projects_internal_files_are_never_overwritten(project, cli, tmp_path, name):
    project.record(VERDICTS)
    (project.folder / "label-studio").mkdir()
    (tmp_path / "link").symlink_to(project.folder / name)
    for target in (project.folder / name, "link"):
        exit_code, _, stderr = cli("save", "-o", target, "--force")
        assert (exit_code, "belongs to the project" in stderr) == (1, True)
    assert len(project.verdicts.list_verdicts()) == len(VERDICTS)
    assert cli("save", "-o", project.folder / "a.model")[0] == 0


@pytest.mark.parametrize(
    "change", [{"verdict": "no"}, {"status": "accepted"}, {"German": "Laufrad"}, {"term": "rotor"}, None]
)
def test_an_edited_export_is_kept_even_after_its_import(project, tmp_path, change):
    path = tmp_path / "a.csv"
    export_terms(project, path, "predicted")
    first, *rest = read_rows(path)
    write_table(path, [first | change, *rest] if change else [first, *rest, {"term": "rotor"}])
    edited = path.read_bytes()
    for _ in range(2):
        with pytest.raises(TermloopError, match=f"`termloop import {path} --project {project.folder}`"):
            export_terms(project, path)
        import_verdicts(project, path)
    assert path.read_bytes() == edited


def test_next_reuses_a_table_only_while_the_project_has_all_that_was_typed_into_it(project, tmp_path):
    path = tmp_path / "review.csv"
    export_questions(project, path, 2)
    rows = read_rows(path)

    def fill_cells(**cells):
        write_table(path, [row | cells for row in rows])

    def assert_rejected():
        with pytest.raises(TermloopError, match="left as it is"):
            export_questions(project, path, 2)

    for verdict in ("yes", "no"):
        fill_cells(verdict=verdict)
        assert_rejected()
        import_verdicts(project, path)
    for cells in ({"verdict": "yes"}, {"verdict": "no", "German": "Laufrad"}, {"verdict": "no", "related": "a note"}):
        fill_cells(**cells)
        assert_rejected()
    fill_cells(verdict="no")
    undo(project)
    assert_rejected()
    import_verdicts(project, path)
    export_questions(project, path, 2)
    assert {row["verdict"] for row in read_rows(path)} == {""}


def test_next_reuses_an_imported_workbook_unless_it_has_a_comment(project, tmp_path):
    path = tmp_path / "review.xlsx"
    for comment in (None, Comment("Ask the client", "lead")):
        export_questions(project, path, 2)
        workbook = openpyxl.load_workbook(path)
        workbook.active["B2"].value, workbook.active["B2"].comment = "yes", comment
        workbook.save(path)
        assert import_verdicts(project, path).new == 1
    with pytest.raises(TermloopError, match="left as it is"):
        export_questions(project, path, 2)


def test_files_that_termloop_did_not_write_are_kept(project, cli, tmp_path):
    project.record(VERDICTS)
    import_text(project, "glossary.csv", "term,status,German\nimpeller,accepted,Laufrad\n")
    import_text(project, "ann.csv", "term,verdict\nimpeller,yes\n", "ann")
    shutil.copy(tmp_path / "ann.csv", tmp_path / "bob.csv")
    (tmp_path / "pumps.txt").write_text(MANUAL["pumps.txt"])
    workbook = openpyxl.Workbook()
    workbook.active.append(["term", "verdict"])
    workbook.save(tmp_path / "review.xlsx")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for command in ("export", "next", "save"):
        assert [cli(command, "-o", path)[0] for path in before] == [1] * 5
    assert {path: path.read_bytes() for path in before} == before


def test_a_file_that_is_saved_while_its_replacement_is_computed_is_kept(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(TermloopError, match="left as it is"), write_output(path) as temporary_path:
        temporary_path.write_text("generated")
        path.write_text("typed")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "typed")]


def test_a_moved_project_recognizes_its_outputs(project, tmp_path, monkeypatch):
    export_terms(project, tmp_path / "a.csv")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    project.record({"impeller": True})
    assert export_terms(project, tmp_path / "a.csv") == 1
