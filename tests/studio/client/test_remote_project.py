"""`RemoteProject` against a real Label Studio, through a proxy that imitates other deployments."""

import logging
import socket
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx
import pytest
from flask import Flask, request

from studio_annotator import Annotator, sign_up
from termloop import TermloopError, serve_studio
from termloop.constants import DEFAULT_STRATEGY
from termloop.studio.backend.app import serve_app
from termloop.studio.client.connection import ServerConnection
from termloop.studio.client.remote_project import RemoteProject
from termloop.studio.session import connect_server
from termloop.studio.tasks.sheets import SheetTasks


@contextmanager
def run_proxy(upstream_url):
    """`proxy.handle(path, forward)` returns each response. `forward(**params)` overrides query parameters."""
    app, listener = Flask(__name__), socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    proxy = SimpleNamespace(url=url, prefix="", handle=lambda path, forward: forward())

    @app.route("/<path:_>", methods=["GET", "POST", "PATCH", "DELETE"])
    def handle_request(_):
        if not request.path.startswith(f"{proxy.prefix}/"):
            return "<h1>Not found</h1>", 404
        path = request.path.removeprefix(proxy.prefix)

        def forward(**params):
            headers = {
                name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers
            }
            params = request.args.to_dict() | params
            response = client.request(request.method, path, params=params, headers=headers, content=request.get_data())
            return response.content, response.status_code, {"Content-Type": response.headers.get("Content-Type", "")}

        return proxy.handle(path, forward)

    with httpx.Client(base_url=upstream_url, trust_env=False, timeout=60) as client, serve_app(app, listener):
        yield proxy


@pytest.fixture
def proxy(team_studio):
    with run_proxy(team_studio.url) as proxy:
        yield proxy


@pytest.fixture
def server(proxy, team_studio):
    with connect_server(proxy.url, team_studio.login.token) as server:
        yield server


@pytest.fixture
def create_remote(server, project, tmp_path):
    project.id = tmp_path.name
    return lambda: RemoteProject(server, project, SheetTasks(project, DEFAULT_STRATEGY))


@pytest.fixture
def remote(create_remote):
    remote = create_remote()
    remote.attach()
    return remote


@pytest.fixture(scope="module")
def personal_token(team_studio):
    owner = Annotator(team_studio.url, team_studio.login.token)
    user = Annotator(team_studio.url, sign_up(owner.fetch_invitation_url(), "refresh@example.org"))
    with closing(owner.http), closing(user.http):
        return user.call("POST", "token/")["token"]


def build_batch(task_count):
    data = {"title": "", "hint": "", "candidates": [], "unsure": [], "not_for": []}
    return [data | {"termloop": str(index)} for index in range(task_count)]


@pytest.mark.parametrize("max_page_size", [2, 5, 1000])
def test_all_tasks_are_read_when_the_page_size_is_capped(remote, proxy, max_page_size):
    task_ids = [task["id"] for task in remote.add_tasks(build_batch(5))]
    paths = []
    proxy.handle = lambda path, forward: paths.append(path) or forward(page_size=max_page_size)
    assert list(remote.fetch_timestamps()) == task_ids
    assert len(paths) == (3 if max_page_size == 2 else 1)
    assert [task["id"] for task in remote.fetch_tasks(task_ids)] == task_ids
    assert [task["id"] for task in remote.fetch_tasks([*task_ids, task_ids[-1] + 1])] == task_ids


def test_the_project_and_accounts_are_found_when_the_page_size_is_capped(
    remote, create_remote, server, proxy, personal_token
):
    for title in ("Newer project 1", "Newer project 2"):
        server.sdk.projects.create(title=title)
    proxy.handle = lambda path, forward: forward(page_size=1)
    restarted = create_remote()
    restarted.attach()
    assert restarted.id == remote.id
    assert {"lead", "refresh@example.org"} <= {account.name for account in restarted.fetch_accounts().values()}


