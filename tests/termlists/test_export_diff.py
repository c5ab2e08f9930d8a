"""Termloop's own exports, imported into the same project and into another."""

import shutil

import pytest

from support import VERDICTS, get_statuses, read_rows, write_table
from termloop import (
    Project,
    TermloopError,
    export_terms,
    import_verdicts,
    merge_terms,
    progress,
    rename_term,
    send_back,
    split_term,
    undo,
)


@pytest.fixture
def other_project(template_directory, tmp_path):
    return Project(shutil.copytree(template_directory, tmp_path / "other"))


def export_and_edit(project, path, changes, columns=None):
    """Export everything, and save it with `changes` by term, and only these `columns` if any are given."""
    export_terms(project, path.with_name("export.csv"), "all")
    rows = [row | changes.get(row["term"], {}) for row in read_rows(path.with_name("export.csv"))]
    write_table(path, [{name: row[name] for name in columns or row} for row in rows])
    return path


def get_lead_verdicts(project):
    verdicts = project.verdicts.list_verdicts()
    return {verdict.term: verdict.accepted for verdict in verdicts if verdict.annotator == "lead"}


def summarize_entries(project):
    return {
        (entry.term, frozenset(entry.forms), entry.status if entry.score in (0, 1) else None)
        for entry in project.entries("all")
    }


@pytest.mark.parametrize("columns", [None, ["term", "status"]])
def test_only_the_changed_rows_are_verdicts(project, tmp_path, columns):
    project.record(VERDICTS, "ann")
    changes = {"weekly": {"status": "accepted"}, "micrometer": {"status": "rejected"}}
    imported = import_verdicts(project, export_and_edit(project, tmp_path / "a.csv", changes, columns))
    lead_verdicts = get_lead_verdicts(project)
    assert lead_verdicts == {"weekly": True, "micrometer": False}
    assert (imported.new, imported.unchanged, [pair.shared for pair in progress(project).agreement]) == (2, 13, [1])
    assert len(list(project.entries(new=True))) == 7


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.tbx", "a.txt"])
def test_an_unchanged_export_changes_no_decision(project, tmp_path, name):
    project.record({"impeller": True, "cavitation": True})
    project.record({"fuel pump": True}, "ann")
    export_terms(project, tmp_path / name)
    project.record({"impeller": False})
    send_back(project, "ann")
    assert sorted(import_verdicts(project, tmp_path / name).outdated) == ["fuel pump", "impeller"]
    assert get_statuses(project) == {"impeller": "rejected", "cavitation": "accepted"}


@pytest.mark.parametrize("columns", [None, ["term", "status"]])
def test_a_status_can_be_changed_back_to_that_of_an_older_export(project, tmp_path, columns):
    project.record(VERDICTS)
    export_terms(project, tmp_path / "old.csv")
    project.record({"impeller": False})
    changes = {"impeller": {"status": "accepted"}}
    assert import_verdicts(project, export_and_edit(project, tmp_path / "a.csv", changes, columns)).new == 1
    assert get_statuses(project)["impeller"] == "accepted"


def test_a_changed_headword_is_a_rename_and_not_a_verdict(project, tmp_path):
    project.record(VERDICTS, "ann")
    import_verdicts(project, export_and_edit(project, tmp_path / "a.csv", {"flow rate": {"term": "rate of flow"}}))
    assert {entry.term: entry.forms for entry in project.entries()}["rate of flow"] == ("flow rate",)
    assert list(progress(project).annotators) == ["ann"]
    with pytest.raises(TermloopError, match="termloop merge"):
        import_verdicts(project, export_and_edit(project, tmp_path / "a.csv", {"impeller": {"term": "weekly"}}))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_another_project_gets_the_same_terms_and_decisions(project, other_project, tmp_path, name):
    project.record(VERDICTS, "ann")
    split_term(project, "fuel pumps")
    project.record({"fuel pumps": False})
    rename_term(project, "flow rate", "rate of flow")
    rename_term(project, "cavitation", "Cavitation")
    rename_term(project, "weekly", "every week")
    merge_terms(project, "brake disc", "brake pads")
    merge_terms(project, "micrometer", "technician")
    export_terms(project, tmp_path / name, "all")
    before = summarize_entries(other_project)
    import_verdicts(other_project, tmp_path / name)
    assert summarize_entries(other_project) == summarize_entries(project)
    assert list(other_project.entries(new=True)) == []
    repeated = import_verdicts(other_project, tmp_path / name)
    assert (repeated.new, repeated.edits) == (0, 0)
    undo(other_project)
    assert summarize_entries(other_project) == before


