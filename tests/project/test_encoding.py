"""The encoder in a project, with the default English model."""

import json
import shutil

import numpy as np
import pytest

from support import MANUAL, VERDICTS, read_rows, wait_until
from termloop import Document, Project, Settings, TermloopError, load_model, merge_terms, progress, save_model, undo
from termloop.features.embeddings import ENGLISH_TABLE, load_word_table
from termloop.features.encoder import Encoder
from termloop.project.encoding import Encoding
from termloop.studio.tasks.passages import PassageTasks

SPAN_CONFIG = '<View><Labels name="a" toName="b"><Label value="Term"/></Labels><Text name="b" value="$text"/></View>'
UNSEEN_TEXT = "😀 Inspect the  torque converter monthly, and customers happily replace the oil cooler."


@pytest.fixture(scope="module")
def default_template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("default") / "project"
    Project.create([Document(name, text) for name, text in MANUAL.items()], directory).record(VERDICTS)
    return directory


@pytest.fixture
def project(default_template, tmp_path):
    return Project(shutil.copytree(default_template, tmp_path / "termloop-project"))


@pytest.fixture
def no_background(monkeypatch):
    monkeypatch.setattr(Encoding, "start_background", lambda _: None)


def list_encoder_files(project):
    return sorted(path for path in project.folder.glob("cache/*") if path.name.startswith(("encoded", "sentence")))


def get_highlights(project, text):
    (prediction,) = PassageTasks(project, "learn").predict(SPAN_CONFIG, [{"data": {"text": text}}])
    return [text[result["value"]["start"] : result["value"]["end"]] for result in prediction["result"]]


def test_the_encoder_is_on_unless_the_word_table_has_none(tmp_path):
    assert [Settings(word_table=name).encoder for name in ("auto", "none", str(tmp_path))] == [True, False, False]
    assert Settings(word_table="none", encoder_model="xlm-r").encoder
    with pytest.raises(TermloopError, match="needs a model"):
        Settings(word_table="none", encoder=True)


def test_asking_does_not_wait_and_the_background_process_gives_the_same_list(project, default_template, tmp_path, cli):
    assert len(project.ask(5)) == 5
    assert (progress(project).encoder.state, progress(project).model_is_current) == ("running", True)
    assert "reading the documents, 0% done" in cli("status")[1]
    wait_until(lambda: progress(project).encoder.state != "running", timeout=240)
    assert (progress(project).encoder.state, progress(project).model_is_current) == ("ready", False)
    other = Project(shutil.copytree(default_template, tmp_path / "other"))
    assert list(project.entries("all")) == list(other.entries("all"))


def test_vectors_are_computed_once_survive_edits_and_are_rebuilt_if_damaged(project, monkeypatch):
    calls, encode_tokens = [], Encoder.encode_tokens
    monkeypatch.setattr(Encoder, "encode_tokens", lambda *arguments: calls.append(1) or encode_tokens(*arguments))
    project.run_round()
    merge_terms(project, "brake disc", ["brake pads"])
    expected = Project(project.folder).trainer.ensure_trained().model.probabilities
    assert (len(calls), len(expected)) == (1, len(project.snapshot.index))
    for path in list_encoder_files(project):
        path.write_bytes(b"damaged")
        Project(project.folder).run_round()
        assert np.array_equal(Project(project.folder).trainer.get_model().probabilities, expected)
    assert len(calls) == 3


def test_added_documents_are_encoded_and_undo_erases_their_vectors(project):
    project.add([Document("late", UNSEEN_TEXT)])
    assert "torque converter" in [entry.term for entry in project.entries("all")]
    assert len(list_encoder_files(project)) == 2
    undo(project)
    assert (list_encoder_files(project), progress(project).encoder.state) == ([], "waiting")


@pytest.mark.usefixtures("no_background")
def test_switching_the_encoder_reaches_an_open_project_and_changes_its_list(project, cli):
    encoded = list(project.entries("all"))
    assert cli("encoder", "off")[:2] == (0, "termloop-project: the encoder is off.\n")
    assert json.loads(cli("status", "--json")[1])["encoder"]["state"] == "off"
    assert list(project.entries("all")) != encoded
    code, _, notes = cli("encoder", "on", "--model", project.folder)
    assert (code, "has no tokenizer.json" in notes, project.settings.encoder) == (1, True, False)
    assert cli("encoder", "on")[0] == 0
    assert list(project.entries("all")) == encoded


@pytest.mark.usefixtures("no_background")
def test_a_missing_model_fails_a_full_round_with_the_remedy_but_not_a_quick_one(project, tmp_path, cli):
    (tmp_path / "model").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "model" / name).symlink_to(load_word_table("auto", "en").fetch_file(name))
    project.set_encoder(True, str(tmp_path / "model"))
    (tmp_path / "model/config.json").unlink()
    with pytest.raises(TermloopError, match=r"has no config\.json.*termloop encoder off"):
        project.run_round()
    assert "failed. " in cli("status")[1]
    assert len(project.ask(5)) == 5


def test_extract_without_a_model_does_not_run_the_encoder(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Encoder, "__init__", lambda *_: 1 / 0)
    (tmp_path / "a.txt").write_text(MANUAL["pumps.txt"])
    assert cli("extract", "a.txt", "-o", "terms.csv")[0] == 0
    assert read_rows(tmp_path / "terms.csv")


def test_unseen_terms_are_highlighted_also_by_a_saved_model(project, tmp_path):
    assert get_highlights(project, UNSEEN_TEXT) == []
    save_model(project, tmp_path / "pumps.model")
    model = load_model(tmp_path / "pumps.model")
    assert (model.format, model.networks.encoder) == ("termloop-model-2", ENGLISH_TABLE)
    other = Project.create([Document("a", "The sluice gate leaks.")], tmp_path / "other", model=model)
    highlights = get_highlights(project, UNSEEN_TEXT)
    assert "torque converter" in highlights and not any("happily" in text for text in highlights)
    assert get_highlights(other, UNSEEN_TEXT) == highlights
    project.record({"torque converter": False})
    assert "torque converter" not in get_highlights(project, UNSEEN_TEXT)
    assert get_highlights(project, "") == get_highlights(project, "12 \ud800 *") == []


def test_extract_uses_the_networks_of_a_saved_model(project, cli, tmp_path):
    save_model(project, tmp_path / "pumps.model")
    stored = json.loads((tmp_path / "pumps.model").read_text())
    (tmp_path / "a.txt").write_text(f"{UNSEEN_TEXT} The impeller spins.")
    tables = []
    for option in ("--encoder", "--no-encoder"):
        assert cli("extract", "a.txt", "-o", "terms.csv", "--all", "--model", "pumps.model", option)[0] == 0
        tables.append(read_rows(tmp_path / "terms.csv"))
    assert tables[0] != tables[1] and tables[0][0]["term"] == tables[1][0]["term"] == "impeller"
    for change in ({"weights": "not base64"}, {"weights": "AH4="}, {"token_std": [1]}, {"weights": "AAA="}):
        (tmp_path / "pumps.model").write_text(json.dumps(stored | {"networks": stored["networks"] | change}))
        code, _, notes = cli("extract", "a.txt", "-o", "terms.csv", "--model", "pumps.model")
        assert (code, "Error: " in notes) == (1, True)
