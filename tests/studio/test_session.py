"""Sessions, mostly against one shared embedded Label Studio through its API. Each test takes different sheets."""

import stat

import httpx
import psutil
import pytest
from flask import request

from studio_annotator import Annotator, build_choices_result, get_task_terms
from support import get_statuses, wait_until
from termloop import TermloopError, progress, serve_studio, start_studio


@pytest.fixture(scope="module")
def session(demo, port):
    with start_studio(demo, port) as session:
        yield session
    assert session.studio.process.poll() is not None


@pytest.fixture
def annotator(session):
    annotator = Annotator(session.address, session.login.token)
    with annotator.http:
        annotator.project = annotator.call("GET", "projects")["results"][0]["id"]
        yield annotator


def get_row_statuses(project, task):
    statuses = get_statuses(project)
    return [statuses.get(term) for term in get_task_terms(task)]


def get_queued_terms(annotator):
    return {term for task in annotator.tasks() if not task["annotations"] for term in get_task_terms(task)}


def test_the_first_sheets_contain_both_terms_and_non_terms(annotator):
    for task in annotator.tasks():
        assert {row["selected"] for row in task["data"]["candidates"]} == {True, False}
    assert "Ticked means yes" in annotator.call("GET", f"projects/{annotator.project}/")["expert_instruction"]


def test_new_edited_and_deleted_annotations_are_synchronized(demo, annotator):
    task = annotator.fetch_next_sheet()
    first, second = get_task_terms(task)[:2]
    annotation_id = annotator.submit(task, [first])["id"]
    wait_until(lambda: get_row_statuses(demo, task) == ["accepted"] + ["rejected"] * 9)
    assert {verdict.annotator for verdict in demo.verdicts.list_verdicts()} == {"lead"}
    annotator.call("PATCH", f"annotations/{annotation_id}/", result=build_choices_result(task, [second]))
    wait_until(lambda: get_row_statuses(demo, task) == ["rejected", "accepted"] + ["rejected"] * 8)
    annotator.call("DELETE", f"annotations/{annotation_id}/")
    wait_until(lambda: get_row_statuses(demo, task) == [None] * 10)


def test_events_reach_the_backend_with_its_secret(annotator):
    (webhook,) = annotator.call("GET", f"webhooks/?project={annotator.project}")
    assert httpx.post(webhook["url"], json={}, headers=webhook["headers"], trust_env=False).json() == {"status": "ok"}
    assert httpx.post(webhook["url"], json={}, trust_env=False).status_code == 401


def test_a_skipped_sheet_decides_nothing_and_is_not_requeued_immediately(demo, annotator):
    task = annotator.fetch_next_sheet()
    annotator.submit(task, get_task_terms(task), was_cancelled=True)
    wait_until(lambda: progress(demo).sheets["skipped"] == 1 and progress(demo).sheets["open"] >= 4)
    assert get_row_statuses(demo, task) == [None] * 10
    assert not get_queued_terms(annotator) & set(get_task_terms(task))
    assert annotator.fetch_next_sheet()["id"] != task["id"]


def test_the_queue_is_never_empty_and_repeats_no_term(demo, annotator):
    queried_terms, versions = [], []
    for _ in range(25):
        task = annotator.fetch_next_sheet()
        queried_terms += get_task_terms(task)
        versions.append(int(task["predictions"][0]["model_version"].removeprefix("round-")))
        annotator.submit(task, [term for term in get_task_terms(task) if " " in term])
    assert len(set(queried_terms)) == 250
    assert versions == sorted(versions)
    wait_until(lambda: get_statuses(demo).keys() >= set(queried_terms))


def test_start_training_forces_a_round(demo, annotator):
    wait_until(lambda: not demo.trainer.is_round_due(is_full=True))
    previous_round = demo.trainer.get_model().round
    (backend,) = annotator.call("GET", f"ml/?project={annotator.project}")
    annotator.call("POST", f"ml/{backend['id']}/train")
    wait_until(lambda: demo.trainer.get_model().round == previous_round + 1)
    assert annotator.fetch_next_sheet()["predictions"][0]["model_version"] == f"round-{previous_round + 1}"