def test_an_export_without_its_status_column_accepts_no_guess(project, tmp_path):
    with pytest.raises(TermloopError, match="no `status` column"):
        import_verdicts(project, export_and_edit(project, tmp_path / "a.csv", {}, ["term", "score", "forms"]))


def test_added_and_copied_rows_are_new_terms_and_change_no_other_decision(project, tmp_path):
    project.record({"impeller": True, "cavitation": True}, "ann")
    export_terms(project, tmp_path / "a.csv")
    project.record({"cavitation": False}, "ann")
    rows = read_rows(tmp_path / "a.csv")
    added = [rows[0] | {"term": "sluice gate"}, *({"term": term, "status": "accepted"} for term in ("rotor", "seal"))]
    write_table(tmp_path / "b.csv", rows + added)
    assert import_verdicts(project, tmp_path / "b.csv").edits == 0
    assert get_lead_verdicts(project).keys() == {"sluice gate", "rotor", "seal"}
    assert (get_statuses(project)["cavitation"], len(list(project.entries(new=True)))) == ("rejected", 4)


def test_a_status_can_be_changed_back_in_the_same_file(project, tmp_path):
    project.record(VERDICTS)
    export_terms(project, tmp_path / "a.csv")
    first, *rest = read_rows(tmp_path / "a.csv")
    for status in ("rejected", "accepted"):
        write_table(tmp_path / "a.csv", [first | {"status": status}, *rest])
        assert import_verdicts(project, tmp_path / "a.csv").new == 1
        assert get_statuses(project)[first["term"]] == status


def test_a_guess_can_be_accepted_and_renamed_and_a_repeated_import_is_ignored(project, tmp_path):
    path = export_and_edit(project, tmp_path / "a.csv", {"brake disc": {"term": "brake rotor", "status": "accepted"}})
    import_verdicts(project, path)
    rename_term(project, "brake rotor", "disc rotor")
    import_verdicts(project, path)
    assert [(entry.term, entry.forms) for entry in project.entries()] == [("disc rotor", ("brake disc",))]


def test_an_outdated_export_does_not_repeat_a_merge(project, tmp_path):
    merge_terms(project, "micrometer", "impeller")
    path = export_and_edit(project, tmp_path / "a.csv", {"micrometer": {"status": "accepted"}})
    undo(project)
    assert (import_verdicts(project, path).edits, get_statuses(project)) == (0, {"micrometer": "accepted"})


def test_merging_terms_with_different_decisions_is_refused(project, other_project, tmp_path):
    project.record({"brake disc": True, "brake pads": False})
    other_project.record({"brake disc": True})
    merge_terms(other_project, "brake disc", "brake pads")
    export_terms(other_project, tmp_path / "other.csv")
    export_and_edit(project, tmp_path / "own.csv", {term: {"term": "rotor"} for term in get_statuses(project)})
    for name in ("other.csv", "own.csv"):
        with pytest.raises(TermloopError, match="makes one term of 'brake disc'"):
            import_verdicts(project, tmp_path / name)
    assert get_statuses(project) == {"brake disc": "accepted", "brake pads": "rejected"}


def test_a_similar_projects_export_applies_its_differences(project, other_project, tmp_path):
    for target in (project, other_project):
        target.record(VERDICTS, "ann")
    export_terms(project, tmp_path / "own.csv", "all")
    merge_terms(other_project, "brake disc", "brake pads")
    split_term(other_project, "fuel pumps")
    other_project.record({"fuel pumps": False})
    export_terms(other_project, tmp_path / "other.csv", "all")
    import_verdicts(project, tmp_path / "other.csv")
    assert summarize_entries(project) == summarize_entries(other_project)
