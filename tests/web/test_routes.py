import gzip
import socket
from io import BytesIO

import pytest
from filelock import FileLock
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from support import TERMS, VERDICTS, read_rows
from termloop.studio.backend.app import create_app, serve_app
from termloop.studio.backend.credentials import BackendLogin
from termloop.web.routes import add_routes
from termloop.web.term_table import DOWNLOADS

LOGIN = BackendLogin("secret")


@pytest.fixture
def app(project):
    app = create_app(project, [], LOGIN, None)
    add_routes(app, project)
    project.record(VERDICTS)
    return app


@pytest.fixture
def client(app):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = LOGIN.authorization
    return client


def test_the_page_and_its_downloads_require_authentication(app):
    for path in ("/", "/downloads/checked-terms.csv"):
        response = app.test_client().get(path)
        assert response.status_code == 401
        assert "fuel pump" not in response.text


def test_no_route_trains_or_waits_for_a_round(client, project):
    with FileLock(project.folder / ".round.lock"):
        assert "7 checked terms from 14 verdicts" in client.get("/").text
        files = {name: client.get(f"/downloads/{name}").data for name in DOWNLOADS}
    assert project.trainer.is_round_due()
    assert {cell.value for cell in load_workbook(BytesIO(files.pop("checked-terms.xlsx"))).active["A"][1:]} == {*TERMS}
    assert all(b"suction line" in content for content in files.values())
    assert [name for name, content in files.items() if b"predicted" in content] == ["terms-with-guesses.csv"]


def test_the_page_is_uncached_compressed_and_has_a_content_security_policy(client, project):
    client.get("/")
    project.record({"shaft seal": True})
    response = client.get("/", headers={"Accept-Encoding": "gzip"})
    assert b"8 checked terms" in gzip.decompress(response.data)
    assert response.cache_control.no_store
    policy = response.content_security_policy
    assert policy.default_src == policy.frame_ancestors == "'none'"
    assert "unsafe" not in policy.to_header()


def test_an_unknown_download_lists_the_valid_names(client):
    response = client.get("/downloads/termloop.sqlite")
    assert response.status_code == 404
    assert "checked-terms.xlsx" in response.text


def test_a_browser_searches_and_downloads(app, chromium):
    listener, errors = socket.create_server(("127.0.0.1", 0)), []
    with listener, serve_app(app, listener), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(http_credentials={"username": LOGIN.user, "password": LOGIN.password})
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}")
        page.get_by_role("searchbox").fill("fuel")
        expect(page.locator("#rows .term")).to_have_text(["fuel pump", "fuel filter"])
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV", exact=True).click()
        assert download.value.suggested_filename == "checked-terms.csv"
        assert {row["term"] for row in read_rows(download.value.path())} == set(TERMS)
    assert not errors
