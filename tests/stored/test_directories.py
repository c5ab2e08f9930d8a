"""Whole project directories and saved models, as released versions wrote them."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from studio_annotator import Annotator
from studio_servers import find_free_port
from support import read_rows, wait_until
from termloop import Project, start_studio


def get_decisions(project):
    return {
        decision.term: {
            "status": decision.status,
            "verdicts": {name: verdict.accepted for name, verdict in decision.verdicts.items()},
        }
        for decision in project.verdicts.get_decisions().by_key.values()
    }


@pytest.mark.parametrize("keep_cache", [True, False])
def test_the_project_has_the_same_decisions_and_status(stored_directory, expected, cli, keep_cache):
    if not keep_cache:
        shutil.rmtree(stored_directory / "termloop-project/cache")
    assert get_decisions(Project()) == expected["decisions"]
    status = json.loads(cli("status", "--json")[1])
    if "passages" not in expected["status"]:
        # Format version 1 counted passages as sheets, and left their unmarked candidates out of the fingerprint.
        status["sheets"] = {state: count + status["passages"][state] for state, count in status["sheets"].items()}
        for name, statistics in status["annotators"].items():
            statistics["sheets"] += statistics.pop("passages")
            if name == "lead":
                assert statistics["seconds_per_sheet"] == 20
                statistics["seconds_per_sheet"] = 30
        assert not status["model_is_current"]
        status["model_is_current"] = True
    assert (status["last_round"].pop("is_full"), status["settings"].pop("encoder_model")) == (True, "auto")
    model_keys = set() if keep_cache else {"predicted", "estimate", "model_version", "model_is_current"}
    for key in expected["status"].keys() - model_keys:
        assert status[key] == expected["status"][key], key
    assert cli("export", "-o", "terms.csv")[0] == 0
    assert read_rows(stored_directory / "terms.csv") == read_rows(stored_directory / "outputs/terms.csv")


def test_the_store_has_the_current_schema_and_is_private(stored_directory, template_directory):
    def describe_schema(store_path):
        with closing(sqlite3.connect(store_path)) as db:
            names = db.execute("SELECT type, name FROM sqlite_schema ORDER BY name").fetchall()
            return [(name, db.execute(f"PRAGMA {kind}_info({name})").fetchall()) for kind, name in names]

    store_path = Project(stored_directory / "termloop-project").folder / "termloop.sqlite"
    assert describe_schema(store_path) == describe_schema(template_directory / store_path.name)
    assert [path for path in (store_path, *store_path.parent.glob("cache/*")) if path.stat().st_mode & 0o077] == []


def test_unchanged_exports_are_recognized(stored_directory, expected, cli):
    for name in ("all.xlsx", "terms.csv", "terms.tbx", "terms.txt"):
        assert "; 0 new" in cli("import", f"outputs/{name}")[1]
    assert cli("import", "outputs/predicted.txt")[0] == 1
    assert get_decisions(Project()) == expected["decisions"]
    for name in ("all.xlsx", "terms.csv", "terms.tbx", "next.csv"):
        assert cli("export", "-o", f"outputs/{name}")[0] == 0
    assert cli("export", "-o", "review.csv")[0] == 1


def test_every_action_can_still_be_undone(stored_directory, cli):
    assert "glossary.csv, with 3 verdict(s)" in cli("undo", "glossary.csv")[1]
    while Project().verdicts.list_actions():
        assert cli("undo")[0] == 0
    project = Project()
    assert (len(project.documents.list_sources()), project.snapshot.edits) == (4, ())
    assert {(verdict.source, verdict.is_effective) for verdict in project.verdicts.list_verdicts()} == {("sheet", True)}


def test_the_saved_model_gives_the_same_scores(stored_directory, cli):
    assert cli("extract", "late", "-o", "extracted.csv", "--model", "pumps.model", "--all")[0] == 0
    actual, expected = (
        {row["term"]: float(row["score"]) for row in read_rows(stored_directory / name)}
        for name in ("extracted.csv", "outputs/extracted.csv")
    )
    assert actual == pytest.approx(expected, abs=0.02)


def test_a_half_answered_queue_resumes(stored_directory, expected):
    project = Project(stored_directory / "termloop-project")
    with start_studio(project, find_free_port()) as session:
        assert session.live
        decisions = get_decisions(project)
        unpulled = {term: decisions[term]["verdicts"]["annotator-1@example.org"] for term in expected["unpulled"]}
        assert unpulled == expected["unpulled"]
        assert {term: decisions[term] for term in decisions.keys() - unpulled.keys()} == expected["decisions"]
        open_sheets = [list(sheet.terms) for sheet in project.tasks.list_tasks() if sheet.state == "open"]
        (answered_sheet,) = (terms for terms in expected["open_sheets"] if terms not in open_sheets)
        assert set(answered_sheet) < unpulled.keys()

        lead = Annotator(session.address, session.login.token)
        task = lead.fetch_next_sheet()
        assert (task["id"], len(task["drafts"])) == (expected["draft_task"], 1)
        first_term = task["data"]["terms"].partition(" | ")[0]
        lead.submit(task, {first_term})
        wait_until(lambda: get_decisions(project).get(first_term) == {"status": "accepted", "verdicts": {"lead": True}})