def test_a_session_starts_when_every_request_is_rate_limited_once(
    project, proxy, team_studio, personal_token, tmp_path, monkeypatch
):
    retry_delays = []
    monkeypatch.setattr("httpx_retries.retry.time", SimpleNamespace(sleep=retry_delays.append))
    project.id = tmp_path.name
    requests = []

    def limit_rate(path, forward):
        requests.append((request.method, path))
        return ("<h1>Too many requests</h1>", 429, {"Retry-After": "1"}) if len(requests) % 2 else forward()

    proxy.handle = limit_rate
    with serve_studio(project, proxy.url, personal_token) as session:
        address = session.address.replace(proxy.url, team_studio.url)
    annotator = Annotator(address, team_studio.login.token)
    with annotator.http:
        keys = [task["data"]["termloop"] for task in annotator.tasks()]
    assert len(keys) == len(set(keys)) == len(project.tasks.list_tasks()) > 0
    assert {("POST", "/api/token/refresh/"), ("POST", "/api/tasks/")} <= set(requests)
    assert retry_delays == [1] * (len(requests) // 2)


@pytest.mark.parametrize("status", [500, 502, 503, 504])
def test_a_task_is_not_created_twice_when_its_response_is_lost(remote, server, proxy, status):
    proxy.handle = lambda path, forward: forward() and ("<h1>Gateway error</h1>", status)
    with pytest.raises(TermloopError, match=f"it answered {status}"), server.translate_api_errors():
        remote.add_tasks(build_batch(1))
    proxy.handle = lambda path, forward: forward()
    assert len(remote.fetch_timestamps()) == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (("<h1>Bad Gateway</h1>", 502), "it answered 502"),
        (("<h1>Passerelle défaillante</h1>".encode("latin-1"), 502), "it answered 502"),
        (("", 503), "it answered 503"),
        (("<h1>Sign in</h1>", 200), "its response is not JSON"),
    ],
)
@pytest.mark.parametrize("failing_path", ["/api/token/refresh/", "/api/users/"])
def test_a_response_that_is_not_json_is_explained_and_recoverable(
    proxy, personal_token, failing_path, response, message
):
    proxy.handle = lambda path, forward: response if path == failing_path else forward()
    with ServerConnection(proxy.url, personal_token) as server:
        with pytest.raises(TermloopError, match=message), server.translate_api_errors():
            server.sdk.users.list()
        proxy.handle = lambda path, forward: forward()
        assert server.sdk.users.whoami().email == "refresh@example.org"


@pytest.mark.parametrize("prefix", ["", "/projects/label-studio", "/user/ann/proxy/8080", "/projects/7", "/projects"])
@pytest.mark.parametrize("page_path", ["", "/projects/3/data?tab=2", "/user/account", "/projects/3/unlisted-page"])
def test_the_base_url_is_found_under_a_sub_path(proxy, personal_token, prefix, page_path):
    proxy.prefix = prefix
    with connect_server(proxy.url + prefix + page_path, personal_token) as server:
        assert server.url == proxy.url + prefix
        assert server.sdk.users.whoami().email == "refresh@example.org"


@pytest.mark.parametrize(
    ("edition", "is_published", "warning_count"),
    [("Community", False, 0), ("Enterprise", False, 1), ("Enterprise", True, 0)],
)
def test_an_unpublished_enterprise_project_is_reported_once_per_start(
    remote, create_remote, server, proxy, caplog, monkeypatch, edition, is_published, warning_count
):
    def replace_edition(path, forward):
        body, status, headers = forward()
        return body.replace(b'"edition": "Community"', f'"edition": "{edition}"'.encode()), status, headers

    monkeypatch.setattr(logging.getLogger("termloop"), "propagate", True)
    proxy.handle = replace_edition
    server.sdk.projects.update(id=remote.id, is_published=is_published)
    restarted = create_remote()
    restarted.attach()
    restarted.attach()
    # After a command has run in this process, pytest captures each record twice.
    messages = [record.getMessage() for record in set(caplog.records)]
    assert sum(f"its members. Open {proxy.url}/projects/{remote.id}," in text for text in messages) == warning_count
