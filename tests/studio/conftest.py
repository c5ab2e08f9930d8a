import shutil
import socket
from contextlib import contextmanager

import pytest
from flask import Flask
from playwright.sync_api import expect, sync_playwright

from studio_servers import TeamStudio, find_free_port
from termloop import Project
from termloop.constants import STORE_FILE
from termloop.corpus.datasets import load_demo_documents
from termloop.project.storage.store import Store
from termloop.studio.backend.app import serve_app
from termloop.studio.embedded import run_embedded_studio


@pytest.fixture(scope="session")
def port():
    return find_free_port()


@pytest.fixture(scope="session")
def no_backend():
    """The URL of a port that is reserved but refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def run_stub_server():
    """A context manager that answers every GET with `respond()`, and yields its URL."""

    @contextmanager
    def run_stub_server(respond):
        app, listener = Flask(__name__), socket.create_server(("127.0.0.1", 0))
        app.add_url_rule("/<path:_>", "any", lambda _: respond())
        with serve_app(app, listener):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"

    return run_stub_server


@pytest.fixture(scope="session")
def demo_template(tmp_path_factory, port, no_backend):
    """The encoded demo project with an empty, migrated Label Studio database. Each takes half a minute."""
    directory = tmp_path_factory.mktemp("template") / "demo"
    project = Project.create(load_demo_documents(), directory)
    project.encoding.start_background()
    with run_embedded_studio(directory / "label-studio", port, no_backend):
        project.encoding.ensure_encoded(project.snapshot, project.settings)
        return directory


@pytest.fixture(scope="module")
def demo(demo_template, tmp_path_factory):
    return Project(shutil.copytree(demo_template, tmp_path_factory.mktemp("live") / "termloop-project"))


@pytest.fixture
def fresh_demo(demo_template, tmp_path):
    """The demo without a Label Studio, and with a unique id so that it gets its own project on a shared server."""
    directory = tmp_path / "termloop-project"
    shutil.copytree(demo_template, directory, ignore=shutil.ignore_patterns("label-studio"))
    # Stored, because `termloop serve` opens the project in another process.
    Store(directory / STORE_FILE).set_property("id", tmp_path.name)
    return Project(directory)


@pytest.fixture(scope="session")
def team_studio(demo_template, tmp_path_factory):
    """A stock Label Studio, which refuses the backend's default address and may call it at another on loopback."""
    directory = shutil.copytree(demo_template / "label-studio", tmp_path_factory.mktemp("team") / "label-studio")
    with TeamStudio(directory, f"http://127.0.0.2:{find_free_port()}") as studio:
        yield studio


@pytest.fixture
def page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        external_urls = []
        page.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: external_urls.append(route.request.url) or route.abort(),
        )
        yield page
        browser.close()
    assert external_urls == []


@pytest.fixture
def log_in(page):
    def log_in(url, email, password):
        page.goto(url)
        page.fill("#email", email)
        page.fill("#password", password)
        page.click("button[type=submit]")
        expect(page.get_by_text("Label All Tasks")).to_be_visible()

    return log_in
