import socket
import threading
from unittest.mock import Mock

import httpx
import pytest

from support import VERDICTS, wait_until
from termloop import TermloopError
from termloop.project import rounds
from termloop.studio.backend.app import MAX_REQUEST_BYTES, MAX_TASKS, create_app, serve_app
from termloop.studio.backend.credentials import WEBHOOK_HEADER, BackendLogin
from termloop.studio.client.remote_project import read_label_config
from termloop.studio.sync.workers import BackgroundWorkers
from termloop.studio.tasks.registry import create_task_kinds
from termloop.studio.tasks.sheets import SheetTasks

LOGIN = BackendLogin("secret")


@pytest.fixture
def handler():
    return Mock()


@pytest.fixture
def client(project, handler):
    app = create_app(project, list(create_task_kinds(project, "learn").values()), LOGIN, handler)
    app.add_url_rule("/", "page", lambda: "progress")
    listener = socket.create_server(("127.0.0.1", 0))
    url, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"Authorization": LOGIN.authorization}
    with serve_app(app, listener), httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
        yield client


def fetch_pre_ticks(client, *tasks):
    """Return the ticked rows and the model version of each task's prediction."""
    response = client.post("/predict", json={"tasks": tasks, "label_config": read_label_config("sheet.xml")})
    pre_ticks = []
    for prediction in response.json()["results"]:
        rows = [row for result in prediction["result"] for row in result["value"].get("choices", [])]
        pre_ticks.append((rows, prediction["model_version"]))
    return pre_ticks


def build_sheet(*terms):
    return {"data": {"termloop": "key", "terms": " | ".join(terms)}}


@pytest.mark.parametrize("route", ["GET /health", "POST /setup", "POST /predict", "POST /webhook", "GET /"])
@pytest.mark.parametrize("header", ["", BackendLogin("wrong").authorization, "Bearer secret"])
def test_every_route_requires_the_login(client, handler, route, header):
    response = client.request(*route.split(), headers={"Authorization": header}, json={"action": "START_TRAINING"})
    assert (response.status_code, list(response.json())) == (401, ["error"])
    assert response.headers["WWW-Authenticate"].startswith("Basic")
    assert LOGIN.password not in response.text
    handler.handle_event.assert_not_called()


def test_a_browser_gets_the_pages_with_the_login_but_other_sites_cannot_post(client, handler):
    del client.headers["Authorization"]
    client.auth = ("termloop", "secret")
    assert client.get("/").text == "progress"
    assert client.post("/webhook", json={}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    handler.handle_event.assert_not_called()


def test_the_webhook_key_authorizes_only_the_webhook(client):
    client.headers = {WEBHOOK_HEADER: LOGIN.webhook_key}
    assert [client.post(route, json={}).status_code for route in ("/webhook", "/predict", "/setup")] == [200, 401, 401]
    assert client.get("/").status_code == 401


def test_one_prediction_for_each_task_in_order(client, project):
    ranked_terms = [entry.term for entry in project.entries("all")]
    tasks = [
        build_sheet(ranked_terms[0], ranked_terms[-1]),
        {"data": {"text": "no sheet"}},
        None,
        build_sheet("unheard of", ranked_terms[0]),
    ]
    assert [rows for rows, _ in fetch_pre_ticks(client, *tasks)] == [["r1"], [], [], ["r2"]]


def test_a_round_changes_the_version_and_the_ticks(client, project):
    predicted_terms = [entry.term for entry in project.entries("predicted")]
    assert fetch_pre_ticks(client, build_sheet(predicted_terms[2])) == [(["r1"], "round-0")]
    project.record({term: False for term in predicted_terms if term != predicted_terms[2]})
    project.run_round()
    assert client.post("/setup", json={}).json() == {"model_version": "round-1"}
    assert fetch_pre_ticks(client, build_sheet(predicted_terms[2])) == [([], "round-1")]


@pytest.mark.parametrize("body", [{"action": "ANNOTATIONS_DELETED", "annotations": [{"id": 1}]}, {"action": "X"}, {}])
def test_any_event_is_forwarded_to_the_handler(client, handler, body):
    assert client.post("/webhook", json=body).json() == {"status": "ok"}
    handler.handle_event.assert_called_once_with(body.get("action", ""), False)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b'{"tasks": 3}', b"\xff\xfe", b'{"tasks": [], "label_config": 1}', b"[" * 10**5],
    ids=lambda body: str(body[:20]),
)
def test_a_malformed_request_gets_a_400(client, body):
    response = client.post("/predict", content=body)
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_an_oversized_request_gets_a_413_and_an_unsupported_configuration_a_422(client):
    assert client.post("/predict", json={"tasks": [0] * (MAX_TASKS + 1)}).status_code == 413
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % (MAX_REQUEST_BYTES + 1))
        assert b" 413 " in connection.recv(100)
    image_config = '<View><Image name="image" value="$image"/></View>'
    assert client.post("/predict", json={"tasks": [{}], "label_config": image_config}).status_code == 422


@pytest.mark.parametrize("terms", [r"\ud800", r"\u0000", "", " | " * 50, "x" * 10**5], ids=lambda terms: terms[:9])
def test_unusual_terms_cause_no_error(client, terms):
    response = client.post("/predict", content='{"tasks": [{"data": {"termloop": "", "terms": "' + terms + '"}}]}')
    assert response.json()["results"][0]["result"][0]["value"]["choices"] == []


def test_a_failing_store_is_reported_without_a_traceback(client, project, monkeypatch):
    monkeypatch.setattr(type(project.trainer), "get_model", Mock(side_effect=TermloopError("The disk is full.")))
    response = client.post("/setup")
    assert (response.status_code, response.json()) == (503, {"error": "The disk is full."})


def test_requests_the_queue_and_quick_rounds_do_not_wait_for_a_full_round(client, project, monkeypatch):
    training_started, may_finish, train_model = threading.Event(), threading.Event(), rounds.train_model

    def train_when_released(*arguments):
        training_started.set()
        may_finish.wait()
        return train_model(*arguments)

    monkeypatch.setattr(rounds, "train_model", train_when_released)
    project.record(VERDICTS)
    workers, sync = BackgroundWorkers(project), Mock(poll_interval=3)
    sync.refill_queue.side_effect = lambda: len(SheetTasks(project, "learn").plan_tasks(1, ["lead"]))
    with workers.run_threads(sync):
        try:
            assert training_started.wait(60)
            assert client.get("/health").json() == {"status": "UP"}
            # The quick round has been published, and the full one is blocked.
            assert client.post("/setup").json() == {"model_version": "round-1"}
            assert fetch_pre_ticks(client, build_sheet("impeller"))[0][1] == "round-1"
            wait_until(lambda: workers.handle_event("ANNOTATION_CREATED", False) or sync.refill_queue.call_count > 1)
            project.record({"shaft seal": True})
            wait_until(lambda: workers.handle_event("ANNOTATION_CREATED", False) or len(project.rounds()) == 2)
        finally:
            may_finish.set()
    assert [record.is_full for record in project.rounds()[:3]] == [False, False, True]
