"""A small store of format version 1, dumped as SQL, and a saved model of format 2."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from termloop import Document, Project, TermloopError, load_model, look_up, progress, undo


def restore_store(directory, extra_sql=""):
    with closing(sqlite3.connect(directory / "termloop.sqlite")) as db:
        db.executescript(Path(__file__).with_name("version-1.sql").read_text("utf-8") + extra_sql)


def test_a_failed_migration_changes_nothing(tmp_path):
    restore_store(tmp_path, "CREATE TABLE exported_rows (conflict);")
    before = (tmp_path / "termloop.sqlite").read_bytes()
    with pytest.raises(TermloopError, match="already exists"):
        Project(tmp_path)
    assert (tmp_path / "termloop.sqlite").read_bytes() == before


def test_a_migration_keeps_the_order_of_timestamps(tmp_path):
    restore_store(
        tmp_path,
        "INSERT INTO submissions (id, origin, annotator, at) VALUES (12, 'sheet:a/9', 'annotator-1', '2000');"
        "INSERT INTO verdicts VALUES (13, 12, 'weekly', 1, '2000');",
    )
    assert look_up(Project(tmp_path), "weekly").entry.status == "rejected"


def test_a_migrated_store_keeps_all_its_records(tmp_path):
    restore_store(tmp_path)
    project = Project(tmp_path)
    status = progress(project)
    assert (status.documents, status.rounds, status.shares.audit, status.disputes) == (2, 2, 0.2, ["impeller"])
    assert (status.annotators["annotator-3"].sent_back, status.agreement[0].shared) == (1, 2)
    assert len(project.tasks.get_audit_samples()) == 2
    assert {entry.term: entry.status for entry in project.entries("all") if entry.score in (0, 1)} == {
        **dict.fromkeys(["fuel pump", "shaft seal", "sluice gate", "rate of flow", "brake disc"], "accepted"),
        **dict.fromkeys(["weekly", "system"], "rejected"),
    }
    assert {entry.term for entry in project.entries(new=True)} == {"rate of flow", "brake disc"}
    merged = look_up(project, "brake pads").entry
    assert (merged.term, merged.source, merged.page) == ("brake disc", "brakes.pdf", 2)
    assert look_up(project, "fuel pump").entry.forms == ("fuel pump",)
    undo(project)
    assert look_up(project, "fuel pump").entry.forms == ("fuel pump", "fuel pumps")


def test_a_model_with_networks_gives_the_same_scores(tmp_path):
    (tmp_path / "a.model").write_bytes(lzma.decompress(Path(__file__).with_name("model-2.json.xz").read_bytes()))
    model, text = load_model(tmp_path / "a.model"), "Inspect the torque converter monthly, and replace the oil cooler."
    project = Project.create([Document("a", "The sluice gate leaks.")], tmp_path / "project", model=model)
    new_terms = project.tagger.find_new_terms([text], project.snapshot.index, model.networks, project.settings)
    assert new_terms == pytest.approx({"oil cooler": 0.61, "torque converter": 0.593}, abs=0.02)
