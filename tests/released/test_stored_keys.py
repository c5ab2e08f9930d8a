"""The keys of the JSON in a project's store and other files."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

import termloop

SETTINGS = {
    "lang": "en",
    "tagger": None,
    "identifier": "auto",
    "max_words": 8,
    "word_table": "none",
    "encoder": False,
    "encoder_model": "auto",
    "starter": True,
    "seed": 0,
    "learner": "cotrain",
}
MODEL_KEYS = {"settings", "level", "prior", "evidence", "hidden", "table", "spelling", "accepted", "rejected", "format"}


@pytest.fixture
def properties(query_store):
    return {name: json.loads(value) for name, value in query_store("SELECT name, value FROM properties")}


def test_property_names(properties, reviewed_directory):
    assert set(properties) == {
        "id",
        "settings",
        "model",
        "intake",
        "shares",
        "written",
        "before 1",
        "reserved for bob",
        f"review table {reviewed_directory.resolve() / 'review.csv'}",
    }


def test_settings_and_shares(properties):
    assert properties["settings"] == SETTINGS
    assert properties["shares"] == {"audit": 0.5, "second_opinions": 0.2}


def test_ingestion_manifest_and_its_undo_record(properties):
    assert properties["intake"] == {
        "stamp": "0f7fb42bea7bf6f93891310c1b0e9fb9d13f930cec54d4ac9fde758dc47851df",
        "batches": [3],
        "characters": [620],
    }
    previous_manifest = {
        "stamp": "435284263eed0bd40493a0b79338e49ea88e61119aa615a7e9969a7c1b1e0ab2",
        "batches": [2],
        "characters": [597],
    }
    assert properties["before 1"] == [2, {"intake": previous_manifest}]


def test_list_property_types(properties, reviewed_directory):
    review_table = properties[f"review table {reviewed_directory.resolve() / 'review.csv'}"]
    assert [type(value) for value in review_table] == [str, int]
    assert [type(term) for term in properties["reserved for bob"]] == [str] * 4
    assert [len(digest) for digest in properties["written"]] == [64, 64]


def test_round_keys(query_store):
    record = json.loads(query_store("SELECT record FROM rounds")[0][0])
    assert set(record) == {
        "number",
        "at",
        "seconds",
        "accepted",
        "rejected",
        "pseudo_terms",
        "pseudo_non_terms",
        "threshold",
        "device",
        "settings",
        "error",
        "is_full",
    }
    assert record["settings"] == SETTINGS


def test_audit_draw_keys(query_store):
    record = json.loads(query_store("SELECT record FROM draws")[0][0])
    assert set(record) == {"probability", "predicted", "weight", "after"}


def test_edit_kinds_and_submission_sources(query_store):
    assert query_store("SELECT kind, term, other FROM edits ORDER BY id") == [
        ("rename", "impeller", "Impeller"),
        ("merge", "brake disc", "disc"),
        ("split", "fuel pumps", ""),
    ]
    assert query_store("SELECT DISTINCT source FROM submissions ORDER BY 1") == [("addition",), ("api",), ("ruling",)]


def test_saved_model_keys(reviewed_directory):
    model = json.loads((reviewed_directory / "pumps.model").read_bytes())
    assert set(model) == MODEL_KEYS
    assert model["format"] == "termloop-model-1"
    assert model["settings"] == {"lang": "en", "word_table": "none"}


def test_model_property_is_the_saved_model_as_a_json_string(reviewed_directory, documents, tmp_path):
    model_path = reviewed_directory / "pumps.model"
    settings = termloop.Settings(word_table="none")
    termloop.Project.create(documents, tmp_path / "project", settings, model=termloop.load_model(model_path))
    with closing(sqlite3.connect(tmp_path / "project/termloop.sqlite")) as connection:
        ((value,),) = connection.execute("SELECT value FROM properties WHERE name = 'model'")
    assert json.loads(value) == model_path.read_text("utf-8")


def test_backend_login_keys(reviewed_project, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        occupied_port = listener.getsockname()[1]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            free_port = probe.getsockname()[1]
        # backend.json is written before backend_port is bound, so no server has to start.
        with (
            pytest.raises(termloop.TermloopError, match="--backend-port"),
            termloop.start_studio(reviewed_project, free_port, backend_port=occupied_port),
        ):
            pass
    login = json.loads((tmp_path / "termloop-project/backend.json").read_bytes())
    assert {key: type(value) for key, value in login.items()} == {"password": str, "port": int}
