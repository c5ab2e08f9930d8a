import json

import numpy as np
import pytest

from support import MANUAL, OFFLINE_SETTINGS, TERMS, VERDICTS, get_statuses, predict_terms, read_rows
from termloop import Document, Project, Settings, TermloopError, load_model, save_model


@pytest.fixture
def model_path(project, tmp_path):
    project.record(VERDICTS | {"The state of the art in braking is described in a separate chapter": True})
    assert save_model(project, tmp_path / "pumps.model") == len(VERDICTS)
    return tmp_path / "pumps.model"


def test_a_model_is_plain_data_with_no_sentence(model_path):
    stored = json.loads(model_path.read_text("utf-8"))
    assert sorted(stored["accepted"]) == sorted(TERMS)
    assert "separate chapter" not in model_path.read_text("utf-8")


def test_a_model_reproduces_the_ranking_on_the_same_documents_without_decisions(project, model_path, tmp_path):
    other = Project.create(
        project.documents.list_documents(), tmp_path / "other", OFFLINE_SETTINGS, model=load_model(model_path)
    )
    unjudged = project.verdicts.get_decisions().labels.get_unlabeled(len(project.snapshot.index))
    original, transferred = (p.trainer.ensure_trained().model.probabilities[unjudged] for p in (project, other))
    assert np.corrcoef(original, transferred)[0, 1] > 0.9
    assert get_statuses(other) == {}


def test_extract_applies_a_model_and_leaves_no_project(model_path, cli, tmp_path):
    (tmp_path / "new.txt").write_text("The old frame holds a suction line. The crew paints the frame weekly.")
    before = set(tmp_path.iterdir())
    assert cli("extract", "new.txt", "-o", "terms.csv", "--model", model_path)[0] == 0
    rows = read_rows(tmp_path / "terms.csv")
    assert (rows[0]["term"], {row["status"] for row in rows}) == ("suction line", {"predicted"})
    assert "old frame" not in [row["term"] for row in rows]
    assert set(tmp_path.iterdir()) - before == {tmp_path / "terms.csv"}


def test_a_project_stores_its_initial_model_and_saves_the_inherited_terms(model_path, tmp_path):
    other = Project.create(
        [Document("a", "The sluice gate leaks.")], tmp_path / "other", OFFLINE_SETTINGS, model=load_model(model_path)
    )
    model_path.unlink()
    other.add([Document("b", MANUAL["pumps.txt"])])
    assert predict_terms(other, ["impeller"])[1][0] > 0.99
    other.record({"sluice gate": True, "impeller": False})
    save_model(other, model_path)
    assert set(load_model(model_path).accepted) == {*TERMS, "sluice gate"} - {"impeller"}


def test_an_incompatible_or_invalid_model_is_refused(model_path, project, tmp_path):
    with pytest.raises(TermloopError, match="language en"):
        Project.create([Document("a", "la pompe")], tmp_path / "fr", Settings(lang="fr"), model=load_model(model_path))
    stored = json.loads(model_path.read_text("utf-8"))
    for content in ("term\n", "[]", json.dumps(stored | {"level": "NaN"}), json.dumps(stored | {"table": [1]})):
        model_path.write_text(content)
        with pytest.raises(TermloopError, match="not a model"):
            load_model(model_path)


def test_saving_without_labels_is_refused(project, tmp_path):
    with pytest.raises(TermloopError, match="nothing to save"):
        save_model(project, tmp_path / "a.model")


def test_extract_does_not_overwrite_a_document(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The fuel pump.")
    assert "left as it is" in cli("extract", ".", "-o", "a.txt", "--word-table", "none")[2]
    assert (tmp_path / "a.txt").read_text() == "The fuel pump."