def test_pre_ticks_are_restored_after_the_predictions_are_deleted(demo, annotator):
    annotator.call("PATCH", f"projects/{annotator.project}/", model_version="")
    wait_until(lambda: annotator.fetch_next_sheet()["predictions"])


def test_label_studio_is_private(demo, session, port):
    connections = psutil.Process(session.studio.process.pid).net_connections() + psutil.Process().net_connections()
    assert {connection.laddr.ip for connection in connections if connection.status == "LISTEN"} == {"127.0.0.1"}
    directory = demo.folder / "label-studio"
    assert stat.S_IMODE((directory / "login.json").stat().st_mode) == 0o600
    assert stat.S_IMODE(directory.stat().st_mode) == 0o700
    exposed_text = str(session.studio.process.args) + session.studio.log.read_text() + repr(session)
    assert session.login.password not in exposed_text
    assert session.login.token not in exposed_text
    with httpx.Client(base_url=session.studio.url, trust_env=False) as anonymous:
        assert anonymous.get("/api/projects").status_code == 401
        assert "collect_analytics = false" in anonymous.get("/user/login/").text.lower()
        form = {"email": "stranger@example.org", "password": "long enough 123"}
        form["csrfmiddlewaretoken"] = anonymous.cookies["csrftoken"]
        assert anonymous.post("/user/signup/", data=form).status_code == 403


def test_a_second_server_on_the_project_is_refused(demo, session, port):
    with pytest.raises(TermloopError, match="already running"), start_studio(demo, port):
        pytest.fail("started twice")


def test_deleting_tasks_or_the_project_keeps_the_verdicts(demo, annotator):
    task = annotator.fetch_next_sheet()
    annotator.submit(task, get_task_terms(task))
    wait_until(lambda: get_row_statuses(demo, task) == ["accepted"] * 10)
    expected = get_statuses(demo)
    action = f"dm/actions?id=delete_tasks&project={annotator.project}"
    annotator.call("POST", action, selectedItems={"all": True, "excluded": []})
    wait_until(lambda: len(get_queued_terms(annotator)) >= 40)
    # Label Studio fails to delete a project while a task is being added to it.
    wait_until(lambda: annotator.http.delete(f"/api/projects/{annotator.project}/").is_success)
    annotator.project = wait_until(lambda: annotator.call("GET", "projects")["results"])[0]["id"]
    assert not wait_until(lambda: get_queued_terms(annotator)) & expected.keys()
    assert get_statuses(demo) == expected


def test_the_command_checks_the_server_before_it_reads_any_document(cli, no_backend, monkeypatch, tmp_path):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY", raising=False)
    assert "LABEL_STUDIO_API_KEY is not set" in cli("serve", "--demo", "--label-studio", no_backend)[2]
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "key")
    code, _, error = cli("serve", "--demo", "--label-studio", no_backend)
    assert (code, "Termloop cannot call Label Studio" in error, "refused" in error) == (1, True, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tasks": "cards"}, "Unknown kind of task"),
        ({"backend_url": "laptop:9090"}, "--backend-url must be a whole address"),
        ({"backend_host": "::1"}, "--backend-host ::1 is not"),
        ({"backend_port": 0}, "from 1 to 65535"),
        ({"backend_url": "{url}"}, "in use.*--backend-port"),
    ],
)
def test_a_bad_option_is_named(project, run_stub_server, options, message):
    with run_stub_server(lambda: ({"id": 1}, 200 if "Authorization" in request.headers else 401)) as url:
        arguments = {name: url if value == "{url}" else value for name, value in options.items()}
        with pytest.raises(TermloopError, match=message), serve_studio(project, url, "key", **arguments):
            pytest.fail("started")
